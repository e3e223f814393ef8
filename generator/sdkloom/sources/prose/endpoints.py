"""The ways a page states an endpoint."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sdkloom.sources.prose.blocks import Block, Code, Heading, Table, plain
from sdkloom.sources.prose.calls import METHOD
from sdkloom.sources.prose.vocabulary import column_of

_TARGET = (
    r"(?:https?://[^\s/]++|\$?\{\{?\w++\}\}?|\$\w++|(?=/))"
    r"(?:/[\w./{}<>:$~%@+=-]*+)?+(?:\?\S*+)?+"
)
_STATEMENT = re.compile(
    rf"(?:[^:：/]{{1,30}}[:：]\s*+|[\d.]++ |[^\w/]{{1,4}}+)?"
    rf"\[?(?P<method>(?i:{METHOD}))\]?\s*+[:：]?\s*+(?P<url>{_TARGET})"
    r"(?: HTTP/[\d.]++)?(?:\s*+[-–—:：(（#].*+)?",
    re.A,
)
_IN_TITLE = re.compile(rf"\b(?P<method>{METHOD}) (?P<url>{_TARGET})", re.A)
_HALF = re.compile(
    rf"(?:(?P<label>[^:：/]{{1,30}})[:：]\s*+)?"
    rf"(?:(?P<method>(?i:{METHOD}))|(?P<url>{_TARGET}))",
    re.A,
)
_ORIGIN = re.compile(r"https?://[^/]*+|\$?\{\{?\w++\}\}?|\$\w++|<\w++>|[^/]*+")
_SPHINX_VARIABLE = re.compile(r"(?<=/)\((?:\w++: ?)?(\w++)\)")
_VARIABLE = re.compile(
    r"\$?\{\{?([\w.-]++)\}\}?|<(?:\w++:)?([\w-]++)>|(?<=/)[:$]([A-Za-z_]\w*+)"
)


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    origin: str = ""

    @classmethod
    def at(cls, method: str, url: str) -> "Endpoint":
        url = re.split("[?#]", url)[0]
        origin = match[0] if (match := _ORIGIN.match(url)) else ""
        path = url[len(origin) :].rstrip(".") or "/"
        path = _VARIABLE.sub(lambda name: f"{{{name[name.lastindex or 0]}}}", path)
        return cls(method.upper(), path, re.sub(r"//[^/]*@", "//", origin))

    @property
    def key(self) -> tuple[str, str]:
        return self.method, re.sub(r"\{[^{}]*+\}", "{}", self.path)

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\{([^{}]++)\}", self.path)))

    def prefix_in(self, example: "Endpoint") -> str | None:
        """What comes before this path in an example's, if it is an example of it."""
        mine = self.path.rstrip("/").split("/")[1:]
        theirs = example.path.rstrip("/").split("/")
        extra = len(theirs) - len(mine)
        if self.method != example.method or extra < 1 or (extra > 1 and not mine):
            return None
        if all(map(_fits, mine, theirs[extra:])):
            return "/".join(theirs[:extra])
        return None


def _fits(template: str, segment: str) -> bool:
    if "{" not in template:
        return template == segment
    before, after = template.partition("{")[0], template.rpartition("}")[2]
    return segment.startswith(before) and segment.endswith(after)


def stated_endpoints(blocks: Sequence[Block]) -> Iterator[tuple[int, int, Endpoint]]:
    """The index of the block, the line and the endpoint of each statement."""
    halves: dict[str, tuple[int, int, str]] = {}
    for index, block in enumerate(blocks):
        halves = {key: half for key, half in halves.items() if index - half[0] <= 4}
        for line, written in _lines(block):
            text = _SPHINX_VARIABLE.sub(r"{\1}", written)
            found = _STATEMENT.fullmatch(text)
            if isinstance(block, Heading):
                found = found or _IN_TITLE.search(text)
            if found:
                yield index, line, Endpoint.at(found["method"], found["url"])
            elif half := _half(text):
                halves[half[0]] = (index, line, half[1])
            if len(halves) == 2:
                first = min(halves.values())
                yield *first[:2], Endpoint.at(halves["method"][2], halves["url"][2])
                halves = {}


def _half(text: str) -> tuple[str, str] | None:
    """A method or an address on a line of its own."""
    found = _HALF.fullmatch(text)
    kind = found.lastgroup if found else None
    if not found or not kind or not found[kind]:
        return None
    if found["label"] and column_of(found["label"]) != kind:
        return None
    if kind == "url" and Endpoint.at("", found[kind]).path == "/":
        return None
    return kind, found[kind]


def _lines(block: Block) -> Iterator[tuple[int, str]]:
    if isinstance(block, Table):
        yield from _table_lines(block)
    elif isinstance(block, Code):
        lines = block.text.split("\n")
        if len(lines) < 40 or re.match(METHOD, lines[0]):
            for line, text in enumerate(lines, block.line):
                if re.match(rf"\s*+(?:{METHOD}|https?:|/\w)", text):
                    yield line, plain(text[:400])
    else:
        yield block.line, plain(block.text[:400])


def _table_lines(table: Table) -> Iterator[tuple[int, str]]:
    columns = [column_of(title) for title in table.header]
    if len(columns) == 2 and columns[0] in ("method", "url") and not columns[1]:
        yield table.line, plain(": ".join(table.header)[:400])
    for row in table.rows:
        cells = dict(zip(columns, row.cells, strict=False))
        if "url" in cells:
            yield row.line, plain(f"{cells.get('method', '')} {cells['url']}"[:400])
        elif len(row.cells) == 2 and column_of(row.cells[0]) in ("method", "url"):
            yield row.line, plain(": ".join(row.cells)[:400])
