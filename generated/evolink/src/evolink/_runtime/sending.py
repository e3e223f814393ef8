"""Sends a draft to the first server that answers, and again where that is safe."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import httpx2

from . import retries
from .credentials import Access
from .drafts import Draft, split_query
from .effects import Choice, Effects, Flow
from .errors import APIConnectionError, APITimeoutError
from .headers import WireHeaders
from .operation import Operation
from .redaction import Redactor, is_secret, sending
from .settings import Server, Settings

# All that another origin gets to see. Any other header may hold a credential.
_HARMLESS = ("accept", "accept-encoding", "content-type", "range", "user-agent")
_EXPECTS_BODY = ("POST", "PUT", "PATCH", "QUERY")


@dataclass(slots=True, repr=False)
class Context:
    settings: Settings
    effects: Effects


@dataclass(slots=True, repr=False)
class Answer:
    """A response, with the draft that it answers."""

    draft: Draft
    response: httpx2.Response
    redact: Redactor
    retries: int


class _Attempt(NamedTuple):
    request: httpx2.Request
    redact: Redactor
    outcome: httpx2.Response | httpx2.RequestError


def send(
    context: Context,
    operation: Operation,
    draft: Draft,
    access: Access,
    keep_open: Choice,
) -> Flow[Answer]:
    settings, taken = context.settings, 0
    while True:
        first, *others = _urls(settings, operation, draft, access)
        attempt = yield from _attempt(context, draft, access, first, keep_open)
        while others and isinstance(attempt.outcome, retries.NOT_CONNECTED):
            attempt = yield from _attempt(
                context, draft, access, others.pop(0), keep_open
            )
        request, redact, outcome = attempt
        if isinstance(outcome, httpx2.Response):
            delay = retries.delay_after_reply(outcome, taken)
        else:
            delay = retries.delay_after_error(outcome, request, taken)
        if delay is None or taken >= settings.max_retries or not draft.is_whole:
            if isinstance(outcome, httpx2.Response):
                return Answer(draft, outcome, redact, taken)
            raise connection_error(outcome, request, redact)
        taken += 1
        message = "Retry %d of %s in %.1f s, after %s"
        settings.log.info(message, taken, operation.call, delay, redact(repr(outcome)))
        yield context.effects.sleep(delay)


def connection_error(
    error: httpx2.RequestError, request: httpx2.Request, redact: Redactor
) -> APIConnectionError:
    host = request.url.netloc.decode()
    timed_out = isinstance(error, httpx2.TimeoutException)
    reason = redact(f"{type(error).__name__}: {error}".removesuffix(": "))
    if isinstance(error, retries.NOT_CONNECTED):
        message = f"Could not connect to {host} ({reason})."
    else:
        what = "timed out" if timed_out else "broke off"
        message = f"The call to {host} {what} ({reason})."
        if not retries.is_repeatable(request):
            message += " It may have been processed, so it was not sent again."
    failure = (APITimeoutError if timed_out else APIConnectionError)(message)
    # httpx2's error holds the request, credentials and all, so a bare copy stands in.
    failure.__cause__ = type(error)(redact(str(error)))
    return failure


def _attempt(
    context: Context, draft: Draft, access: Access, url: str, keep_open: Choice
) -> Flow[_Attempt]:
    request = _request(context, draft, access, url)
    redact = Redactor(_secrets(context.settings, access), request)
    outer = sending.get()
    sending.set(redact)
    try:
        outcome = yield context.effects.send(request, draft.trusted, keep_open)
    except httpx2.RequestError as error:
        outcome = error
    finally:
        sending.set(outer)
    if context.settings.log.isEnabledFor(logging.DEBUG):
        context.settings.log.debug("%s", redact(f"{request.method} {url}: {outcome!r}"))
    return _Attempt(request, redact, outcome)


def _secrets(settings: Settings, access: Access) -> list[str]:
    variables = [
        text for name, text in settings.variables.items() if is_secret(name, text)
    ]
    return settings.credentials.secrets + access.secrets + variables


def _urls(
    settings: Settings, operation: Operation, draft: Draft, access: Access
) -> Sequence[str]:
    theirs = settings.options.get("http_client")
    always = access.query
    if theirs is not None and theirs.params:
        always = split_query(str(theirs.params)) | always
    if draft.url is None:
        query = always | draft.query
        return [
            _url(server, draft.path, query) for server in settings.servers(operation)
        ]
    url = str(draft.url).partition("#")[0]
    own = split_query(url.partition("?")[2])
    missing = [text for name, text in always.items() if name not in own]
    if draft.trusted and missing:
        url += ("&" if "?" in url else "?") + "&".join(missing)
    return [url]


def _url(server: Server, path: str, query: dict[str, str]) -> str:
    if server.query:
        query = split_query(server.query) | query
    text = "&".join(filter(None, query.values()))
    return f"{server.prefix}{path}?{text}" if text else server.prefix + path


def _request(
    context: Context, draft: Draft, access: Access, url: str
) -> httpx2.Request:
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise ValueError(f"These arguments give no usable URL: {error}") from None
    content = draft.content or b""
    headers: WireHeaders = {"host": (b"Host", address.netloc)}
    headers |= _headers(context, draft, access)
    size = len(content) if isinstance(content, bytes) else content.size
    if size is None:
        chunked = (b"Transfer-Encoding", b"chunked")
        headers["content-length"] = headers.get("content-length") or chunked
    elif size or draft.method in _EXPECTS_BODY:
        headers["content-length"] = (b"Content-Length", b"%d" % size)
    request = httpx2.Request(
        draft.method,
        address,
        headers=list(filter(None, headers.values())),
        stream=httpx2.ByteStream(content) if isinstance(content, bytes) else content,
        extensions={"timeout": draft.timeouts},
    )
    if isinstance(content, bytes):
        request.read()
    if draft.trusted:
        _add_cookies(context, request, [*access.cookies, *draft.cookies])
    return request


def _headers(context: Context, draft: Draft, access: Access) -> WireHeaders:
    headers = context.settings.own_headers
    if theirs := context.effects.theirs:
        headers = headers | {
            name.decode().lower(): (name, value)
            for name, value in theirs.headers.raw
            if not value.startswith(b"python-httpx2/")
        }
    if draft.trusted:
        return headers | access.headers | draft.headers
    headers = headers | draft.headers
    return {name: headers.get(name) for name in _HARMLESS}


def _add_cookies(context: Context, request: httpx2.Request, cookies: list[str]) -> None:
    theirs = context.effects.theirs
    if theirs and theirs.cookies:
        stored = httpx2.Request("GET", request.url, cookies=theirs.cookies)
        cookies += stored.headers.get_list("cookie")
    if any(cookies):
        cookies += request.headers.get_list("cookie")
        request.headers["Cookie"] = "; ".join(filter(None, cookies))
