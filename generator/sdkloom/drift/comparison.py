"""Every change between two versions of an API, each told once."""

from collections.abc import Hashable, Iterator, Sequence

from sdkloom.drift import operations, surface
from sdkloom.drift.change import Change, Side, worst_first
from sdkloom.drift.identical import Identical
from sdkloom.drift.notes import Pair, Step
from sdkloom.drift.rules import SDK
from sdkloom.drift.schemas import Schemas
from sdkloom.drift.shapes import Shapes
from sdkloom.drift.walk import Root, Traced, walk


def compare(old: Side, new: Side) -> list[Change]:
    """The changes from `old` to `new`, worst first."""
    sides = Shapes(old.api), Shapes(new.api)
    schemas, identical = Schemas(*sides), Identical(old.api, new.api)

    def expand(pair: Pair) -> Step | None:
        return None if identical(pair.old, pair.new) else schemas.step(pair)

    matching = operations.match_operations(old.api.operations, new.api.operations)
    roots = [
        *operations.roots(matching, sides),
        *surface.roots(matching, old.manifest, new.manifest),
    ]
    roots.sort(key=lambda root: root.operation or "")
    calls = {
        key: entry["call"]
        for side in (old, new)
        for key, entry in surface.entries(side.manifest).items()
    }
    causes: dict[Hashable, list[Traced]] = {}
    for traced in walk(roots, expand):
        each = traced.finding
        cause = (each.rule, each.message, each.old, each.new, each.origin)
        causes.setdefault(cause, []).append(traced)
    changes = [_change(group, roots, calls, new) for group in causes.values()]
    return worst_first(surface.without_echoes(changes))


def _change(
    group: list[Traced], roots: Sequence[Root], calls: dict[str, str], new: Side
) -> Change:
    finding, where, root, reached = min(
        group, key=lambda each: (not each.where.startswith("request"), len(each.where))
    )
    for each in group:
        reached |= each.roots
    keys = (roots[index].operation for index in (root, *_bits(reached)))
    touched = tuple(dict.fromkeys(key for key in keys if key))
    first = touched[0] if touched else None
    return Change(
        rule=finding.rule,
        severity=finding.severity,
        scope="sdk" if finding.rule in SDK else "wire",
        operation=first,
        call=calls.get(first or ""),
        where=where,
        message=finding.message,
        source=finding.page or (str(new.locate(finding.at)) if finding.at else None),
        old=finding.old,
        new=finding.new,
        operations=touched,
        calls=tuple(calls[key] for key in touched if key in calls),
    )


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
