"""Typed iterators over a streamed reply.

A stream holds its connection in a started generator, so Python releases it even when
the stream is merely dropped.
"""

import socket
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from contextlib import aclosing, closing, suppress
from typing import Any, Generic, Self, TypeVar, cast

import httpx2

from .operation import Streaming
from .stream_reader import StreamReader

ItemT = TypeVar("ItemT")
ReplyT = TypeVar("ReplyT")

# Only a body read to its end leaves the connection fit for another call. This is how
# long, after the last event, that end is worth waiting for.
LINGER_SECONDS = 0.5


class _BaseStream:
    def __init__(self, response: httpx2.Response, reader: StreamReader) -> None:
        self.response = response
        self._reader = reader

    @property
    def event(self) -> str | None:
        """The name of the server-sent event that was yielded last, if it had one."""
        return self._reader.event


class Stream(_BaseStream, Generic[ItemT]):
    """The events of a reply, read once, as they come."""

    def __init__(self, response: httpx2.Response, reader: StreamReader) -> None:
        super().__init__(response, reader)
        self._items = _read(response, reader)
        next(self._items)

    def __iter__(self) -> Iterator[ItemT]:
        return self

    def __next__(self) -> ItemT:
        item: ItemT = next(self._items)
        return item

    def close(self) -> None:
        """Release the connection."""
        with suppress(ValueError):  # another thread is reading
            self._items.close()
        self.response.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class MessageStream(Stream[ItemT], Generic[ItemT, ReplyT]):
    """A stream whose events add up to one reply."""

    def collect(self) -> ReplyT:
        """Read what is left, and return the whole reply."""
        for _ in self._items:
            pass
        return cast(ReplyT, self._reader.whole())

    def text(self) -> Iterator[str]:
        """The pieces of the answer's text, without reasoning or tool calls."""
        return filter(None, map(self._reader.text_of, self._items))


class AsyncStream(_BaseStream, Generic[ItemT]):
    """The events of a reply, read once, as they come."""

    def __init__(self, response: httpx2.Response, reader: StreamReader) -> None:
        super().__init__(response, reader)
        self._items = _read_async(response, reader)
        with suppress(StopIteration):  # its first step awaits nothing
            self._items.asend(None).send(None)

    def __aiter__(self) -> AsyncIterator[ItemT]:
        return self

    async def __anext__(self) -> ItemT:
        item: ItemT = await anext(self._items)
        return item

    async def close(self) -> None:
        """Release the connection."""
        if not self._items.ag_running:  # type: ignore[attr-defined]
            await self._items.aclose()
        await self.response.aclose()

    aclose = close

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class AsyncMessageStream(AsyncStream[ItemT], Generic[ItemT, ReplyT]):
    """A stream whose events add up to one reply."""

    async def collect(self) -> ReplyT:
        """Read what is left, and return the whole reply."""
        async for _ in self._items:
            pass
        return cast(ReplyT, self._reader.whole())

    async def text(self) -> AsyncIterator[str]:
        """The pieces of the answer's text, without reasoning or tool calls."""
        async for item in self._items:
            if text := self._reader.text_of(item):
                yield text


def _read(response: httpx2.Response, reader: StreamReader) -> Generator[Any]:
    with closing(response), reader.translating_errors():
        yield None
        chunks = response.iter_bytes()
        for chunk in chunks:
            yield from reader.feed(chunk)
            if reader.is_done:
                return _drain(response, chunks)
        yield from reader.finish()


async def _read_async(
    response: httpx2.Response, reader: StreamReader
) -> AsyncGenerator[Any]:
    async with aclosing(response), aclosing(response.aiter_bytes()) as chunks:
        with reader.translating_errors():
            yield None
            async for chunk in chunks:
                for item in reader.feed(chunk):
                    yield item
                if reader.is_done:
                    await _drain_async(chunks)
                    return
            for item in reader.finish():
                yield item


def _drain(response: httpx2.Response, chunks: Iterator[bytes]) -> None:
    """A blocked read cannot be given a shorter timeout, so a timer hangs up."""
    network = response.extensions.get("network_stream")
    if network is None or response.http_version != "HTTP/1.1":
        return

    def hang_up() -> None:
        with suppress(OSError, AttributeError):
            network.get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(LINGER_SECONDS, hang_up)
    timer.start()
    try:
        for _ in chunks:
            pass
    finally:
        timer.cancel()


async def _drain_async(chunks: AsyncIterator[bytes]) -> None:
    import anyio

    with anyio.move_on_after(LINGER_SECONDS):
        async for _ in chunks:
            pass


def open_stream(
    response: httpx2.Response,
    streaming: Streaming,
    types_package: str,
    reply_type: str | None,
    strict: bool,
    redact: Callable[[str], str],
) -> Stream[Any]:
    reader = StreamReader(
        response, streaming, types_package, reply_type, strict, redact
    )
    cls: type[Stream[Any]] = MessageStream if streaming.dialect else Stream
    return cls(response, reader)


def open_async_stream(
    response: httpx2.Response,
    streaming: Streaming,
    types_package: str,
    reply_type: str | None,
    strict: bool,
    redact: Callable[[str], str],
) -> AsyncStream[Any]:
    reader = StreamReader(
        response, streaming, types_package, reply_type, strict, redact
    )
    cls: type[AsyncStream[Any]] = (
        AsyncMessageStream if streaming.dialect else AsyncStream
    )
    return cls(response, reader)
