"""The only place where the sync and the async client differ.

Logic is written once, as a generator that says `result = yield effects.something()`.
A sync effect has already happened when it is yielded; an async one is awaited.
"""

import os
import threading
import time
from collections.abc import Awaitable, Callable, Generator
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import httpx2

from .abandoning import running_loop
from .pools import MAX_CONNECTIONS, Borrowed, Lanes, new_client

if TYPE_CHECKING:
    from .oauth import Token

_T = TypeVar("_T")
_Client = TypeVar("_Client", httpx2.Client, httpx2.AsyncClient)

Flow: TypeAlias = Generator[Any, Any, _T]
Choice: TypeAlias = Callable[[httpx2.Response], bool]


def run(flow: Flow[_T]) -> _T:
    result = None
    try:
        while True:
            result = flow.send(result)
    except StopIteration as stop:
        value: _T = stop.value
        return value


async def run_async(flow: Flow[_T]) -> _T:
    try:
        step = next(flow)
        while True:
            try:
                result = await step if isinstance(step, Awaitable) else step
            except BaseException as error:
                failure = error
            else:
                step = flow.send(result)
                continue
            step = flow.throw(failure)
    except StopIteration as stop:
        value: _T = stop.value
        return value


class _Effects(Generic[_Client]):
    """What a client shares with its copies. `theirs` is the caller's HTTP client."""

    def __init__(self, theirs: _Client | None, kind: type[_Client]) -> None:
        if theirs is not None and not isinstance(theirs, kind):
            found = f"{type(theirs).__module__}.{type(theirs).__name__}"
            raise TypeError(f"http_client must be httpx2.{kind.__name__}, not {found}.")
        self.theirs: _Client | None = theirs
        self.tokens: dict[object, Token] = {}
        self._closed = False

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("This client has been closed.")


class SyncEffects(_Effects[httpx2.Client]):
    def __init__(self, theirs: httpx2.Client | None) -> None:
        super().__init__(theirs, httpx2.Client)
        self._clients: dict[tuple[int, str], httpx2.Client] = {}
        self._lock = threading.Lock()

    def send(self, request: httpx2.Request, trusted: bool, keep_open: Choice) -> Any:
        self._check_open()
        client = self.theirs or self._client(request.url.scheme)
        auth = httpx2.USE_CLIENT_DEFAULT if trusted else None
        response = client.send(request, stream=True, auth=auth, follow_redirects=False)
        try:
            if not keep_open(response):
                response.read()
        except BaseException:
            response.close()
            raise
        return response

    def sleep(self, seconds: float) -> Any:
        time.sleep(seconds)

    def new_lock(self) -> Any:
        return threading.Lock()

    def open_stream(self, *arguments: Any) -> Any:
        from .streams import open_stream

        return open_stream(*arguments)

    def open_download(self, *arguments: Any) -> Any:
        from .download import Download

        return Download(*arguments)

    def close(self) -> Any:
        self._closed = True
        for client in list(self._clients.values()):
            client.close()

    def _client(self, scheme: str) -> httpx2.Client:
        """A forked process that used its parent's connections would read replies
        that are meant for another."""
        key = (os.getpid(), scheme)
        if key not in self._clients:
            with self._lock:
                if key not in self._clients:
                    self._clients[key] = new_client(
                        httpx2.Client, scheme == "https", MAX_CONNECTIONS, 100
                    )
        return self._clients[key]


class AsyncEffects(_Effects[httpx2.AsyncClient]):
    def __init__(self, theirs: httpx2.AsyncClient | None) -> None:
        super().__init__(theirs, httpx2.AsyncClient)
        self._lanes: dict[tuple[Any, str], Lanes] = {}
        if isinstance(theirs, Borrowed):
            theirs.borrowers.add(id(self))

    async def send(
        self, request: httpx2.Request, trusted: bool, keep_open: Choice
    ) -> Any:
        self._check_open()
        if self.theirs is None:
            response = await self._lanes_for(request.url.scheme).send(request)
        else:
            auth = httpx2.USE_CLIENT_DEFAULT if trusted else None
            response = await self.theirs.send(
                request, stream=True, auth=auth, follow_redirects=False
            )
        try:
            if not keep_open(response):
                await response.aread()
        except BaseException:
            await response.aclose()
            raise
        return response

    async def sleep(self, seconds: float) -> Any:
        import anyio

        await anyio.sleep(seconds)

    def new_lock(self) -> Any:
        import anyio

        return anyio.Lock()

    def open_stream(self, *arguments: Any) -> Any:
        from .streams import open_async_stream

        return open_async_stream(*arguments)

    def open_download(self, *arguments: Any) -> Any:
        from .download import AsyncDownload

        return AsyncDownload(*arguments)

    async def close(self) -> Any:
        self._closed = True
        for (loop, _), lanes in list(self._lanes.items()):
            if loop is running_loop():
                await lanes.aclose()
        self._lanes.clear()
        if isinstance(self.theirs, Borrowed):
            await self.theirs.give_back(id(self))

    def _lanes_for(self, scheme: str) -> Lanes:
        """A connection belongs to its event loop, and a client may outlive one."""
        key = (running_loop(), scheme)
        if key not in self._lanes:
            for old in list(self._lanes):
                if old[0] is not None and old[0].is_closed():
                    self._lanes.pop(old, None)
            self._lanes[key] = Lanes(scheme == "https")
        return self._lanes[key]


Effects: TypeAlias = SyncEffects | AsyncEffects
