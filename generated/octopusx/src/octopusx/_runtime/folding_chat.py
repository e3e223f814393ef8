"""OpenAI-style chunks as one chat completion."""

from collections.abc import Iterable
from typing import Any

from .fragments import add, finished, objects, overwrite
from .models import wire_value


def fold(chunks: Iterable[Any]) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    choices: dict[int, dict[str, Any]] = {}
    for chunk in objects(chunks):
        for piece in objects(chunk.pop("choices", None)):
            index = piece["index"] if isinstance(piece.get("index"), int) else 0
            _add_to_choice(choices.setdefault(index, {"index": index}), piece)
        if reply.get("created"):
            chunk.pop("created", None)
        overwrite(reply, chunk)
    reply.pop("obfuscation", None)  # padding, which hides the length of a chunk
    whole = [_finished_choice(choices[index]) for index in sorted(choices)]
    return {**reply, "object": "chat.completion", "choices": whole}


def _add_to_choice(choice: dict[str, Any], piece: dict[str, Any]) -> None:
    piece.pop("message", None)
    growing = {"message": piece.pop("delta", None)}
    if "logprobs" in piece:
        growing["logprobs"] = piece.pop("logprobs")
    add(choice, growing)
    overwrite(choice, piece)


def _finished_choice(choice: dict[str, Any]) -> dict[str, Any]:
    choice = finished(choice)
    said = choice["message"] if isinstance(choice["message"], dict) else {}
    message = {"role": "assistant", "content": None}
    overwrite(message, said)
    message["content"] = said.get("content")
    calls = list(objects(said.get("tool_calls")))
    if all(isinstance(call.get("index"), int) for call in calls):
        calls.sort(key=lambda call: call["index"])
    whole: dict[str, Any] = {k: v for k, v in message.items() if k != "tool_calls"}
    if calls:
        whole["tool_calls"] = [_finished_call(call) for call in calls]
    return {"finish_reason": None, **choice, "message": whole}


def _finished_call(call: dict[str, Any]) -> dict[str, Any]:
    call.pop("index", None)
    if isinstance(call.get("function"), dict):
        call["type"] = call.get("type") or "function"
        call["function"].setdefault("arguments", "")
    return call


def is_whole(chunks: Iterable[Any]) -> bool:
    choices = fold(chunks)["choices"]
    return bool(choices) and all(each["finish_reason"] for each in choices)


def text(chunk: Any) -> str:
    """What the chunk adds to the first choice's answer."""
    choices = wire_value(chunk, ("choices",))
    for choice in choices if isinstance(choices, list) else ():
        if not wire_value(choice, ("index",)):
            content = wire_value(choice, ("delta", "content"))
            return content if isinstance(content, str) else text_in(content)
    return ""


def text_in(parts: Any) -> str:
    """The text among a list of content parts."""
    if not isinstance(parts, list):
        return ""
    texts = (p for p in parts if wire_value(p, ("type",)) == "text")
    return "".join(str(wire_value(part, ("text",)) or "") for part in texts)
