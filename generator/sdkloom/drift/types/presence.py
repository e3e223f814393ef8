"""Things that come, go, or become required: properties, parameters and bodies."""

from typing import NamedTuple

from sdkloom.drift.findings import Notes


class Slot(NamedTuple):
    """`noun` is the word in its rules' ids, and `title` what a message calls it."""

    noun: str
    title: str
    required: bool
    pointer: str
    type: str | None = None


def tell_added(slot: Slot, notes: Notes) -> None:
    if slot.required:
        kind, message = f"required-{slot.noun}-added", f"New required {slot.title}"
    else:
        kind, message = f"{slot.noun}-added", f"New optional {slot.title}"
    notes.tell(kind, message, new=slot.type)


def tell_removed(slot: Slot, notes: Notes, how: str = "removed") -> None:
    message = f"{_sentence(slot.title)} {how}"
    notes.tell(f"{slot.noun}-removed", message, slot.type, origin=slot.pointer)


def tell_required(slot: Slot, notes: Notes) -> None:
    """For a slot whose `required` was the opposite before."""
    was, now = ("optional", "required") if slot.required else ("required", "optional")
    message = f"{_sentence(slot.title)} is now {now}"
    notes.tell(f"{slot.noun}-became-{now}", message, was, now)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
