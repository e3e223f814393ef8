"""Reading a path as resources, a version and perhaps a verb."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from sdkloom import ir
from sdkloom.plan.words import snake

_VERSION = re.compile(
    r"v\d+([._]\d+)*(p\d+)?((alpha|beta)\d*)?|\d{4}-\d\d-\d\d|\d+(\.\d+)+", re.I
)
_EXTENSION = re.compile(r"\.(json|xml|php|do|aspx?|\{\w+\})$")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_RPC = re.compile(r"[A-Za-z]\w*(\.[A-Za-z]\w*)+")
_SAYS_NOTHING = {"api", "apis", "rest", "openapi"}


@dataclass(frozen=True)
class Route:
    """`names` are the fixed segments that say something, in snake_case.

    `item` lists the placeholders after the last of them. `spoken` says that the last
    name is written as a verb (`:cancel`, `chat.post`). `version` stood before the
    name at `version_at`. `flag` and `note` come from `?beta=true` and `#stream`.
    """

    names: tuple[str, ...]
    item: tuple[str, ...]
    spoken: bool
    version: str
    version_at: int
    flag: str
    note: str


def placeholders(path: str) -> list[str]:
    return _PLACEHOLDER.findall(path)


def read_routes(operations: Sequence[ir.Operation]) -> list[Route]:
    paths = [each.route.split("/")[1:] for each in operations]
    mounts = {tuple(takewhile(_is_not_version, parts)) for parts in paths}
    versioned = all(any(map(_VERSION.fullmatch, parts)) for parts in paths)
    skipped = len(mounts.pop()) if versioned and len(mounts) == 1 else 0
    return [
        _route(parts[skipped:], operation.path.removeprefix(operation.route))
        for parts, operation in zip(paths, operations, strict=True)
    ]


def _is_not_version(part: str) -> bool:
    return not _VERSION.fullmatch(part)


def _route(parts: list[str], suffix: str) -> Route:
    names: list[str] = []
    item: list[str] = []
    version, version_at, spoken = "", 0, False
    for position, part in enumerate(parts, 1):
        last = position == len(parts)
        if not part:
            continue
        if _VERSION.fullmatch(part) and not version:
            version, version_at = "v" + snake(part.lstrip("vV")), len(names)
            continue
        if part.lower() in _SAYS_NOTHING and not names and not last:
            continue
        noun, _, verb = _PLACEHOLDER.sub("{}", _EXTENSION.sub("", part)).partition(":")
        dotted = last and _RPC.fullmatch(noun) is not None
        fixed = [snake(each) for each in (noun.split(".") if dotted else [noun])]
        if "{}" in noun:
            fixed = []
        if found := [each for each in (*fixed, snake(verb)) if each]:
            names, item, spoken = names + found, [], dotted or bool(verb)
        else:
            item += placeholders(part)
    query, _, fragment = suffix.partition("#")
    key, _, value = query.lstrip("?").partition("=")
    flag = snake(key) if value == "true" else ""
    note = snake(fragment.rpartition("=")[2]) or ("" if flag else snake(value or key))
    return Route(tuple(names), tuple(item), spoken, version, version_at, flag, note)
