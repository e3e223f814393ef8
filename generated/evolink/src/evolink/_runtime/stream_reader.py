"""What a stream's events mean, apart from how its bytes arrive."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from .annotations import object_of
from .decoding import Decoder, decoder, parse_json, unreadable
from .errors import (
    APIError,
    APITimeoutError,
    ResponseValidationError,
    StreamError,
    request_id_of,
    server_message,
)
from .events import JsonLines, ServerSentEvents, Splitter
from .folding import DIALECTS, parsed_events
from .models import Model, python_names, wire_value
from .operation import Streaming

_DONE = b"[DONE]"
_PINGS = frozenset(["ping", "keepalive", "keep-alive", "keep_alive", "heartbeat"])
_NOTHING: Any = object()


class StreamReader:
    """`is_done` turns true at the stream's proper end; `event` is the last name."""

    def __init__(
        self,
        response: httpx2.Response,
        streaming: Streaming,
        types_package: str,
        reply_type: str | None,
        strict: bool,
        redact: Callable[[str], str],
    ) -> None:
        self.event: str | None = None
        self.is_done = False
        self._headers = response.headers
        self._streaming = streaming
        self._types = types_package
        self._reply_type = reply_type or "Any"
        self._strict = strict
        self._redact = redact
        content_type = response.headers.get("content-type", "")
        self._splitter = Splitter(streaming.format, content_type)
        self._decoders: dict[str | None, Decoder | None] = {}
        self._ends = {_DONE, (streaming.sentinel or "").encode() or _DONE}
        self._kept: list[bytes] | None = [] if streaming.dialect else None
        self._has_warned = False
        self._failure: APIError | None = None
        self._whole: Any = _NOTHING

    def feed(self, chunk: bytes) -> Iterator[Any]:
        for name, data in self._splitter.feed(chunk):
            item = self._accept(name, data)
            if item is not _NOTHING:
                self.event = name
                yield item
            if self.is_done:
                return

    def finish(self) -> Iterator[Any]:
        """The bytes ended cleanly: was the stream complete?"""
        last, framing = self._splitter.finish(), self._splitter.framing
        if isinstance(framing, ServerSentEvents) and framing.stray and not last:
            raise self._not_a_stream(b"\n".join(framing.stray))
        if last is not None:
            if not self._is_whole(*last):
                raise self._error("The stream was cut short in the middle of an event.")
            if (item := self._accept(*last)) is not _NOTHING:
                self.event = last[0]
                yield item
        if not self.is_done and not self._may_end():
            raise self._error("The stream ended before it was complete.")
        self.is_done = True

    @contextmanager
    def translating_errors(self) -> Generator[None]:
        try:
            yield
        except APIError as error:
            self._failure = _bare_copy(error)
            raise
        except (httpx2.RequestError, httpx2.StreamError) as error:
            if self.is_done:
                return
            detail = self._redact(str(error) or type(error).__name__)
            self._failure = self._error(f"The stream was cut short: {detail}")
            if isinstance(error, httpx2.TimeoutException):
                message, request_id = "The stream timed out.", self._failure.request_id
                self._failure = APITimeoutError(message, request_id=request_id)
            raise _bare_copy(self._failure) from error

    def text_of(self, item: Any) -> str:
        return DIALECTS[self._streaming.dialect or "chat"].text(item)

    def whole(self) -> Any:
        """The ordinary reply. Its events were checked as they came; it is not."""
        if self._failure is not None:
            raise _bare_copy(self._failure)
        if self._whole is _NOTHING:
            if not self.is_done and not self._may_end():
                raise self._error("The stream was closed before it was complete.")
            fold = DIALECTS[self._streaming.dialect or "chat"].fold
            if (plain := fold(parsed_events(self._kept or ()))) is None:
                raise self._error("The stream ended without a reply.")
            self._whole = decoder(self._types, self._reply_type).walk(plain)[0]
        return self._whole

    def _accept(self, name: str | None, data: bytes) -> Any:
        is_short = len(data) < 80
        if is_short and data.strip() in self._ends:
            self.is_done = self._streaming.dialect != "messages"
            return _NOTHING
        if name == "error":
            raise self._sent_error(_json_or_text(data))
        try:
            reader = self._decoders[name]
        except KeyError:
            reader = self._find_decoder(name)
        if name in _PINGS or (is_short and _type_of(data, b"ping") == "ping"):
            if name not in self._streaming.events and not _is_typed(reader, data):
                return _NOTHING
        if reader is None:
            return data.decode(errors="replace")
        try:
            item, breaches = reader.read(data)
        except ValueError as error:
            return self._unreadable(name, data, error)
        if b'"error"' in data:
            self._raise_if_error(parse_json(data), item, bool(breaches))
        if self._kept is not None:
            self._keep(self._kept, data)
        if breaches and not self._has_warned:
            self._has_warned = True
            reader.report(breaches, data, strict=self._strict)
        return item

    def _annotation(self, name: str | None) -> str:
        return self._streaming.events.get(name or "message", self._streaming.item)

    def _find_decoder(self, name: str | None) -> Decoder | None:
        """None stands for raw text."""
        annotation = self._annotation(name)
        is_sse = isinstance(self._splitter.framing, ServerSentEvents)
        is_text = annotation == "str" and (is_sse or self._streaming.format == "sse")
        found = None if is_text else decoder(self._types, annotation)
        if len(self._decoders) < 1000:
            self._decoders[name] = found
        return found

    def _keep(self, kept: list[bytes], data: bytes) -> None:
        if not kept and isinstance(self._splitter.framing, JsonLines):
            self._refuse_whole_reply(parse_json(data))
        kept.append(data)
        if self._streaming.dialect == "messages":
            self.is_done = _type_of(data, b'"message_stop"') == "message_stop"

    def _refuse_whole_reply(self, payload: Any) -> None:
        match payload:
            case {"choices": [{"delta": _}, *_]}:
                pass
            case {"choices": [{"message": _}, *_]} | {"type": "message"}:
                message = "The server sent a whole reply, not a stream: see `body`."
                raise ResponseValidationError(message, body=payload)
            case _:
                pass

    def _unreadable(self, name: str | None, data: bytes, reason: ValueError) -> Any:
        if not data.strip():
            return _NOTHING
        is_sse = isinstance(self._splitter.framing, ServerSentEvents)
        if is_sse and self._annotation(name) == "Any" and self._kept is None:
            return data.decode(errors="replace")
        raise unreadable(data, reason)

    def _raise_if_error(self, payload: Any, item: Any, is_broken: bool) -> None:
        match payload:
            case {"type": "error"} if is_broken or not _is_one_of_many(item):
                raise self._sent_error(payload)
            case {"error": dict() | str() as error} if error:
                is_data = _declares_error(item, error) and self._kept is None
                if is_broken or len(payload) == 1 or not is_data:
                    raise self._sent_error(payload)
            case {"choices": list(choices)}:
                for choice in choices:
                    reason = wire_value(choice, ("finish_reason",))
                    if wire_value(choice, ("error",)) or reason == "error":
                        raise self._sent_error(payload, choice)
            case _:
                pass

    def _is_whole(self, name: str | None, data: bytes) -> bool:
        """Whether an event that nothing closed is nonetheless all there."""
        if name == "error" or data.strip() in self._ends or data.startswith(b"<"):
            return True
        if self._find_decoder(name) is None:
            return bool(data) and not self._splitter.ended_mid_line
        try:
            value = parse_json(data)
        except ValueError:
            return False
        is_sse = isinstance(self._splitter.framing, ServerSentEvents)
        return not (
            is_sse and self._splitter.ended_mid_line and type(value) in (int, float)
        )

    def _may_end(self) -> bool:
        dialect = self._streaming.dialect
        if dialect is None:
            return self._streaming.sentinel is None
        return DIALECTS[dialect].is_finished(parsed_events(self._kept or ()))

    def _error(self, message: str, body: Any = None) -> StreamError:
        return StreamError(message, body=body, request_id=request_id_of(self._headers))

    def _sent_error(self, body: Any, part: Any = None) -> StreamError:
        said = server_message(wire_value(part, ("error",)) or body)
        return self._error(self._redact(said or "The stream reported an error."), body)

    def _not_a_stream(self, data: bytes) -> ResponseValidationError:
        kind = self._headers.get("content-type", "no content type")
        message = f"The reply is not an event stream ({kind!r})."
        return ResponseValidationError(message, body=data.decode(errors="replace"))


