"""What a report is made from, and the phrases that its formats share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sdkloom.drift.change import SEVERITIES, Change, bump, worst_first

CALLS_SHOWN = 5
REWORDINGS_SHOWN = 5
SHORT_VALUES = 66


@dataclass(frozen=True)
class Section:
    """One provider's result. `error` says why it could not be compared in full."""

    name: str | None
    changes: Sequence[Change]
    notes: Sequence[str] = ()
    error: str | None = None

    @property
    def summary(self) -> str:
        if not self.changes:
            return "Failed" if self.error else "No changes"
        counts = Counter(each.severity for each in self.changes)
        parts = ", ".join(f"{counts[s]} {s}" for s in SEVERITIES if counts[s])
        return f"{parts} (version bump: {bump(self.changes)})"

    def abridged(self) -> tuple[list[Change], str]:
        """The changes less most rewordings, and a remark if any were left out."""
        changes = worst_first(self.changes)
        hidden = sum(each.severity == "docs" for each in changes) - REWORDINGS_SHOWN
        if hidden <= 0:
            return changes, ""
        return changes[:-hidden], f"{hidden} more, which --format json lists"


def details(change: Change, quote: Callable[[str], str]) -> list[str]:
    """The lines under a change's message, with `quote` around what is not ours."""
    named = (change.call, change.operation, change.where)
    lines = [", ".join(quote(each) for each in named if each)]
    values = (("was", change.old), ("now", change.new))
    stated = [f"{word} {quote(value)}" for word, value in values if value is not None]
    lines += stated if sum(map(len, stated)) > SHORT_VALUES else [", ".join(stated)]
    complete = len(change.calls) == len(change.operations)
    if others := (change.calls if complete else change.operations)[1:]:
        hidden = len(others) - CALLS_SHOWN
        more = f" and {hidden} more" if hidden > 0 else ""
        lines.append(f"also {', '.join(map(quote, others[:CALLS_SHOWN]))}{more}")
    if change.source:
        lines.append(f"at {quote(change.source)}")
    return [line for line in lines if line]
