"""Asks a chat for an answer of the caller's own type, and reads it."""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from .errors import AnswerError, IncompleteAnswerError, RefusalError
from .folding_chat import text_in
from .models import Model, assemble, wire_value

ParsedT = TypeVar("ParsedT")

_CUT_OFF = {
    "length": "The answer was cut off at the token limit.",
    "content_filter": "The answer was stopped by the provider's content filter.",
}


class Parsed(Generic[ParsedT]):
    """Gives a chat's reply its `parsed`."""

    @property
    def parsed(self) -> ParsedT:
        """The first choice's answer. It is no part of `to_dict()`."""
        held: Any = getattr(self, "__pydantic_private__", None) or {}
        if "parsed" not in held:
            raise AnswerError(
                "The model called a tool and has not answered.", body=self
            )
        value: ParsedT = held["parsed"]
        return value


@lru_cache
def _adapter(wanted: Any) -> TypeAdapter[Any]:
    return TypeAdapter(wanted)


def response_format(wanted: Any) -> dict[str, Any]:
    if not isinstance(wanted, Hashable):
        raise TypeError(
            f"response_format must be a class, not a {type(wanted).__name__} object. "
            "To send a format of your own, call the plain method."
        )
    return _described(wanted)


@lru_cache
def _described(wanted: Any) -> dict[str, Any]:
    schema = _adapter(wanted).json_schema()
    definitions = schema.get("$defs", {})
    if "$ref" in schema:  # a recursive type, whose root must still be an object
        schema |= definitions[schema.pop("$ref").rpartition("/")[2]]
    strict = all(map(_make_strict, (schema, *definitions.values())))
    if not strict:
        schema = _adapter(wanted).json_schema()
    name = re.sub(r"[^A-Za-z0-9_-]", "_", getattr(wanted, "__name__", "answer"))[:64]
    described = {"name": name, "strict": strict, "schema": schema}
    return {"type": "json_schema", "json_schema": described}


def _make_strict(schema: Any) -> bool:
    """Closes each object and requires its fields. A dict cannot be, and gives False."""
    if not isinstance(schema, dict):
        return True
    if "$ref" in schema:
        for key in schema.keys() - {"$ref"}:
            del schema[key]
    if schema.get("default", ...) is None:
        del schema["default"]
    if "oneOf" in schema:
        schema["anyOf"] = schema.pop("oneOf")
        schema.pop("discriminator", None)
    fields = schema.get("properties")
    if schema.get("type") == "object":
        if fields is None:
            return False
        schema.update(additionalProperties=False, required=list(fields))
    inside = [*(fields or {}).values(), schema.get("items")]
    inside += [*schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    return all(map(_make_strict, inside))


def attach(reply: Any, wanted: Any, parsed_class: type[Model]) -> Any:
    choices = wire_value(reply, ("choices",))
    if not isinstance(reply, Model) or not isinstance(choices, list) or not choices:
        raise AnswerError("The reply holds no answer.", body=reply)
    answers = [_answer(choice, wanted, reply) for choice in choices]
    for choice, answer in zip(choices, answers, strict=True):
        if isinstance(message := wire_value(choice, ("message",)), Model):
            _keep(message, {"parsed": None, **answer})
    extra = reply.model_extra or {}
    whole = assemble(parsed_class, vars(reply), reply.model_fields_set, extra)
    _keep(whole, answers[0])
    object.__setattr__(whole, "_id_of_request", reply._request_id)
    return whole


def _keep(model: Model, private: dict[str, Any]) -> None:
    object.__setattr__(model, "__pydantic_private__", private)


def _answer(choice: Any, wanted: Any, reply: Model) -> dict[str, Any]:
    """`parsed`, or nothing where the model called a tool instead."""
    if refusal := wire_value(choice, ("message", "refusal")):
        raise RefusalError(f"The model refused: {refusal}", body=reply)
    if reason := _CUT_OFF.get(str(wire_value(choice, ("finish_reason",)))):
        raise IncompleteAnswerError(reason, body=reply)
    if wire_value(choice, ("message", "tool_calls")):
        return {}
    content = wire_value(choice, ("message", "content"))
    text = content if isinstance(content, str) else text_in(content)
    try:
        return {"parsed": _adapter(wanted).validate_json(text)}
    except ValidationError as error:
        raise AnswerError(f"The answer does not fit: {error}", body=reply) from error
