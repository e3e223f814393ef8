"""Writes values in OpenAPI's parameter styles."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

from .models import dump_json, jsonable
from .operation import Param

Escape = Callable[[str], str]
Pair = tuple[str, str]

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_LONE_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")

escape: Escape = partial(quote, safe="")
escape_cookie: Escape = partial(quote, safe="!#$%&'()*+-./:<=>?@[]^_`{|}~")


def as_param(param: str | Param) -> Param:
    return Param(param) if isinstance(param, str) else param


def is_styled(param: Param) -> bool:
    """Whether a form's field is written as a query is, and not by its media type."""
    return bool(param.style) or param.explode is not None or param.allow_reserved


def fill(template: str, values: Mapping[str, str]) -> str:
    """Replaces each `{name}` in one pass, so that a value is never read as one."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)


def plain(value: Any) -> Any:
    """The value as JSON would hold it."""
    return value if type(value) in (str, int, bool) else jsonable(value)


def text_of(value: Any) -> str:
    """A plain value as text: `true`, not `True`, and JSON for what is nested."""
    return value if isinstance(value, str) else dump_json(value).decode()


def path_text(param: Param, value: Any) -> str:
    encode = _escape_for(param, reserved="/:@!$&'()*+,;=")
    value = _content(param, value)
    if param.style == "matrix":
        pairs = form_pairs(param, value, encode, explode=False)
        return "".join(
            f";{name}={text}" if text else f";{name}" for name, text in pairs
        )
    if param.style == "label":
        return "." + _joined(
            value, encode, "." if param.explode else ",", param.explode
        )
    return _joined(value, encode, _delimiter(param, escape), param.explode)


def query_text(param: Param, value: Any) -> str:
    """One parameter's share of a query or of a form."""
    # `&` and `#` are escaped even so, as they would end the value.
    encode = _escape_for(param, reserved="/:@!$'()*+,;=?[]")
    pairs = form_pairs(param, _content(param, value), encode)
    return "&".join(f"{name}={text}" for name, text in pairs)


def querystring_text(param: Param, value: Any) -> str:
    """A parameter that is the whole query."""
    value = plain(value)
    if "json" in (param.media_type or ""):
        return escape(dump_json(value).decode())
    if not isinstance(value, dict):
        return escape(text_of(value))
    return form_text(value, param.encodings)


def form_text(fields: Mapping[str, Any], encodings: Mapping[str, Param]) -> str:
    parts = (_form_field(name, value, encodings) for name, value in fields.items())
    return "&".join(filter(None, parts))


def _form_field(name: str, value: Any, encodings: Mapping[str, Param]) -> str:
    """Where the document names no style, an object follows the fields beside it:
    brackets if any of them has brackets, and otherwise JSON."""
    if isinstance(value, bytes):
        return f"{escape(name)}={quote(value, safe='')}"
    param = encodings.get(name)
    if param and is_styled(param):
        return query_text(replace(param, media_type=None), value)
    if param and "json" in (param.media_type or ""):
        return query_text(param, value)
    value = plain(value)
    items = value if isinstance(value, list) else [value]
    nested = any(isinstance(item, dict | list) for item in items)
    if nested and any(p.style == "deepObject" for p in encodings.values()):
        return query_text(Param(name, "deepObject"), value)
    return query_text(Param(name), items)


def header_text(param: Param, value: Any) -> str:
    if "json" in (param.media_type or ""):  # in ASCII, which every server reads alike
        return json.dumps(plain(value), separators=(",", ":"), allow_nan=False)
    return _joined(_content(param, value), str, _delimiter(param, str), param.explode)


def cookie_text(param: Param, value: Any) -> str:
    def encode(text: str) -> str:
        verbatim = param.style == "cookie" or param.allow_reserved
        return escape_cookie(text if verbatim else text.replace("%", "%25"))

    pairs = form_pairs(param, _content(param, value), encode)
    return "; ".join(f"{name}={text}" for name, text in pairs)


def form_pairs(
    param: Param, value: Any, encode: Escape, *, explode: bool = True
) -> Iterator[Pair]:
    """Names and values for a plain value; `explode` is the style's default."""
    if param.explode is not None:
        explode = param.explode
    elif param.style in _DELIMITERS:
        explode = False
    if param.style == "deepObject":
        pairs = bracketed(param.name, value)
    elif not explode and value not in (None, [], {}):
        text = _joined(value, encode, _delimiter(param, encode), False)
        yield encode(param.name), text
        return
    else:
        pairs = _exploded(param.name, value)
    for name, item in pairs:
        yield encode(name), encode(text_of(item))


def bracketed(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """`a[b][]=1` and `a[0][b]=1`. An empty list is `a=`, which clears the field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from bracketed(f"{name}[{key}]", item)
    elif isinstance(value, list):
        stem = name.removesuffix("[]")
        numbered = any(isinstance(item, dict | list) for item in value)
        for index, item in enumerate(value):
            yield from bracketed(f"{stem}[{index if numbered else ''}]", item)
        if not value:
            yield name, ""
    elif value is not None:
        yield name, value


def _exploded(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    for key, item in value.items() if isinstance(value, dict) else [(name, value)]:
        if isinstance(item, list):
            yield from ((key, each) for each in item if each is not None)
        else:
            yield from bracketed(key, item)


def _joined(value: Any, encode: Escape, delimiter: str, explode: bool | None) -> str:
    if isinstance(value, dict):
        link = "=" if explode else delimiter
        return delimiter.join(
            encode(key) + link + encode(text_of(item))
            for key, item in value.items()
            if item is not None
        )
    items = value if isinstance(value, list) else [value]
    return delimiter.join(encode(text_of(item)) for item in items if item is not None)


def _content(param: Param, value: Any) -> Any:
    """A parameter with a media type is one piece of text, whatever it holds."""
    if param.media_type is None or value is None:
        return plain(value)
    if "json" in param.media_type:
        return dump_json(value).decode()
    value = plain(value)
    if "urlencoded" in param.media_type and isinstance(value, dict):
        return form_text(value, param.encodings)
    return text_of(value)


def _delimiter(param: Param, encode: Escape) -> str:
    return encode(_DELIMITERS[param.style]) if param.style in _DELIMITERS else ","


def _escape_for(param: Param, reserved: str) -> Escape:
    if not param.allow_reserved:
        return escape
    return lambda text: quote(_LONE_PERCENT.sub("%25", text), safe=reserved + "%")
