"""Turns a call's arguments into the body that is sent."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from .models import dump_json, jsonable
from .operation import Body, Param
from .parameters import plain, query_text, text_of
from .uploads import File, Upload, is_file
from .values import omit

_UNDECLARED = Body("json", "application/json", required=False)
_USUAL_TYPES = {"json": "application/json", "text": "text/plain"}


class Payload(NamedTuple):
    content: bytes | Upload
    media_type: str
    boundary: str | None = None


def encode_body(body: Body | None, arguments: Mapping[str, Any]) -> Payload | None:
    body = body or _UNDECLARED
    value = _gather(body, arguments)
    if value is omit or (value is None and body.kind != "json"):
        return None
    if body.kind == "multipart" or (body.or_multipart and _has_upload(body, value)):
        from .multipart import multipart

        upload, boundary = multipart(body, _fields(value))
        declared = body.kind == "multipart" and "*" not in body.media_type
        media_type = body.media_type if declared else "multipart/form-data"
        return Payload(upload, media_type, boundary)
    if body.kind == "json":
        return Payload(dump_json(value), _media_type(body))
    if body.kind == "binary" or is_file(value):
        file = File(value, body.argument or "body")
        return Payload(Upload([file]), file.media_type or _media_type(body, file.name))
    return Payload(_text(body, value), _media_type(body))


def _has_upload(body: Body, value: object) -> bool:
    from .multipart import holds_file, is_named_text

    return isinstance(value, Mapping) and (
        holds_file(value) or any(is_named_text(value.get(n)) for n in body.files)
    )


def _gather(body: Body, arguments: Mapping[str, Any]) -> Any:
    """The body's value with `extra_body` laid over it, or `omit` for no body."""
    if body.argument is not None:
        value = arguments.get(body.argument, omit)
    else:
        value = {
            wire: given
            for name, wire in body.fields.items()
            if (given := arguments.get(name, omit)) is not omit
        }
        if not value and not body.required:
            value = omit
    if not (extra := arguments.get("extra_body")):
        return value
    merged = {**({} if value is omit else _fields(value)), **_fields(extra)}
    return {name: item for name, item in merged.items() if item is not omit}


def _fields(value: object) -> Mapping[str, Any]:
    fields = jsonable(value) if isinstance(value, BaseModel) else value
    if not isinstance(fields, Mapping):
        raise TypeError(
            "Forms and extra_body need a body with named fields, "
            f"not {type(value).__name__}."
        )
    return fields


def _text(body: Body, value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if body.kind == "jsonl":
        lines = [value] if isinstance(value, Mapping | BaseModel) else value
        return b"".join(dump_json(line) + b"\n" for line in lines)
    if body.kind == "form":
        parts = (_form_field(body, *field) for field in _fields(value).items())
        return "&".join(filter(None, parts)).encode()
    return text_of(plain(value)).encode()


def _form_field(body: Body, name: str, value: Any) -> str:
    """Where the document names no encoding, an object follows the fields beside it:
    brackets if any of them has brackets, and otherwise JSON."""
    if name in body.encodings:
        return query_text(body.encodings[name], value)
    value = plain(value)
    items = value if isinstance(value, list) else [value]
    nested = any(isinstance(item, dict | list) for item in items)
    if nested and any(p.style == "deepObject" for p in body.encodings.values()):
        return query_text(Param(name, "deepObject"), value)
    return query_text(Param(name), items)


def _media_type(body: Body, file_name: str | None = None) -> str:
    """A request cannot be labelled with a range such as `image/*`."""
    if "*" not in body.media_type:
        return body.media_type
    import mimetypes

    guess = mimetypes.guess_type(file_name)[0] if file_name else None
    return guess or _USUAL_TYPES.get(body.kind, "application/octet-stream")
