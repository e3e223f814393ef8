"""Typed iterators over a streamed reply, which release its connection."""

import socket
import threading
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, Generic, Self, TypeVar

import httpx2

from .abandoning import aclose_when_dropped, close_when_dropped
from .errors import APITimeoutError
from .events import Reader
from .operation import Streaming

_Item = TypeVar("_Item", covariant=True)
_Whole = TypeVar("_Whole", covariant=True)

# How long to wait, after the last event, for the end that frees the connection.
_LINGER = 0.25


class _Stream:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._in_block = False
        self.response: httpx2.Response = reader.response

    @property
    def event(self) -> str:
        """The name of the event that the latest item came in, if it had one."""
        return self._reader.event

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.response.status_code}>"

    def _require_whole(self) -> None:
        """A stream that has ended early never passes for a complete one."""
        if not self._reader.finished:
            raise self._reader.failure or self._reader.error(
                "The stream was closed before its end. To leave a loop and read on "
                "later, do both inside a `with` block."
            )

    def _text_of(self, item: object) -> str:
        assert self._reader.dialect
        return self._reader.dialect.text(item)


class Stream(_Stream, Generic[_Item]):
    """Leaving a loop closes the stream, unless a `with` block will."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._items = _read(reader)
        close_when_dropped(self, self.response)

    def __next__(self) -> _Item:
        try:
            item: _Item = next(self._items)
        except StopIteration:
            self._require_whole()
            raise
        return item

    def __iter__(self) -> Iterator[_Item]:
        try:
            for item in self._items:  # noqa: UP028 (`yield from` would close them)
                yield item
        finally:
            if not self._in_block:
                self.close()
        self._require_whole()

    def close(self) -> None:
        try:
            self._items.close()
        except ValueError:  # Another thread is reading, and has to be woken.
            _hang_up(self.response)
        self.response.close()

    def __enter__(self) -> Self:
        self._in_block = True
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncStream(_Stream, Generic[_Item]):
    """Leaving a loop closes the stream, unless an `async with` block will."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._items = _read_async(reader)
        self._latest_loop: weakref.ref[Any] | None = None
        aclose_when_dropped(self, self.response)

    async def __anext__(self) -> _Item:
        try:
            item: _Item = await anext(self._items)
        except StopAsyncIteration:
            self._require_whole()
            raise
        return item

    def __aiter__(self) -> AsyncIterator[_Item]:
        return self._loop(text=False)

    def _loop(self, text: bool) -> AsyncIterator[Any]:
        # The event loop cleans up after a `break` only later, which is not waited for.
        was_left = self._latest_loop is not None and self._latest_loop() is None
        loop = self._each(text, was_left and not self._in_block)
        self._latest_loop = weakref.ref(loop)
        return loop

    async def _each(self, text: bool, was_left: bool) -> AsyncIterator[Any]:
        try:
            if not was_left:
                async for item in self._items:
                    if not text:
                        yield item
                    elif piece := self._text_of(item):
                        yield piece
        finally:
            if not self._in_block:
                await self.close()
        self._require_whole()

    async def close(self) -> None:
        with suppress(RuntimeError):  # Another task is reading.
            await self._items.aclose()
        await self.response.aclose()

    aclose = close

    async def __aenter__(self) -> Self:
        self._in_block = True
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class MessageStream(Stream[_Item], Generic[_Item, _Whole]):
    def text(self) -> Iterator[str]:
        """Only the answer's text, piece by piece."""
        return filter(None, map(self._text_of, self))

    def collect(self) -> _Whole:
        """The ordinary reply, after reading whatever is left."""
        for _ in self:
            pass
        whole: _Whole = self._reader.collected()
        return whole


class AsyncMessageStream(AsyncStream[_Item], Generic[_Item, _Whole]):
    def text(self) -> AsyncIterator[str]:
        """Only the answer's text, piece by piece."""
        return self._loop(text=True)

    async def collect(self) -> _Whole:
        """The ordinary reply, after reading whatever is left."""
        async for _ in self:
            pass
        whole: _Whole = self._reader.collected()
        return whole


def open_stream(response: httpx2.Response, streaming: Streaming, *more: Any) -> Any:
    kind = MessageStream if streaming.dialect else Stream
    return kind(Reader(response, streaming, *more))


def open_async_stream(
    response: httpx2.Response, streaming: Streaming, *more: Any
) -> Any:
    kind = AsyncMessageStream if streaming.dialect else AsyncStream
    return kind(Reader(response, streaming, *more))


def _read(reader: Reader) -> Generator[Any, None, None]:
    response = reader.response
    chunks = response.iter_raw() if _is_plain(response) else response.iter_bytes()
    try:
        with _failures(reader):
            for chunk in chunks:
                yield from reader.feed(chunk)
                if reader.finished:
                    _drain(response, chunks)
                    return
            yield from reader.end()
    finally:
        response.close()


async def _read_async(reader: Reader) -> AsyncGenerator[Any, None]:
    import anyio

    try:
        with _failures(reader):
            async with aclosing(reader.response.aiter_bytes()) as chunks:
                async for chunk in chunks:
                    for item in reader.feed(chunk):
                        yield item
                    if reader.finished:
                        with anyio.move_on_after(_LINGER):
                            async for _ in chunks:
                                pass
                        return
            for item in reader.end():
                yield item
    finally:
        await reader.response.aclose()


def _is_plain(response: httpx2.Response) -> bool:
    """Whether each chunk can be spared its way through a decoder."""
    return not (response.is_stream_consumed or "content-encoding" in response.headers)


@contextmanager
def _failures(reader: Reader) -> Iterator[None]:
    """Gives a broken connection its own error, and remembers any for `collect`."""
    try:
        yield
    except httpx2.RequestError as error:
        if reader.finished:
            return
        if isinstance(error, httpx2.TimeoutException):
            reader.failure = APITimeoutError("The stream fell silent for too long.")
        else:
            reason = str(error) or type(error).__name__
            reader.failure = reader.error(f"The stream was cut short: {reason}")
        raise reader.failure from None
    except Exception as error:
        reader.failure = error
        raise


def _drain(response: httpx2.Response, chunks: Iterator[bytes]) -> None:
    """Reads to the end, so that the connection is kept, but never waits long for it."""
    if _own_socket(response) is None:
        return
    timer = threading.Timer(_LINGER, _hang_up, [response])
    timer.start()
    try:
        for _ in chunks:
            pass
    finally:
        timer.cancel()


def _hang_up(response: httpx2.Response) -> None:
    with suppress(OSError):
        if connection := _own_socket(response):
            connection.shutdown(socket.SHUT_RDWR)


def _own_socket(response: httpx2.Response) -> Any:
    """None where other replies may be using it."""
    network = response.extensions.get("network_stream")
    if network is None or response.is_closed or response.http_version != "HTTP/1.1":
        return None
    return network.get_extra_info("socket")
