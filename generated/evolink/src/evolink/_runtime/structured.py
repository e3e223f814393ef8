"""Structured output: a class as a response format, and the answer as that class."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from pydantic_core import ValidationError

from .errors import APIError
from .models import Model, assemble, wire_value

if TYPE_CHECKING:
    from pydantic import TypeAdapter

ParsedT = TypeVar("ParsedT")
Json = dict[str, Any]


class StructuredOutputError(APIError):
    """The answer is not a value of the class asked for. `body` is the whole reply."""


class RefusalError(StructuredOutputError):
    """The model declined to answer."""


class IncompleteAnswerError(StructuredOutputError):
    """The token limit or a content filter cut the answer off."""


class Parsed(Generic[ParsedT]):
    """A reply to `parse`."""

    if TYPE_CHECKING:

        @property
        def parsed(self) -> ParsedT:
            """The first choice's answer, as the class asked for."""
            ...


@lru_cache(maxsize=256)
def _adapter(cls: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(cls)


def response_format(cls: type) -> Json:
    """The request's `response_format` for a pydantic model or a dataclass."""
    if not isinstance(cast(object, cls), type):
        raise TypeError("response_format must be a pydantic model or dataclass class.")
    schema = _adapter(cls).json_schema()
    definitions = schema.get("$defs", {})
    if "$ref" in schema:  # a recursive class
        schema = {**_target(schema, definitions), "$defs": definitions}
    if schema.get("type") != "object":
        raise TypeError(f"response_format must describe an object; {cls} does not.")
    name = re.sub(r"[^A-Za-z0-9_-]", "_", cls.__name__)[:64]
    strict = _strict(schema, definitions, ())
    return {
        "type": "json_schema",
        "json_schema": {"name": name, "schema": strict, "strict": True},
    }


def _target(schema: Json, definitions: Json) -> Json:
    return cast(Json, definitions[schema["$ref"].rpartition("/")[2]])


def _strict(schema: Json, definitions: Json, inlined: tuple[str, ...]) -> Json:
    """Every field required, no others allowed, and no keyword beside a `$ref`."""
    schema = dict(schema)
    if schema.get("default", 0) is None:
        del schema["default"]
    if (ref := schema.get("$ref")) is not None:
        if len(schema) == 1 or ref in inlined:
            return {"$ref": ref}
        schema, inlined = {**_target(schema, definitions), **schema}, (*inlined, ref)
        del schema["$ref"]
    if "oneOf" in schema:
        schema["anyOf"] = schema.pop("oneOf")
        schema.pop("discriminator", None)

    def inner(child: Json) -> Json:
        return _strict(child, definitions, inlined)

    for key, value in schema.items():
        if key in ("properties", "$defs"):
            schema[key] = {name: inner(child) for name, child in value.items()}
        elif key in ("anyOf", "allOf", "prefixItems"):
            schema[key] = [inner(child) for child in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            schema[key] = inner(schema[key])
    # A map stays one: closing it would leave the model only `{}` to answer.
    if "properties" in schema:
        schema["additionalProperties"] = False
        schema["required"] = list(schema["properties"])
    return schema


def attach(reply: Any, cls: type, parsed_class: type[Any]) -> Any:
    """The reply as a `parsed_class`, with each choice's answer read as `cls`."""
    choices = wire_value(reply, ("choices",))
    if not isinstance(reply, Model) or not isinstance(choices, list) or not choices:
        raise StructuredOutputError("The reply has no choices.", body=reply)
    answers = [_answer(each, cls, reply) for each in cast(list[Any], choices)]
    given, extra = reply.model_fields_set, reply.model_extra or {}
    return _with_parsed(assemble(parsed_class, vars(reply), given, extra), answers[0])


def _with_parsed(model: Any, answer: Any) -> Any:
    if isinstance(model, Model):
        object.__setattr__(model, "__pydantic_private__", {"parsed": answer})
    return model


def _answer(choice: Any, cls: type, reply: Model) -> Any:
    from .folding import content_text

    message = wire_value(choice, ("message",))
    reason = wire_value(choice, ("finish_reason",))
    if refusal := wire_value(message, ("refusal",)):
        raise RefusalError(f"The model refused: {refusal}", body=reply)
    if reason == "length":
        problem = "The answer was cut off at the token limit; raise the limit."
        raise IncompleteAnswerError(problem, body=reply)
    if reason == "content_filter":
        problem = "The answer was stopped by a content filter."
        raise IncompleteAnswerError(problem, body=reply)
    text = content_text(wire_value(message, ("content",)))
    if not text.strip():
        problem = "The answer is empty."
        if wire_value(message, ("tool_calls",)):
            problem = "The model called a tool and gave no answer yet: see `body`."
        raise StructuredOutputError(problem, body=reply)
    try:
        answer = _adapter(cls).validate_json(text)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, each['loc'])) or 'content'}: {each['msg']}"
            for each in error.errors()[:3]
        )
        problem = f"The answer does not fit {cls.__name__}: {faults}"
        raise StructuredOutputError(problem, body=reply) from error
    _with_parsed(message, answer)
    return answer
