"""Joins the events of a chat or message stream into the ordinary reply."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json

from .decoding import parse_json
from .models import wire_value

Json = dict[str, Any]

_TEXTS = frozenset(
    ["content", "text", "refusal", "arguments", "input", "transcript", "data"]
    + ["reasoning", "reasoning_content", "thinking", "summary"]
)
_LABELS = frozenset(["role", "id", "type", "format", "channel"])


class Dialect(NamedTuple):
    """`fold` and `is_finished` take parsed events; `text` takes a typed one."""

    fold: Callable[[Iterable[Json]], Json | None]
    is_finished: Callable[[Iterable[Json]], bool]
    text: Callable[[Any], str]


def _objects(value: Any) -> list[Json]:
    items: list[Any] = value if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def _index(item: Json, default: int = 0) -> int:
    index = item.get("index")
    return index if isinstance(index, int) else default


def _overlay(whole: Json, part: Any) -> None:
    """Later values win, but a null or an empty value never erases one."""
    fields: Json = part if isinstance(part, dict) else {}
    for key, value in fields.items():
        known = whole.get(key)
        if isinstance(known, dict) and isinstance(value, dict):
            _overlay(whole[key], value)
        elif known is None or value not in (None, "", []):
            whole[key] = value


def _columns(parts: Iterable[Json]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for part in parts:
        for key, value in part.items():
            columns.setdefault(key, []).append(value)
    return columns


def _join_objects(parts: Iterable[Json]) -> Json:
    return {key: _join(key, values) for key, values in _columns(parts).items()}


def _join(key: str, values: list[Any]) -> Any:
    """The whole value of a field, from the fragments that deltas gave it."""
    values = [value for value in values if value is not None]
    kinds = {type(value) for value in values}
    if kinds == {str}:
        return _join_text(key, values)
    if kinds == {dict}:
        return _join_objects(values)
    if list in kinds:
        items = [item for value in values for item in _as_items(value)]
        return _join_items(key, items) if items or str not in kinds else ""
    return values[-1] if values else None


def _join_text(key: str, pieces: list[str]) -> str:
    said = [piece for piece in pieces if piece]
    if key in _LABELS:
        return said[0] if said else ""
    if key not in _TEXTS and len(set(said)) == 1:  # repeated with every delta
        return said[0]
    # An emoji's two halves may come in two deltas.
    halves = "".join(said).encode("utf-16-le", "surrogatepass")
    return halves.decode("utf-16-le", "surrogatepass")


def _as_items(value: Any) -> Sequence[Any]:
    if isinstance(value, str):
        return [{"type": "text", "text": value}] if value else []
    return value if isinstance(value, list) else [value]


def _join_items(key: str, items: list[Any]) -> list[Any]:
    if len(_objects(items)) < len(items):
        return items
    groups: list[list[Json]] = []
    latest: dict[int, list[Json]] = {}
    for item in items:
        group = latest.get(index := _index(item, -1))
        if group is None or not _continues(key, group[0], item):
            group = latest[index] = []
            groups.append(group)
        group.append(item)
    if key != "tool_calls":
        return [_join_objects(group) for group in groups]
    groups.sort(key=lambda group: _index(group[0]))
    calls = [_join_objects(group) for group in groups]
    for call in calls:
        call.pop("index", None)
        if "function" in call:
            call["type"] = call.get("type") or "function"
    return calls


def _continues(key: str, first: Json, item: Json) -> bool:
    """Whether an item is more of the one that `first` began."""
    if key == "tool_calls":
        # Some servers give every call the same index, or none.
        is_same = item.get("id") in (None, "", first.get("id"))
        is_named = wire_value(item, ("function", "name"))
        if "index" not in item and not item.get("id"):
            return not is_named
        return is_same or not is_named
    if any(item.get(k) and first.get(k) not in (None, item[k]) for k in ("type", "id")):
        return False
    return "index" in item or item.get("type") in ("text", "thinking")


def _fold_chat(chunks: Iterable[Json]) -> Json | None:
    reply: Json = {}
    parts: dict[int, list[Json]] = {}
    for chunk in chunks:
        for choice in _objects(chunk.pop("choices", None)):
            parts.setdefault(_index(choice), []).append(choice)
        for key in ("id", "created"):
            if reply.get(key):
                chunk.pop(key, None)
        _overlay(reply, chunk)
    if not reply and not parts:
        return None
    reply.pop("obfuscation", None)  # a chunk's padding
    if isinstance(kind := reply.get("object"), str):
        reply["object"] = kind.removesuffix(".chunk")
    reply["choices"] = [_fold_choice(index, parts[index]) for index in sorted(parts)]
    return reply


def _fold_choice(index: int, parts: list[Json]) -> Json:
    columns = _columns(parts)
    message = _join_objects(_objects(columns.pop("delta", None)))
    choice: Json = {"index": index}
    for key, values in columns.items():
        for value in values if key != "logprobs" else ():
            _overlay(choice, {key: value})
    if "logprobs" in columns:
        choice["logprobs"] = _join("logprobs", columns["logprobs"])
    role = message.get("role") or "assistant"
    return {**choice, "message": {"content": None, **message, "role": role}}


def _chat_is_finished(chunks: Iterable[Json]) -> bool:
    finished: dict[int, bool] = {}
    for chunk in chunks:
        for choice in _objects(chunk.get("choices")):
            index = _index(choice)
            finished[index] = finished.get(index) or bool(choice.get("finish_reason"))
    return bool(finished) and all(finished.values())


def content_text(content: Any) -> str:
    """The text of content that is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts: list[Any] = content if isinstance(content, list) else []
    texts = (each for each in parts if wire_value(each, ("type",)) == "text")
    return "".join(content_text(wire_value(each, ("text",))) for each in texts)


