"""Path keys in the notations of web frameworks, as OpenAPI's own templates."""

import re
from collections.abc import Container
from dataclasses import dataclass

ORIGIN = re.compile(r"[^/]+://[^/]+")

_BRACED = re.compile(r"\{\{(\w+)\}\}|\{((?:[^{}]|\{[\d,]+\})+)\}")
_PATTERNED = re.compile(r"([+*]?)([\w.-]+)(?:([+*])|\s*[:=](.+))?")
_UNBRACED = re.compile(r"(?<=/):(\w+)|<(?:\w+:)?(\w+)>")
_TAKES_SLASHES = re.compile(r"^\s*(path|\.[*+])$|\*\*|(?<!\^)/")


@dataclass(frozen=True)
class Template:
    """`origin` is the host of a key that is a whole URL. The values of the `spanning`
    placeholders may hold slashes."""

    text: str
    origin: str
    spanning: frozenset[str]


def read_template(key: str, declared: Container[str]) -> Template:
    """`:id`, `<id>`, `{{id}}` and `{id:[0-9]+}` are all `{id}`, and `{?a,b}` only
    repeats the query's parameters. `declared` names the path's parameters."""
    spanning = set()

    def braced(found: re.Match[str]) -> str:
        inside = found[1] or found[2]
        if inside[0] in "?&":
            return ""
        parts = _PATTERNED.fullmatch(inside)
        if not parts:
            return found[0]
        name = inside if inside in declared else parts[2]
        if parts[1] or parts[3] or _TAKES_SLASHES.search(parts[4] or ""):
            spanning.add(name)
        return f"{{{name}}}"

    def unbraced(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        is_open = name in declared and f"{{{name}}}" not in found.string
        return f"{{{name}}}" if is_open else found[0]

    origin = found[0] if (found := ORIGIN.match(key)) else ""
    text = _BRACED.sub(braced, key.removeprefix(origin) or "/")
    return Template(_UNBRACED.sub(unbraced, text), origin, frozenset(spanning))