def _bare_copy(error: APIError) -> APIError:
    """A traceback would tie the stream into a cycle."""
    return type(error)(error.message, body=error.body, request_id=error.request_id)


def _json_or_text(data: bytes) -> Any:
    try:
        return parse_json(data)
    except ValueError:
        return data.decode(errors="replace")


def _type_of(data: bytes, hint: bytes) -> Any:
    """An event's `type`, parsed only if `hint` occurs in it."""
    return wire_value(_json_or_text(data), ("type",)) if hint in data else None


def _is_typed(reader: Decoder | None, data: bytes) -> bool:
    """Whether the stream's types have a class for this very payload."""
    if reader is None:
        return False
    item, reading = reader.walk(_json_or_text(data))
    is_exact = not reading.breaches and not reading.unknown
    return is_exact and isinstance(item, Model) and bool(item.model_fields_set)


def _declares_error(item: Any, error: Any) -> bool:
    """With no class to say, an `error` string beside other fields is data."""
    if isinstance(item, Model):
        return "error" in python_names(type(item))
    return isinstance(error, str)


def _is_one_of_many(item: Any) -> bool:
    """Whether `type` is a level, as in a log entry, and not the mark of a class."""
    if not isinstance(item, Model) or wire_value(item, ("error",)):
        return False
    field = object_of(type(item)).by_wire.get("type")
    labels = field.shape.labels if field else None
    return labels is not None and len(labels) > 1 and "error" in labels
