"""Which types are sent and which are received; each direction has its own classes."""

from collections.abc import Iterable
from typing import Literal

from sdkloom import ir

Direction = Literal["request", "reply"]


def travelling(node: ir.Object, direction: Direction) -> list[ir.Field]:
    if direction == "request":
        return [each for each in node.fields if not each.type.meta.read_only]
    return [each for each in node.fields if not each.type.meta.write_only]


def reached(
    api: ir.Api, roots: Iterable[ir.Type], direction: Direction
) -> set[ir.Type]:
    """The nodes below `roots`, less those that only go the other way."""
    seen: set[ir.Type] = set()
    pending = list(roots)
    while pending:
        node = pending.pop()
        if isinstance(node, ir.Scalar) or node in seen:
            continue
        seen.add(node)
        if isinstance(node, ir.Ref):
            pending.append(api.types[node.name])
        elif isinstance(node, ir.Object):
            pending += [each.type for each in travelling(node, direction)]
            pending += [node.rest] if node.rest else []
        else:
            pending += ir.children(node)
    return seen
