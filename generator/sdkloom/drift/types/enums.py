"""Listed values that come and go."""

from collections.abc import Set
from typing import Any

from sdkloom import ir
from sdkloom.drift.findings import Notes, Role
from sdkloom.drift.types import models
from sdkloom.drift.types.members import Member
from sdkloom.drift.values import canonical, listing, show

KNOWN_VALUES = "x-extensible-enum"


def compare_known(old: Member, new: Member, notes: Notes) -> None:
    """Known values of what is not a string, which has no open enum to hold them."""
    if any(KNOWN_VALUES in each.rules.unmodelled for each in (old, new)):
        compare_listed(_known(old), _known(new), "value", set(), notes)


def _known(member: Member) -> ir.Enum:
    stated = member.rules.unmodelled.get(KNOWN_VALUES)
    is_told = isinstance(member.node, ir.Enum) and member.node.open
    values = stated if isinstance(stated, list) and not is_told else ()
    return ir.Enum(tuple(values), open=True)


def compare_listed(
    old: ir.Type, new: ir.Type, role: Role, retired: Set[str], notes: Notes
) -> None:
    """`retired` holds the models that requests lose, which replies need not repeat."""
    gone, come = _only_in(old, new), _only_in(new, old)
    if role == "model":
        for each in come:
            models.tell_new_model(str(each), notes)
        if notes.channel.direction == "request":
            for each in gone:
                models.tell_model_removed(str(each), notes)
            return
        gone, come = [each for each in gone if str(each) not in retired], []
    # Where any string will do, the listed values are only the known ones.
    closed = all(isinstance(each, ir.Enum) and not each.open for each in (old, new))
    kind = "enum-value" if closed else "known-value"
    if values := listing(map(show, gone)):
        notes.tell(f"{kind}-removed", f"No longer listed: {values}", old=values)
    if values := listing(map(show, come)):
        notes.tell(f"{kind}-added", f"Newly listed: {values}", new=values)


def _only_in(node: ir.Type, other: ir.Type) -> list[Any]:
    own, others = (e.values if isinstance(e, ir.Enum) else () for e in (node, other))
    known = set(map(canonical, others))
    return [each for each in own if canonical(each) not in known]
