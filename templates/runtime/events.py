"""What a stream's events mean: items, errors, and whether the end is the real one."""

from collections.abc import Callable, Iterator
from typing import Any

import httpx2

from .decoding import decoder, parse_json
from .errors import StreamError, request_id_of, server_message
from .folding import DIALECTS
from .framing import Event, JsonLines, ServerSentEvents
from .models import Model, python_names
from .operation import Streaming

_DONE = b"[DONE]"
_PINGS = ("ping", "keepalive", "keep-alive", "heartbeat")
_LINES = ("ndjson", "jsonl", "json-seq", "jsonlines")


class Reader:
    """Reads one stream's bytes, for the sync and the async iterator alike."""

    def __init__(
        self,
        response: httpx2.Response,
        streaming: Streaming,
        types: str,
        reply_type: str | None,
        strict: bool,
        redact: Callable[[str], str],
    ) -> None:
        came = response.headers.get("content-type", "").lower()
        is_sse = "event-stream" in came or (
            streaming.format == "sse" and not any(each in came for each in _LINES)
        )
        self.response = response
        self.event = ""
        self.finished = False
        self.failure: Exception | None = None
        self.dialect = DIALECTS.get(streaming.dialect or "")
        self._frames = ServerSentEvents() if is_sse else JsonLines()
        self._streaming = streaming
        self._types = types
        self._reply_type = reply_type or "Any"
        self._strict = strict
        self._redact = redact
        self._usual = decoder(types, streaming.item)
        self._ends = {_DONE, (streaming.sentinel or "").encode() or _DONE}
        self._kept: list[bytes] = []
        self._warned = False

    def feed(self, chunk: bytes) -> Iterator[Any]:
        return self._items(self._frames.feed(chunk))

    def end(self) -> Iterator[Any]:
        """The last item, once the body has ended cleanly."""
        rest = self._frames.rest()
        for name, data in rest:
            if (
                name != "error"
                and data.strip() not in self._ends
                and not _is_json(data)
            ):
                raise self.error("The stream was cut short inside an event.")
        yield from self._items(rest)
        if self.finished:
            return
        if self.dialect:
            is_whole = self.dialect.is_whole(map(parse_json, self._kept))
        else:
            is_whole = not self._streaming.sentinel
        if not is_whole:
            raise self.error(
                "The stream was cut short: it ended before its last event."
            )
        self.finished = True

    def collected(self) -> Any:
        """Each event was checked as it came, so the whole is only given its types."""
        assert self.dialect
        whole = self.dialect.fold(map(parse_json, self._kept))
        return decoder(self._types, self._reply_type).walk(whole)[0]

    def error(self, message: str, body: Any = None) -> StreamError:
        request_id = request_id_of(self.response.headers)
        return StreamError(self._redact(message), body=body, request_id=request_id)

    def _items(self, events: list[Event]) -> Iterator[Any]:
        for name, data in events:
            if len(data) < 64 and name != "error":
                if (bare := data.strip()) in self._ends:
                    self.finished = True
                    return
                if not bare or self._is_ping(name, data):
                    continue
            elif name in _PINGS and name not in self._streaming.events:
                continue
            if name == "error":
                raise self._sent_error(data)
            self.event = name
            item = self._item(name, data)
            if b'"error"' in data and self._is_error(data, item):
                raise self._sent_error(data)
            if self.dialect:
                self._kept.append(data)
            yield item

    def _is_ping(self, name: str, data: bytes) -> bool:
        if name in _PINGS:
            return name not in self._streaming.events
        return bool(self.dialect) and data.replace(b" ", b"") == b'{"type":"ping"}'

    def _item(self, name: str, data: bytes) -> Any:
        annotation = self._streaming.events.get(name)
        typed = decoder(self._types, annotation) if annotation else self._usual
        annotation = annotation or self._streaming.item
        if annotation == "str":
            return data.decode(errors="replace")
        try:
            item, breaches = typed.read(data)
        except ValueError:
            item, breaches = data.decode(errors="replace"), None
        if breaches is None and (annotation != "Any" or self.dialect):
            raise self.error(f"An event cannot be read as JSON: {item[:200]!r}")
        if breaches and not self._warned and not self._is_error(data, item):
            self._warned = True
            typed.report(breaches, self._hidden(data), strict=self._strict)
        return item

    def _is_error(self, data: bytes, item: Any) -> bool:
        """A payload that has a place for `error` among other news is no failure."""
        plain = parse_json(data) if _is_json(data) else None
        if not isinstance(plain, dict):
            return False
        if plain.get("type") == "error":
            return True
        if self.dialect:
            return bool(plain.get("error") or _failed_choice(plain))
        declared = isinstance(item, Model) and "error" in python_names(type(item))
        return bool(plain.get("error")) and not (declared and len(plain) > 1)

    def _sent_error(self, data: bytes) -> StreamError:
        data = self._hidden(data)
        body = parse_json(data) if _is_json(data) else data.decode(errors="replace")
        said = server_message(body) or server_message(_failed_choice(body)) or body
        return self.error(
            f"The server sent an error: {said or 'no reason given'}", body
        )

    def _hidden(self, data: bytes) -> bytes:
        return self._redact(data.decode(errors="replace")).encode()


def _is_json(data: bytes) -> bool:
    try:
        parse_json(data)
    except ValueError:
        return False
    return True


def _failed_choice(chunk: Any) -> Any:
    choices = chunk.get("choices") if isinstance(chunk, dict) else None
    for each in choices if isinstance(choices, list) else ():
        if isinstance(each, dict) and (
            each.get("error") or each.get("finish_reason") == "error"
        ):
            return each
    return None
