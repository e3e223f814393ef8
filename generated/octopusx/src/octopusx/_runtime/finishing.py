"""What a reply holds beside the JSON that came. None of it is in `to_dict()`."""

from collections.abc import Mapping
from typing import Any

from .errors import request_id_of
from .models import Model, wire_value


def finished(reply: Any, headers: Mapping[str, str]) -> Any:
    if isinstance(reply, Model):
        object.__setattr__(reply, "_id_of_request", request_id_of(headers))
        # The responses format declares this field, but leaves the client to fill it.
        if "output_text" in vars(reply) and "output_text" not in reply.model_fields_set:
            vars(reply)["output_text"] = _output_text(reply)
    return reply


def _output_text(reply: Model) -> str | None:
    texts = [
        str(wire_value(part, ("text",)) or "")
        for item in _list_at(reply, "output")
        for part in _list_at(item, "content")
        if wire_value(part, ("type",)) == "output_text"
    ]
    return "".join(texts) if texts else None


def _list_at(value: object, name: str) -> list[Any]:
    found = wire_value(value, (name,))
    return found if isinstance(found, list) else []
