"""Cuts a stream's bytes into events, wherever its chunks happen to end."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

# An event's name, and its data.
Event: TypeAlias = tuple[str, bytes]

# A number is found in bytes several times faster than one byte is.
_CR, _LF = b"\r\n"
_BOM = b"\xef\xbb\xbf"
# Any line but a comment, or a field that needs no data after it.
_BEGUN = re.compile(rb"^(?!:|id:|retry:)\S", re.MULTILINE)


class ServerSentEvents:
    def __init__(self) -> None:
        self._held: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[Event]:
        if self._after_cr or _CR in chunk:
            chunk = self._with_plain_line_ends(chunk)
        held = self._held
        line, _, after = chunk.partition(b"\n")
        if after == b"\n" and line[:6] == b"data: " and not held:
            return [("", line[6:])]  # Most chunks are one event of one line.
        if held:
            spans = chunk[:1] == b"\n" == held[-1][-1:]
            if not spans and b"\n\n" not in chunk:
                held += [chunk] if chunk else []
                return []
            chunk = b"".join([*held, chunk])
        blocks = chunk.split(b"\n\n")
        self._held = [rest] if (rest := blocks.pop()) else []
        events = []
        for block in blocks:
            if block.startswith(b"data: ") and _LF not in block:
                events.append(("", block[6:]))
            else:
                events += _event_in(block)
        return events

    def rest(self) -> list[Event]:
        """The last event, where no blank line followed it. It may be cut short."""
        block = b"".join(self._held).removeprefix(_BOM)
        if events := _event_in(block):
            return events
        return [("", block)] if _BEGUN.search(block) else []

    def _with_plain_line_ends(self, chunk: bytes) -> bytes:
        if not chunk:
            return chunk
        plain = chunk.removeprefix(b"\n") if self._after_cr else chunk
        self._after_cr = chunk.endswith(b"\r")
        return plain.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _event_in(block: bytes) -> list[Event]:
    name, data = b"", []
    for line in block.removeprefix(_BOM).split(b"\n"):
        field, _, value = line.partition(b":")
        if field == b"data":
            data.append(value.removeprefix(b" "))
        elif field == b"event":
            name = value.strip()
    if not data and block.lstrip().startswith((b"{", b"<")):
        data = [block]  # An error or an error page, sent with no field name before it.
    if not data and name != b"error":
        return []
    return [(name.decode(errors="replace"), b"\n".join(data))]


class JsonLines:
    """Also reads JSON text sequences, whose records begin with a separator and may
    span lines."""

    def __init__(self) -> None:
        self._held: list[bytes] = []
        self._record: list[bytes] = []

    def feed(self, chunk: bytes) -> list[Event]:
        self._held.append(chunk)
        if b"\n" not in chunk:
            return []
        *lines, rest = b"".join(self._held).split(b"\n")
        self._held = [rest]
        return _records(self._joined(lines))

    def rest(self) -> list[Event]:
        return _records([*self._joined([b"".join(self._held)]), self._take()])

    def _joined(self, lines: list[bytes]) -> Iterator[bytes]:
        for line in lines:
            if b"\x1e" in line:
                yield self._take()
            elif not self._record:
                yield line
                continue
            self._record.append(line)
            # An indented line is not the last, so a record is not parsed over and over.
            if not line[:1].isspace() and _is_json(b"".join(self._record)):
                yield self._take()

    def _take(self) -> bytes:
        record, self._record = self._record, []
        return b"\n".join(record)


def _is_json(record: bytes) -> bool:
    try:
        json.loads(record.partition(b"\x1e")[2])
    except ValueError:
        return False
    return True


def _records(lines: Iterable[bytes]) -> list[Event]:
    records = (line.removeprefix(_BOM).strip(b"\x1e \t\r") for line in lines)
    return [("", record) for record in records if record]
