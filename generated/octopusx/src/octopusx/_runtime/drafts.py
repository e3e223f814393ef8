"""A request as far as a call's arguments decide it: without server or credentials."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import unquote_plus

import httpx2

from .bodies import Payload, encode_body
from .headers import WireHeaders, wire_headers
from .operation import Arguments, Operation, Param
from .parameters import (
    as_param,
    cookie_text,
    fill,
    header_text,
    path_text,
    plain,
    query_text,
    querystring_text,
)
from .settings import Settings, timeouts
from .uploads import Upload
from .values import omit

_STREAM_TYPES = {
    "sse": "text/event-stream",
    "jsonl": "application/jsonl, application/x-ndjson, */*",
}


@dataclass(slots=True, repr=False)
class Draft:
    """`query` holds each parameter's encoded text by name. A redirect or a link sets
    `url` in place of `path` and `query`, and is not `trusted` on another origin."""

    method: str
    path: str
    headers: WireHeaders
    timeouts: Mapping[str, float | None]
    query: dict[str, str] = field(default_factory=dict)
    cookies: list[str] = field(default_factory=list)
    content: bytes | Upload | None = None
    streams: bool = False
    url: httpx2.URL | None = None
    trusted: bool = True

    @property
    def is_whole(self) -> bool:
        return not isinstance(self.content, Upload) or self.content.is_whole


def draft_request(
    operation: Operation, arguments: Mapping[str, Any], settings: Settings
) -> Draft:
    path, query = _target(operation, arguments)
    streams = _wants_stream(operation, arguments)
    payload = encode_body(operation.body, arguments)
    headers = _usual_headers(operation, streams, payload and payload.media_type)
    headers = headers | settings.headers
    if operation.header:
        given = _given(operation.header, arguments)
        headers |= wire_headers({p.name: header_text(p, value) for p, value in given})
    if extra := arguments.get("extra_headers"):
        headers |= wire_headers(extra)
    if payload and payload.boundary:
        headers |= _multipart_type(headers, payload)
    timeout = arguments.get("timeout", omit)
    return Draft(
        operation.method,
        path,
        headers,
        settings.timeouts if timeout is omit else timeouts(timeout),
        query,
        [cookie_text(*each) for each in _given(operation.cookie, arguments)],
        payload.content if payload else None,
        streams,
    )


def split_query(query: str) -> dict[str, str]:
    """A query's text by parameter name, left encoded as it is."""
    parts: dict[str, list[str]] = {}
    for part in filter(None, query.split("&")):
        parts.setdefault(unquote_plus(part.partition("=")[0]), []).append(part)
    return {name: "&".join(texts) for name, texts in parts.items()}


def _given(
    params: Arguments, arguments: Mapping[str, Any]
) -> Iterator[tuple[Param, Any]]:
    for name, param in params.items():
        value = arguments.get(name)
        if value is not None and value is not omit:
            yield as_param(param), value


def _target(
    operation: Operation, arguments: Mapping[str, Any]
) -> tuple[str, dict[str, str]]:
    route = operation.route.partition("#")[0]
    if operation.path:
        route = _fill_route(route, operation.path, arguments)
    path, _, fixed = route.partition("?")
    query = split_query(fixed) if fixed else {}
    for param, value in _given(operation.query, arguments):
        query[param.name] = query_text(param, value)
    for param, value in _given(operation.querystring, arguments):
        query |= split_query(querystring_text(param, value))
    for name, value in (arguments.get("extra_query") or {}).items():
        value = None if value is omit else plain(value)
        style = "deepObject" if isinstance(value, dict) else None
        query[name] = query_text(Param(name, style), value)
    return path, query


def _fill_route(route: str, params: Arguments, arguments: Mapping[str, Any]) -> str:
    texts = {}
    for name, wire in params.items():
        param, value = as_param(wire), arguments.get(name)
        text = "" if value is None or value is omit else path_text(param, value)
        # Servers and proxies fold these away, even when they are percent-encoded.
        if not text or {".", ".."} & set(text.upper().replace("%2E", ".").split("/")):
            raise ValueError(f"`{name}` cannot be {value!r}: that is another route.")
        texts[param.name] = text
    return fill(route, texts)


def _wants_stream(operation: Operation, arguments: Mapping[str, Any]) -> bool:
    streaming = operation.streaming
    if streaming is None or streaming.flag is None:
        return streaming is not None and not streaming.optional
    flag = arguments.get(streaming.flag)
    return streaming.flag_default if flag is None or flag is omit else bool(flag)


@cache
def _usual_headers(
    operation: Operation, streams: bool, content_type: str | None
) -> WireHeaders:
    headers = {"Content-Type": content_type} if content_type else {}
    replies = [reply for each in operation.replies.values() for reply in each]
    best = [reply for reply in replies if reply.kind == "json"][:1] or replies
    if streams and operation.streaming:
        headers["Accept"] = _STREAM_TYPES[operation.streaming.format]
    elif best:
        headers["Accept"] = ", ".join(dict.fromkeys(each.media_type for each in best))
    return wire_headers(headers)


def _multipart_type(headers: WireHeaders, payload: Payload) -> WireHeaders:
    """Whatever type the caller set, the boundary has to be the one in the body."""
    _, given = headers["content-type"] or (b"", b"")
    chosen = given.decode() if given.startswith(b"multipart/") else payload.media_type
    chosen = re.sub(r";\s*boundary=[^;]*", "", chosen)
    return wire_headers({"Content-Type": f"{chosen}; boundary={payload.boundary}"})
