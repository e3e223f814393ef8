"""Lays out a multipart body."""

import mimetypes
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .operation import Body, Param
from .parameters import bracketed, form_pairs, is_styled, plain, text_of
from .uploads import File, Upload, is_file, looks_like_path

_Part = tuple[str | None, str | None, bytes | File]  # name, media type, content

_UNSAFE_IN_NAME = re.compile(r'["\\\x00-\x1f\x7f]')


def named_parts(body: Body, fields: Mapping[str, Any]) -> Iterator[_Part]:
    for field, value in fields.items():
        param = body.encodings.get(field) or Param(field)
        yield from _parts(param, value, field in body.files)


def listed_parts(body: Body, items: Sequence[Any]) -> Iterator[_Part]:
    """One part for each item. In a form, an item is `{name: value}`."""
    for item in items:
        if "form-data" in body.media_type and isinstance(item, Mapping):
            yield from named_parts(body, item)
        elif is_file(item) or is_named_text(item):
            file = File(item, "body")
            yield None, _file_type(file, Param("body")), file
        else:
            media_type = "text/plain" if isinstance(item, str) else "application/json"
            yield None, media_type, text_of(item).encode()


def multipart(parts: Iterable[_Part]) -> tuple[Upload, str]:
    """The body and its boundary."""
    boundary = os.urandom(16).hex()
    pieces: list[bytes | File] = []
    for part in parts:
        pieces += [f"--{boundary}\r\n{_head(*part)}\r\n".encode(), part[2], b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    return Upload(pieces), boundary


def holds_file(value: object) -> bool:
    if is_file(value):
        return True
    if isinstance(value, Mapping):
        return any(map(holds_file, value.values()))
    return isinstance(value, list | tuple) and any(map(holds_file, value))


def is_named_text(value: object) -> bool:
    """Whether this is `(name, text[, type])`, which is a file where one is due."""
    return (
        isinstance(value, tuple)
        and len(value) in (2, 3)
        and isinstance(value[0], str | None)
        and isinstance(value[1], str)
    )


def _parts(param: Param, value: Any, wants_file: bool) -> Iterator[_Part]:
    if value is None:
        return
    if is_file(value) or (wants_file and _stands_for_file(value)):
        file = File(value, param.name)
        yield param.name, _file_type(file, param), file
    elif not (wants_file or holds_file(value)):
        yield from _text_parts(param, plain(value))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parts(param, item, wants_file)
    elif isinstance(value, dict) and holds_file(value):
        for name, item in bracketed(param.name, value):
            yield from _parts(Param(name), item, False)
    else:
        yield from _text_parts(param, plain(value))


def _stands_for_file(value: object) -> bool:
    """A field may take an id or a URL as well as a file. A string that looks like a
    path is neither: it counts as a file, and is then refused."""
    return looks_like_path(value) if isinstance(value, str) else is_named_text(value)


def _text_parts(param: Param, value: Any) -> Iterator[_Part]:
    if is_styled(param):
        for name, text in form_pairs(param, value, str):
            yield name, None, text.encode()
        return
    declared = _single_type(param)
    one_part = not isinstance(value, list) or "json" in (declared or "")
    for item in [value] if one_part else value:
        if item is not None:
            usual = "application/json" if isinstance(item, dict | list) else None
            yield param.name, declared or usual, text_of(item).encode()


def _single_type(param: Param) -> str | None:
    """The declared media type, unless it is a range or a choice."""
    return None if re.search("[*,]", param.media_type or "") else param.media_type


def _file_type(file: File, param: Param) -> str:
    unknown = "application/octet-stream"
    declared = _single_type(param)
    if known := file.media_type or (declared != unknown and declared):
        return known
    guess, compression = mimetypes.guess_type(file.name or "")
    return guess if guess and not compression else unknown


def _head(name: str | None, media_type: str | None, content: bytes | File) -> str:
    if media_type and not media_type.isprintable():
        raise ValueError(f"The media type {media_type!r} holds a control character.")
    label = f"Content-Type: {media_type}\r\n" if media_type else ""
    if name is None:
        return label
    head = f"Content-Disposition: form-data; name={_quoted(name)}"
    if isinstance(content, File):
        head += f"; filename={_quoted(content.name or 'upload')}"
    return f"{head}\r\n{label}"


def _quoted(name: str) -> str:
    return '"' + _UNSAFE_IN_NAME.sub(lambda found: f"%{ord(found[0]):02X}", name) + '"'
