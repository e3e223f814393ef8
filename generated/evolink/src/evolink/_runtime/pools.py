"""The HTTP clients that carry requests when the caller brings none."""

import os
import ssl
from collections.abc import AsyncIterator, Callable
from functools import cache
from http.cookiejar import CookieJar
from typing import Any, TypeVar

import httpx2

_Client = TypeVar("_Client", httpx2.Client, httpx2.AsyncClient)

MAX_CONNECTIONS = 1000
_LANES = 25
_CALLS_PER_LANE = 4


class _NoCookies(CookieJar):
    def extract_cookies(self, response: Any, request: Any) -> None:
        """A call carries the cookies that it was given, never an earlier reply's."""


def new_client(
    kind: Callable[..., _Client], secure: bool, connections: int, idle: int
) -> _Client:
    limits = httpx2.Limits(max_connections=connections, max_keepalive_connections=idle)
    return kind(verify=ssl_context(secure), limits=limits, cookies=_NoCookies())


def ssl_context(secure: bool) -> ssl.SSLContext:
    """Loading the trusted certificates is slow, so plain HTTP gets none."""
    if not secure:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return _trusting(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _trusting(*environment: str | None) -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class Lane:
    def __init__(self, secure: bool) -> None:
        connections = MAX_CONNECTIONS // _LANES
        self.client = new_client(
            httpx2.AsyncClient, secure, connections, _CALLS_PER_LANE
        )
        self.calls = 0


class Lanes:
    """Many small pools in place of one large one, which scans all its connections
    for every request."""

    def __init__(self, secure: bool) -> None:
        self._secure = secure
        self._lanes: list[Lane] = []

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        lane = self._choose()
        lane.calls += 1
        try:
            response = await lane.client.send(request, stream=True)
        except BaseException:
            lane.calls -= 1
            raise
        response.stream = _InLane(response.stream, lane)
        return response

    async def aclose(self) -> None:
        for lane in self._lanes:
            await lane.client.aclose()

    def _choose(self) -> Lane:
        for lane in self._lanes:
            if lane.calls < _CALLS_PER_LANE:
                return lane
        if len(self._lanes) < _LANES:
            self._lanes.append(Lane(self._secure))
        return min(self._lanes, key=lambda lane: lane.calls)


class _InLane(httpx2.AsyncByteStream):
    """A reply's body, which holds its place in a lane until it is closed."""

    def __init__(self, stream: Any, lane: Lane) -> None:
        self._stream = stream
        self._lane: Lane | None = lane

    def __aiter__(self) -> AsyncIterator[bytes]:
        chunks: AsyncIterator[bytes] = self._stream.__aiter__()
        return chunks

    @property
    def elapsed(self) -> Any:
        return self._stream.elapsed

    async def aclose(self) -> None:
        if self._lane:
            self._lane.calls -= 1
            self._lane = None
        await self._stream.aclose()


class Borrowed(httpx2.AsyncClient):
    """Drops its connections when the last client that uses it is closed, and opens
    new ones if it is used again."""

    def __init__(self, transport: httpx2.AsyncBaseTransport) -> None:
        super().__init__(transport=transport, cookies=_NoCookies())
        self._release = transport.aclose
        self.borrowers: set[int] = set()

    async def give_back(self, borrower: int) -> None:
        self.borrowers.discard(borrower)
        if not self.borrowers:
            await self._release()


def aiohttp_client() -> httpx2.AsyncClient:
    """An `http_client` for many concurrent calls. It needs the `aiohttp` extra."""
    try:
        from .aiohttp_transport import AiohttpTransport
    except ModuleNotFoundError as error:
        error.add_note("Install this SDK with its `aiohttp` extra.")
        raise
    return Borrowed(AiohttpTransport())
