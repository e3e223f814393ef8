"""What a stream's events mean: items, errors, and whether the end is the real one."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from operator import getitem
from typing import Any

import httpx2

from .decoding import decoder, parse_json
from .endings import promised_by
from .errors import StreamError, request_id_of, server_message, summary
from .finishing import finished
from .folding import DIALECTS
from .fragments import objects
from .framing import Event, JsonLines, ServerSentEvents
from .models import Model, python_names, wire_value
from .operation import Streaming

_DONE = b"[DONE]"
_PINGS = ("ping", "keepalive", "keep-alive", "heartbeat")
_LINES = ("ndjson", "jsonl", "json-seq")
_NOT_JSON = object()
_ENDED_EARLY = "The stream was cut short, before its last event."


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
        self._ends = {_DONE, (streaming.sentinel or "").encode() or _DONE}
        self._kept: list[bytes] = []
        self._begun = False
        self._awaited: re.Pattern[bytes] | None = None
        self._warned = False

    def feed(self, chunk: bytes) -> Iterator[Any]:
        return self._items(self._frames.feed(chunk))

    def end(self) -> Iterator[Any]:
        """The last item, once the body has ended cleanly."""
        rest = self._frames.rest()
        for name, data in rest:
            is_known = name == "error" or data.strip() in self._ends
            if not is_known and _plain(data) is _NOT_JSON:
                raise self.error("The stream was cut short, inside an event.")
        yield from self._items(rest)
        if not self.finished and not self._is_whole():
            raise self.error(_ENDED_EARLY)
        self.finished = True

    def collected(self) -> Any:
        """Each event was checked as it came, so the whole is only given its types."""
        assert self.dialect
        whole = self.dialect.fold(map(parse_json, self._kept))
        typed = decoder(self._types, self._reply_type)
        reply, reading = typed.walk(whole)
        # Folding drops a tool call's `index`, which a few APIs want in a reply too.
        paths = [each.keys for each in reading.breaches if each.keys[-1:] == ("index",)]
        for *path, _ in paths:
            if path and isinstance(path[-1], int):
                reduce(getitem, path, whole).setdefault("index", path[-1])
        return finished(typed.walk(whole)[0] if paths else reply, self.response.headers)

    def error(self, message: str, body: Any = None) -> StreamError:
        request_id = request_id_of(self.response.headers)
        return StreamError(self._redact(message), body=body, request_id=request_id)

    def _items(self, events: list[Event]) -> Iterator[Any]:
        dialect, ends = self.dialect, self._ends
        is_last = dialect.is_last if dialect else None
        for name, data in events:
            if name == "error":
                raise self._sent_error(data)
            bare = data.strip()
            if bare in ends:
                if is_last:
                    raise self.error(_ENDED_EARLY)
                self.finished = True
                return
            if not bare or ((name or len(bare) < 20) and self._is_ping(name, bare)):
                continue
            self.event = name
            item = self._item(name, data)
            if b'"error"' in data and self._is_error(data, item):
                raise self._sent_error(data)
            if dialect:
                self._kept.append(data)
                self.finished = is_last(item) if is_last else False
            elif self._awaited or not self._begun:
                self._follow(data)
            yield item
            if self.finished:
                return

    def _follow(self, data: bytes) -> None:
        if not self._begun:
            self._begun, self._awaited = True, promised_by(data)
        if self._awaited and self._awaited.search(data):
            self._awaited = None

    def _is_whole(self) -> bool:
        if self.dialect:
            return self.dialect.is_whole(map(parse_json, self._kept))
        return not self._streaming.sentinel and not self._awaited

    def _is_ping(self, name: str, data: bytes) -> bool:
        if name in _PINGS:
            return name not in self._streaming.events
        return bool(self.dialect) and data in (b'{"type":"ping"}', b'{"type": "ping"}')

    def _item(self, name: str, data: bytes) -> Any:
        annotation = self._streaming.events.get(name) or self._streaming.item
        if annotation == "str":
            return data.decode(errors="replace")
        typed = decoder(self._types, annotation, True)
        try:
            item, breaches = typed.read(data)
        except ValueError:
            item, breaches = data.decode(errors="replace"), None
        if breaches is None and (annotation != "Any" or self.dialect):
            text = self._redact(item)
            raise self.error(f"An event cannot be read as JSON: {summary(text)}", text)
        if breaches and not self._warned and not self._is_error(data, item):
            self._warned = True
            typed.report(breaches, self._hidden(data), strict=self._strict)
        return item

    def _is_error(self, data: bytes, item: Any) -> bool:
        """A payload that has a place for `error` among other news is no failure."""
        plain = _plain(data)
        if not isinstance(plain, dict):
            return False
        if plain.get("type") in ("error", "response.failed"):
            return True
        if self.dialect:
            return bool(plain.get("error") or _failed_choice(plain))
        declared = isinstance(item, Model) and "error" in python_names(type(item))
        return bool(plain.get("error")) and not (declared and len(plain) > 1)

    def _sent_error(self, data: bytes) -> StreamError:
        data = self._hidden(data)
        body = data.decode() if (plain := _plain(data)) is _NOT_JSON else plain
        places = (body, _failed_choice(body), wire_value(body, ("response",)))
        said = summary(next(filter(server_message, places), body)) or "no reason given"
        return self.error(f"The server sent an error: {said}", body)

    def _hidden(self, data: bytes) -> bytes:
        return self._redact(data.decode(errors="replace")).encode()


def _plain(data: bytes) -> Any:
    try:
        return parse_json(data)
    except ValueError:
        return _NOT_JSON


def _failed_choice(chunk: Any) -> Any:
    for choice in objects(wire_value(chunk, ("choices",))):
        if choice.get("error") or choice.get("finish_reason") == "error":
            return choice
    return None
