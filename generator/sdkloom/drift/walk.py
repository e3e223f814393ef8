"""The graph of pairs of types: walked once, and traced back to the operations."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sdkloom.drift.findings import Finding, Pair, Step

_LONGEST_WHERE = 500


class Root(NamedTuple):
    operation: str | None
    step: Step


class Traced(NamedTuple):
    """`where` is the shortest way to a finding, from the root at index `root`. Bit n
    of `roots` is set if the nth root leads to it."""

    finding: Finding
    where: str
    root: int
    roots: int


@dataclass(slots=True, eq=False)
class Visit:
    """`users` link to this one; `where` is the way by the first of them."""

    step: Step
    root: int
    roots: int = 0
    where: str = ""
    users: list["Visit"] = field(default_factory=list)


def walk(
    roots: Sequence[Root], expand: Callable[[Pair], Step | None]
) -> Iterator[Traced]:
    """`expand` gives None for a pair with nothing in or below it to find."""
    visits = [Visit(root.step, i, 1 << i) for i, root in enumerate(roots)]
    seen: dict[Pair, Visit | None] = {}
    pending = deque(visits)
    while pending:
        visit = pending.popleft()
        for label, pair in visit.step.links:
            if pair not in seen:
                step, where = expand(pair), _abridged(visit.where + label)
                seen[pair] = Visit(step, visit.root, 0, where) if step else None
                if found := seen[pair]:
                    visits.append(found)
                    pending.append(found)
            if child := seen[pair]:
                child.users.append(visit)
    _spread_roots(visits)
    for visit in visits:
        for finding in visit.step.findings:
            where = (visit.where + finding.where).removeprefix(".")
            yield Traced(finding, where, visit.root, visit.roots)


def _abridged(where: str) -> str:
    """In full, the ways along a chain of schemas would grow with its square."""
    if len(where) <= _LONGEST_WHERE:
        return where
    kept = _LONGEST_WHERE // 2
    return f"{where[:kept]}...{where[-kept:]}"


def _spread_roots(visits: list[Visit]) -> None:
    """Sweeps to and fro over what leads to a finding, until nothing changes."""
    needed = {visit for visit in visits if visit.step.findings}
    pending = list(needed)
    while pending:
        users = set(pending.pop().users) - needed
        needed |= users
        pending += users
    order = [visit for visit in visits if visit in needed]
    changed = True
    while changed:
        changed = False
        for visit in order:
            before = visit.roots
            for user in visit.users:
                visit.roots |= user.roots
            changed |= visit.roots != before
        order.reverse()
