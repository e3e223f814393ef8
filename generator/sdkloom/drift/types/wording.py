"""What is said beside a shape: wording, examples, defaults and deprecation."""

from collections.abc import Sequence
from typing import Any

from sdkloom import ir
from sdkloom.drift.findings import Notes
from sdkloom.drift.values import canonical, excerpts, show

Metas = Sequence[ir.Meta]
# `default: null` is how many documents say that there is none.
NO_DEFAULT = (ir.UNSET, None)


def compare_text(what: str, old: str, new: str, notes: Notes) -> None:
    if old != new and old.split() != new.split():
        shown = excerpts(" ".join(old.split()), " ".join(new.split()))
        notes.tell("wording-changed", f"{what} changed", *shown)


def compare_label(what: str, old: str | None, new: str | None, notes: Notes) -> None:
    if (old or None) != (new or None):
        notes.tell("label-changed", f"{what} changed", old or None, new or None)


def compare_examples(old: Sequence[Any], new: Sequence[Any], notes: Notes) -> None:
    if old != new and set(map(canonical, old)) != set(map(canonical, new)):
        notes.tell("examples-changed", "Examples changed")


def compare_deprecation(old: bool, new: bool, notes: Notes) -> None:
    if new and not old:
        notes.tell("deprecated", "Now deprecated")
    elif old and not new:
        notes.tell("undeprecated", "No longer deprecated")


def compare_metas(old: Metas, new: Metas, notes: Notes) -> None:
    """It does not matter which of the schemas around a value says a thing."""
    for facet in ("description", "title", "examples", "deprecated"):
        was, now = _said(old, facet), _said(new, facet)
        if was.keys() == now.keys():
            continue
        gone, come = sorted(was.keys() - now.keys()), sorted(now.keys() - was.keys())
        at = now[come[0]].pointer if come else ""
        if not come and len(old) == len(new):
            at = new[old.index(was[gone[0]])].pointer
        there = notes.within(at=at)
        if facet == "deprecated":
            compare_deprecation(bool(gone), bool(come), there)
        elif facet == "examples":
            compare_examples(gone, come, there)
        else:
            compare_text(facet.title(), " ".join(gone), " ".join(come), there)


def _said(metas: Metas, facet: str) -> dict[str, ir.Meta]:
    if facet == "examples":
        return {canonical(each): meta for meta in metas for each in meta.examples}
    return {str(said): meta for meta in metas if (said := getattr(meta, facet))}


def compare_defaults(old: Metas, new: Metas, notes: Notes) -> None:
    holders = [
        next((meta for meta in side if meta.default not in NO_DEFAULT), None)
        for side in (old, new)
    ]
    if len({holder and canonical(holder.default) for holder in holders}) == 1:
        return
    was, now = holders
    verb = "changed" if was and now else "added" if now else "removed"
    kind = "default-changed" if was and now else "default-stated"
    if notes.channel == ("request", "parameter"):
        kind = "parameter-default-changed"
    shown = (show(holder.default) if holder else None for holder in holders)
    there = notes.within(at=now.pointer if now else "")
    origin = was.pointer if was and not now else ""
    there.tell(kind, f"Default {verb}", *shown, origin=origin)
