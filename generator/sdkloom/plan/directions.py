"""Which types are sent and which are received; each direction has its own classes."""

from collections.abc import Iterable

from sdkloom import ir


def reached(
    api: ir.Api, roots: Iterable[ir.Type], direction: ir.Direction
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
            pending += [each.type for each in node.travelling(direction)]
            pending += [node.rest] if node.rest else []
        else:
            pending += ir.children(node)
    return seen
