"""Anthropic-style events as one message."""

from collections.abc import Iterable
from typing import Any

from .decoding import parse_json
from .fragments import add, finished, objects, overwrite
from .models import wire_value


def fold(events: Iterable[Any]) -> dict[str, Any]:
    message: dict[str, Any] = {}
    usage: dict[str, Any] = {}
    blocks: dict[Any, dict[str, Any]] = {}
    for event in objects(events):
        kind, index = event.get("type"), str(event.get("index"))
        if kind == "message_start":
            message = _part(event, "message")
            usage = _part(message, "usage")
            blocks = {str(i): b for i, b in enumerate(objects(message.get("content")))}
        elif kind == "content_block_start":
            blocks[index] = _part(event, "content_block")
        elif kind == "content_block_delta":
            _add_to_block(blocks.setdefault(index, {}), _part(event, "delta"))
        elif kind == "message_delta":
            overwrite(usage, _part(event, "usage"))
            overwrite(message, _part(event, "delta"))
            own = event.keys() - {"type", "delta", "usage"}
            overwrite(message, {key: event[key] for key in sorted(own)})
    content = [_finished_block(each) for each in blocks.values()]
    return {**message, "content": content, **({"usage": usage} if usage else {})}


def _part(value: dict[str, Any], key: str) -> dict[str, Any]:
    found = value.get(key)
    return found if isinstance(found, dict) else {}


def _add_to_block(block: dict[str, Any], delta: dict[str, Any]) -> None:
    block.setdefault("type", str(delta.pop("type", "")).removesuffix("_delta"))
    if "citation" in delta:
        delta["citations"] = [delta.pop("citation")]
    add(block, delta)


def _finished_block(block: dict[str, Any]) -> dict[str, Any]:
    """A tool's input that was cut off at the token limit stays text, at `input`."""
    block = dict(finished(block))
    if arguments := block.pop("partial_json", None):
        try:
            block["input"] = parse_json(str(arguments).encode())
        except ValueError:
            block["input"] = arguments
    return block


def is_last(event: Any) -> bool:
    return bool(wire_value(event, ("type",)) == "message_stop")


def text(event: Any) -> str:
    found = wire_value(event, ("delta", "text"))
    found = found or wire_value(event, ("content_block", "text"))
    return found if isinstance(found, str) else ""
