"""A document's text as Markdown that shows it and does nothing else.

Paragraphs, bullets and code keep their look. Links and emphasis become their words,
and anything else that a renderer might act on is escaped, in ways that GitHub and
Python-Markdown both understand.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, takewhile

from sdkloom.render.docstrings import clean

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)]) +")
_HEADING = re.compile(r"^#{1,6} +")
_CODE = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"!?\[([^\[\]]{1,300})\]\(([^()\s]{1,500})\)")
_STRONG = re.compile(r"\*\*(?=[^\s*])([^*]{1,300})\*\*")
_ACTIVE = re.compile(r"[\\`*\[\]<>&|~${]|(?<![^\W_])_|_(?![^\W_])|^[#+=:!-]|#$")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_WORDS = re.compile(r"[A-Za-z][A-Za-z0-9 ,.;'()/-]*")
_BY_BACKSLASH = frozenset("\\*_[]#+-!")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def escaped(text: str) -> str:
    if _WORDS.fullmatch(text):
        return text
    return _NUMBERED.sub(r"\1\\\2", _ACTIVE.sub(_escape, text))


def _escape(found: re.Match[str]) -> str:
    mark = found[0]
    if mark in _BY_BACKSLASH:
        return "\\" + mark
    return _ENTITIES.get(mark) or f"&#{ord(mark)};"


@cache
def code(text: str) -> str:
    text = one_line(text)
    if not text or any(each in text for each in "`|<\\"):
        return f"<code>{escaped(text)}</code>"
    return f"`{text}`"


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def inline(text: str) -> str:
    if "](" in text or "**" in text:
        text = _STRONG.sub(r"\1", _LINK.sub(_link_in_words, text))
    parts = _CODE.split(text)
    return "".join(code(p) if at % 2 else escaped(p) for at, p in enumerate(parts))


def _link_in_words(link: re.Match[str]) -> str:
    is_absolute = link[2].startswith(("http://", "https://")) and link[1] != link[2]
    return f"{link[1]} ({link[2]})" if is_absolute else link[1]


@cache
def cell(text: str) -> str:
    """`text` for a table, where a line break can only be `<br>`."""
    shown = ""
    for before, line in pairwise(["", *map(str.strip, clean(text).split("\n"))]):
        if line and not _FENCE.fullmatch(line):
            bullet = _BULLET.match(line)
            shown += ("<br>" if bullet or not before else " ") if shown else ""
            shown += _line(line, "• ")
    return shown


@cache
def paragraphs(text: str) -> str:
    blocks: list[str] = []
    lines = iter(clean(text).split("\n"))
    within = ""
    for line in map(str.strip, lines):
        if fence := _FENCE.fullmatch(line):
            blocks.append(fenced(_until(fence[1], lines), "text"))
            within = ""
        elif line:
            kind = "list" if _BULLET.match(line) else within or "text"
            if kind == within:
                blocks[-1] += "\n" + _line(line, "- ")
            else:
                blocks.append(_line(line, "- "))
            within = kind
        else:
            within = ""
    return "\n\n".join(blocks)


def _until(fence: str, lines: Iterator[str]) -> str:
    return "\n".join(takewhile(lambda line: line.strip() != fence, lines))


def _line(line: str, marker: str) -> str:
    bullet = _BULLET.match(line)
    if not bullet:
        return inline(_HEADING.sub("", line))
    return marker + inline(line if line[0].isdigit() else line[bullet.end() :])


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+", text)), 0)
    return f"{fence}{language}\n{text}\n{fence}"
