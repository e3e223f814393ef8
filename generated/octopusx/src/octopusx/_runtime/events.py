"""Splits a stream's bytes into events: server-sent events or JSON lines."""

from codecs import BOM_UTF8

# An event's name, if it has one, and its data.
Event = tuple[str | None, bytes]

_RECORD_SEPARATOR = b"\x1e"
_SSE_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b":")


class Framing:
    """Turns lines into events."""

    def take(self, lines: list[bytes]) -> list[Event]:
        raise NotImplementedError

    def finish(self, rest: bytes) -> Event | None:
        """The event that the stream ended in the middle of, if any."""
        raise NotImplementedError


class ServerSentEvents(Framing):
    """`stray` holds the lines that came in place of any event."""

    def __init__(self) -> None:
        self.stray: list[bytes] | None = []
        self._name: str | None = None
        self._data: list[bytes] = []

    def take(self, lines: list[bytes]) -> list[Event]:
        events: list[Event] = []
        data = self._data
        for line in lines:
            if not line:
                if data:
                    events.append((self._name, b"\n".join(data)))
                    data.clear()
                    self.stray = None
                elif self._name == "error":
                    events.append((self._name, b""))
                self._name = None
            elif line.startswith(b"data: "):
                data.append(line[6:])
            else:
                self._other(line)
        return events

    def _other(self, line: bytes) -> None:
        field, _, value = line.partition(b":")
        if field == b"data":
            self._data.append(value)
        elif field == b"event":
            self._name = value.strip().decode(errors="replace") or None
        elif line.startswith(b"{") and not self._data:
            # A server that fails midway may write its error with no framing.
            self._data.append(line)
        elif line.startswith(_SSE_FIELDS):
            self.stray = None
        elif self.stray is not None:
            self.stray.append(line)

    def finish(self, rest: bytes) -> Event | None:
        self.take([rest] if rest else [])
        if self._data or self._name:
            return self._name, b"\n".join(self._data)
        if rest and any(field.startswith(rest) for field in _SSE_FIELDS[:2]):
            return None, b""
        return None


class JsonLines(Framing):
    """One value a line; an indented value runs on to its closing bracket."""

    def __init__(self) -> None:
        self._record: list[bytes] = []

    def take(self, lines: list[bytes]) -> list[Event]:
        events: list[Event] = []
        record = self._record
        for line in lines:
            if record and not line.startswith(_RECORD_SEPARATOR):
                record.append(line)
                if line.startswith((b"}", b"]")) and not _runs_on(line):
                    events.append(self._close())
                continue
            if record:
                events.append(self._close())
            if line := line.strip(b"\x1e \t"):
                if _runs_on(line):
                    record.append(line)
                else:
                    events.append((None, line))
        return events

    def _close(self) -> Event:
        data = b"\n".join(self._record)
        self._record.clear()
        return None, data

    def finish(self, rest: bytes) -> Event | None:
        if rest := rest.strip(b"\x1e \t"):
            self._record.append(rest)
        return self._close() if self._record else None


def _runs_on(line: bytes) -> bool:
    return line.rstrip().endswith((b"{", b"[", b","))


class Splitter:
    """Takes chunks of any size, in time linear in their total length."""

    def __init__(self, declared: str, content_type: str) -> None:
        media_type = content_type.partition(";")[0].strip().lower()
        if media_type == "text/event-stream":
            declared = "sse"
        elif media_type.endswith(("ndjson", "jsonl", "jsonlines", "json-seq")):
            declared = "jsonl"
        self.framing: Framing = ServerSentEvents() if declared == "sse" else JsonLines()
        self.ended_mid_line = False
        self._is_opening = True
        self._after_cr = False
        self._partial: list[bytes] = []

    def feed(self, chunk: bytes) -> list[Event]:
        if self._after_cr and chunk:
            self._after_cr = False
            chunk = chunk.removeprefix(b"\n")
        if not chunk:
            return []
        lines = chunk.splitlines()
        last = chunk[-1]
        rest = None if last == 10 or last == 13 else lines.pop()
        self._after_cr = last == 13
        if self._partial and lines:
            lines[0] = b"".join([*self._partial, lines[0]])
            self._partial.clear()
        if rest:
            self._partial.append(rest)
        if self._is_opening:
            self._open(lines)
        return self.framing.take(lines)

    def finish(self) -> Event | None:
        lines = [b"".join(self._partial)]
        if self._is_opening:
            self._open(lines)
        self.ended_mid_line = bool(lines[0])
        return self.framing.finish(lines[0])

    def _open(self, lines: list[bytes]) -> None:
        """A first line that plainly belongs to one framing outweighs any label."""
        for index, line in enumerate(lines):
            lines[index] = line = line.removeprefix(BOM_UTF8)
            if line.strip():
                self._is_opening = False
                if line.startswith(_SSE_FIELDS):
                    self.framing = ServerSentEvents()
                elif line.lstrip().startswith((b"{", b"[", _RECORD_SEPARATOR)):
                    self.framing = JsonLines()
                return
