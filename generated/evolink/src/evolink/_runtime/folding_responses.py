"""Events of the common responses format as one response."""

from collections.abc import Iterable
from typing import Any

from .fragments import objects
from .models import wire_value

_LAST = [f"response.{e}" for e in ("completed", "incomplete", "cancelled", "done")]


def fold(events: Iterable[Any]) -> dict[str, Any]:
    """The last event holds the whole response, though some servers leave out the
    items that they have already sent."""
    response: dict[str, Any] = {}
    items = []
    for event in objects(events):
        if isinstance(event.get("response"), dict):
            response |= event["response"]
        elif event.get("type") == "response.output_item.done":
            items.append(event.get("item"))
    return {**response, "output": response.get("output") or items}


def is_last(event: Any) -> bool:
    return wire_value(event, ("type",)) in _LAST


def text(event: Any) -> str:
    if wire_value(event, ("type",)) != "response.output_text.delta":
        return ""
    found = wire_value(event, ("delta",))
    return found if isinstance(found, str) else ""
