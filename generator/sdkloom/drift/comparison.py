"""Every change between two versions of an API, each told once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from sdkloom.drift.calls import operations, surface
from sdkloom.drift.change import Change, Side, worst_first
from sdkloom.drift.findings import Pair, Step
from sdkloom.drift.rules import SDK
from sdkloom.drift.types.choices import Schemas
from sdkloom.drift.types.identical import Identical
from sdkloom.drift.types.shapes import Shapes
from sdkloom.drift.walk import Root, Traced, walk


def compare(old: Side, new: Side) -> list[Change]:
    """The changes from `old` to `new`, worst first."""
    before, after = map(operations.as_published, (old.api, new.api))
    sides = Shapes(before), Shapes(after)
    schemas, identical = Schemas(*sides), Identical(before, after)

    def expand(pair: Pair) -> Step | None:
        return None if identical(pair.old, pair.new) else schemas.step(pair)

    matching = operations.match_operations(before.operations, after.operations)
    roots = [
        *operations.roots(matching, sides),
        *surface.roots(matching, old, new),
    ]
    roots.sort(key=lambda root: root.operation or "")
    found = list(walk(roots, expand))
    changed = identical.changed & old.api.types.keys() & new.api.types.keys()
    unused = [surface.unused_schemas(changed, before, after)]
    told = {each.finding.origin for each in found}
    alone = (each for each in walk(unused, expand) if each.finding.origin not in told)
    calls = {
        key: entry["call"]
        for side in (old, new)
        for key, entry in surface.entries(side.manifest).items()
    }
    changes = [_change(group, roots, calls, new) for group in _by_cause(found)]
    changes += (
        surface.as_unused(_change(group, unused, calls, new))
        for group in _by_cause(alone)
    )
    return worst_first(surface.without_echoes(changes))


def _by_cause(found: Iterable[Traced]) -> Iterable[list[Traced]]:
    causes: dict[Hashable, list[Traced]] = {}
    for traced in found:
        each = traced.finding
        cause = (each.rule, each.message, each.old, each.new, each.origin)
        causes.setdefault(cause, []).append(traced)
    return causes.values()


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
