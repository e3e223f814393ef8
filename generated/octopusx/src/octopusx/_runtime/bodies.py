"""Turns a call's arguments into the body that is sent."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from .models import dump_json, jsonable
from .operation import Body
from .parameters import form_text, plain, text_of
from .uploads import File, Upload, is_file, looks_like_path
from .values import omit

_UNDECLARED = Body("json", "application/json", required=False)
_ANY_BYTES = "application/octet-stream"
_USUAL_TYPES = {"json": "application/json", "text": "text/plain"}
_FRAMES = {"json-seq": b"\x1e%b\n", "event-stream": b"data: %b\n\n"}
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)


class Payload(NamedTuple):
    content: bytes | Upload
    media_type: str
    boundary: str | None = None


def encode_body(body: Body | None, arguments: Mapping[str, Any]) -> Payload | None:
    body = body or _UNDECLARED
    value = _gather(body, arguments)
    if value is omit or (value is None and body.kind != "json"):
        return None
    if body.kind == "binary" and isinstance(value, str) and not looks_like_path(value):
        value = value.encode()
    if body.kind == "binary" or (is_file(value) and _takes_file(body)):
        file = File(value, body.argument or "body")
        return Payload(Upload([file]), file.media_type or _file_type(body, file.name))
    if body.kind == "multipart" or (body.or_multipart and _has_upload(body, value)):
        return _multipart(body, value)
    if body.kind == "json":
        return Payload(dump_json(value), _media_type(body))
    return Payload(_text(body, value), _media_type(body))


def _multipart(body: Body, value: Any) -> Payload:
    from .multipart import listed_parts, multipart, named_parts

    if isinstance(value, list | tuple) and not is_file(value):
        upload, boundary = multipart(listed_parts(body, value))
    else:
        upload, boundary = multipart(named_parts(body, _fields(value)))
    declared = body.kind == "multipart" and "*" not in body.media_type
    media_type = body.media_type if declared else "multipart/form-data"
    return Payload(upload, media_type, boundary)


def _takes_file(body: Body) -> bool:
    return bool(body.file_types) or body.kind not in ("json", "multipart")


def _has_upload(body: Body, value: object) -> bool:
    from .multipart import holds_file, is_named_text

    return isinstance(value, Mapping) and (
        holds_file(value) or any(is_named_text(value.get(n)) for n in body.files)
    )


def _gather(body: Body, arguments: Mapping[str, Any]) -> Any:
    """The body's value with `extra_body` laid over it, or `omit` for no body."""
    value = arguments.get(body.argument, omit) if body.argument else omit
    fields = {
        wire: given
        for name, wire in body.fields.items()
        if (given := arguments.get(name, omit)) is not omit
    }
    if fields and value is not omit:
        raise TypeError(f"Pass either `{body.argument}` or the body's fields.")
    spread = bool(body.fields) or body.argument is None
    if fields or (value is omit and spread and body.required):
        value = fields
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
        charset = _CHARSET.search(body.media_type)
        return value.encode(charset[1] if charset else "utf-8")
    if body.kind == "jsonl":
        lines = [value] if isinstance(value, Mapping | BaseModel) else value
        frames = (v for k, v in _FRAMES.items() if k in body.media_type)
        frame = next(frames, b"%b\n")
        return b"".join(frame % dump_json(line) for line in lines)
    if body.kind == "form":
        return form_text(_fields(value), body.encodings).encode()
    if "xml" in body.media_type and isinstance(plain(value), dict | list):
        raise TypeError(f"Pass XML as text, not as {type(value).__name__}.")
    return text_of(plain(value)).encode()


def _media_type(body: Body) -> str:
    """A request cannot be labelled with a range such as `image/*`."""
    if "*" not in body.media_type:
        return body.media_type
    return _USUAL_TYPES.get(body.kind, _ANY_BYTES)


def _file_type(body: Body, file_name: str | None) -> str:
    """The type that the file's name suggests, if the API takes it."""
    import mimetypes

    declared = body.file_types or [body.media_type]
    guess = mimetypes.guess_type(file_name)[0] if file_name else None
    if guess and any(each == guess or "*" in each for each in declared):
        return guess
    if _ANY_BYTES in declared or "*" in declared[0]:
        return _ANY_BYTES
    return declared[0]
