"""Turns a response into a method's result, or into the error that it raises."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeVar

import httpx2

from .decoding import decoder, parse_json
from .errors import (
    APIError,
    APIStatusError,
    ResponseValidationError,
    StreamError,
    request_id_of,
    status_error_class,
    summary,
)
from .finishing import finished
from .operation import Operation, Reply
from .sending import Answer, Context
from .settings import Settings

_T = TypeVar("_T")

_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", re.IGNORECASE)
_EVENTS = re.compile(rb"(\xef\xbb\xbf)?\s*(data|event|id|retry|):")
_ANY_BYTES = ("application/octet-stream", "*/*")


def is_success(operation: Operation, response: httpx2.Response) -> bool:
    status = response.status_code
    if 300 <= status < 400:
        return str(status) in operation.replies or "3XX" in operation.replies
    return 200 <= status < 300


def stays_open(operation: Operation, streams: bool, response: httpx2.Response) -> bool:
    """Whether the body is left for the caller to read, as a stream or a download."""
    if not response.is_success:
        return False
    if _chose_events(operation, response):
        return True
    if streams and operation.streaming:
        came = _media_type(response)
        whole = operation.streaming.format == "sse" and _is_json(came)
        return not whole and came != "text/html"
    declared = _declared(operation, response)
    if all(reply.kind != "binary" for reply in declared) or _has_no_body(response):
        return False
    reply = _choose(declared, response)
    return reply.kind == "binary" and _can_be(reply, _media_type(response))


def _chose_events(operation: Operation, response: httpx2.Response) -> bool:
    optional = operation.streaming is not None and operation.streaming.optional
    return optional and _media_type(response) == "text/event-stream"


def result(context: Context, operation: Operation, answer: Answer) -> Any:
    try:
        streams = answer.draft.streams or _chose_events(operation, answer.response)
        if streams and answer.response.is_success:
            return _stream(context, operation, answer)
        return _value(context, operation, answer)
    except ResponseValidationError as error:
        failure = error
    # A new error, since what the decoder chained to its own may quote the body.
    raise _in_context(failure, answer)


def status_error(
    settings: Settings, operation: Operation, answer: Answer
) -> APIStatusError:
    response, redact = answer.response, answer.redact
    status = response.status_code
    body = plain = _plain_body(answer)
    content = redact.data(response.content)
    annotation = _for_status(operation.errors, status)
    if annotation and isinstance(plain, dict | list):
        body = decoder(settings.service.types, annotation).fit(content)
    message = f"{status} {response.reason_phrase}".strip() + f" from {operation.call}"
    if said := summary(plain):
        message += f": {said}"
    if advice := _advice(settings, operation, answer):
        message += f" [{advice}]"
    headers = redact.headers(response.headers)
    kind = status_error_class(status)
    return kind(
        redact(message), status_code=status, headers=headers, body=body, content=content
    )


def _value(context: Context, operation: Operation, answer: Answer) -> Any:
    response, settings = answer.response, context.settings
    if _has_no_body(response):
        return None
    declared = _declared(operation, response)
    if not declared:
        return _undeclared(operation, answer)
    reply = _choose(declared, response)
    if reply.kind == "binary":
        if not _can_be(reply, _media_type(response)):
            raise _unexpected(reply.media_type, answer)
        return context.effects.open_download(response, answer.redact)
    if reply.kind == "text":
        if _PAGE.match(response.content) and not _can_be(reply, _media_type(response)):
            raise _unexpected(reply.media_type, answer)
        return response.text
    if not response.content or response.content.isspace():
        return None
    typed = decoder(settings.service.types, reply.type)
    value = typed.decode(response.content, strict=settings.strict)
    return finished(value, response.headers)


def _undeclared(operation: Operation, answer: Answer) -> Any:
    """Content that the document does not describe is given as what it says it is."""
    response = answer.response
    came = _media_type(response)
    if not response.content or (operation.replies and not response.is_success):
        return None
    if _is_json(came):
        try:
            return parse_json(response.content)
        except ValueError:
            raise _unexpected("valid JSON", answer) from None
    foreseen = _for_status(operation.replies, response.status_code) is not None
    to_a_page = any(status.startswith("3") for status in operation.replies)
    if came == "text/html" and operation.replies and not (foreseen or to_a_page):
        raise _unexpected("no content", answer)
    is_text = came.startswith("text/") or came.endswith("xml")
    return response.text if is_text else response.content


def _stream(context: Context, operation: Operation, answer: Answer) -> Any:
    response, settings = answer.response, context.settings
    was_read = not stays_open(operation, True, response)
    if was_read and not _EVENTS.match(response.content):
        body = _plain_body(answer)
        if isinstance(body, dict) and body.get("error"):
            request_id = request_id_of(response.headers)
            raise StreamError(summary(body), body=body, request_id=request_id)
        raise _unexpected("a stream", answer)
    declared = _declared(operation, response)
    whole = next((reply.type for reply in declared if reply.kind == "json"), None)
    return context.effects.open_stream(
        response,
        operation.streaming,
        settings.service.types,
        whole,
        settings.strict,
        answer.redact,
    )


def _for_status(table: Mapping[str, _T], status: int) -> _T | None:
    for key in (str(status), f"{status // 100}XX", "default"):
        if key in table:
            return table[key]
    return None


def _declared(operation: Operation, response: httpx2.Response) -> Sequence[Reply]:
    """A 201 where only 200 is described, or the other way about, has the same body."""
    found = _for_status(operation.replies, response.status_code)
    if found is not None:
        return found
    return next(filter(None, operation.replies.values()), ())


def _choose(declared: Sequence[Reply], response: httpx2.Response) -> Reply:
    if len(declared) == 1:
        return declared[0]
    came = _media_type(response)
    kind = (
        "json" if _is_json(came) else "text" if came.startswith("text/") else "binary"
    )
    return max(
        declared,
        key=lambda reply: (
            _bare(reply.media_type) == came,
            reply.kind == kind == "json",
            fnmatchcase(came, _bare(reply.media_type)),
            reply.kind == kind and came not in ("text/html", "text/plain"),
            reply.kind == "json",
            reply.kind == kind,
        ),
    )


def _can_be(reply: Reply, came: str) -> bool:
    """Files are often mislabelled, but a page or JSON is no sound, image or archive."""
    promised = _bare(reply.media_type)
    if promised in _ANY_BYTES or fnmatchcase(came, promised):
        return True
    return came != "text/html" and (not _is_json(came) or "json" in promised)


def _has_no_body(response: httpx2.Response) -> bool:
    return response.status_code in (204, 205, 304) or response.request.method == "HEAD"


def _media_type(response: httpx2.Response) -> str:
    return _bare(response.headers.get("content-type", ""))


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _is_json(media_type: str) -> bool:
    return media_type.endswith(("/json", "+json"))


def _plain_body(answer: Answer) -> Any:
    try:
        return parse_json(answer.redact.data(answer.response.content))
    except ValueError:
        return answer.redact(answer.response.text) or None


def _advice(settings: Settings, operation: Operation, answer: Answer) -> str | None:
    response = answer.response
    if response.has_redirect_location:
        return f"The redirect to {response.headers['location']} was not followed."
    if response.status_code not in (401, 403):
        return None
    if not answer.draft.trusted:
        host = response.url.netloc.decode()
        return f"The call was led to {host}, another origin, so it had no credentials."
    missing = settings.credentials.advice(operation)
    return missing and f"The client has no credential: {missing}."


def _unexpected(promised: str, answer: Answer) -> APIError:
    body = _plain_body(answer)
    came = _media_type(answer.response) or "unlabelled content"
    message = f"Expected {promised}, but the server sent {came}: {summary(body)}"
    return ResponseValidationError(message, body=body)


def _in_context(error: ResponseValidationError, answer: Answer) -> APIError:
    failure = ResponseValidationError(
        answer.redact(error.message),
        body=_plain_body(answer),
        request_id=request_id_of(answer.response.headers),
    )
    failure.status_code = answer.response.status_code
    return failure