def _chat_text(chunk: Any) -> str:
    choices = wire_value(chunk, ("choices",))
    items: list[Any] = choices if isinstance(choices, list) else []
    for choice in items:
        if not wire_value(choice, ("index",)):
            return content_text(wire_value(choice, ("delta", "content")))
    return ""


def _fold_message(events: Iterable[Json]) -> Json | None:
    message: Json = {}
    starts: dict[int, Json] = {}
    deltas: dict[int, list[Any]] = {}
    for event in events:
        match event.pop("type", None):
            case "message_start":
                _overlay(message, event.get("message"))
            case "content_block_start":
                _overlay(
                    starts.setdefault(_index(event), {}), event.get("content_block")
                )
            case "content_block_delta":
                starts.setdefault(_index(event), {"type": "text"})
                deltas.setdefault(_index(event), []).append(event.get("delta"))
            case "message_delta":
                _overlay(message, event.pop("delta", None))
                _overlay(message, event)
            case _:
                pass
    if not message:
        return None
    blocks = (_fold_block(starts[i], _objects(deltas.get(i))) for i in sorted(starts))
    return {**message, "content": [*_objects(message.get("content")), *blocks]}


def _fold_block(block: Json, deltas: list[Json]) -> Json:
    for key, values in _columns(deltas).items():
        if key == "citation":
            block["citations"] = [*_objects(block.get("citations")), *values]
        elif key == "partial_json":
            if text := "".join(map(content_text, values)).strip():
                block["input"] = _tool_input(text)
        elif key != "type":
            block[key] = _join(key, [block.get(key), *values])
    return block


def _tool_input(text: str) -> Any:
    """Input that the token limit cut off keeps its whole values; what is no JSON at
    all stays text."""
    for parse in (parse_json, lambda data: from_json(data, allow_partial=True)):
        try:
            return parse(text.encode(errors="surrogatepass"))
        except ValueError:
            continue
    return text


def _message_is_finished(events: Iterable[Json]) -> bool:
    return any(event.get("type") == "message_stop" for event in events)


def _message_text(event: Any) -> str:
    for key, kind in (("delta", "text_delta"), ("content_block", "text")):
        part = wire_value(event, (key,))
        if wire_value(part, ("type",)) == kind:
            return content_text(wire_value(part, ("text",)))
    return ""


def parsed_events(events: Iterable[bytes]) -> Iterator[Json]:
    return (each for each in map(parse_json, events) if isinstance(each, dict))


DIALECTS = {
    "chat": Dialect(_fold_chat, _chat_is_finished, _chat_text),
    "messages": Dialect(_fold_message, _message_is_finished, _message_text),
}
