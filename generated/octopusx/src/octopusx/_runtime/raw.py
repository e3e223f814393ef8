"""A reply with its status and headers."""

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

import httpx2

from .calls import ask
from .effects import Flow
from .errors import request_id_of
from .operation import Operation
from .replies import result, stays_open
from .sending import Answer, Context
from .values import omit

_T = TypeVar("_T", covariant=True)


class _RawResponse(Generic[_T]):
    def __init__(self, context: Context, operation: Operation, answer: Answer) -> None:
        self._source = (context, operation, answer)
        self._value: Any = omit
        self.http_response: httpx2.Response = answer.response
        self.status_code: int = answer.response.status_code
        self.headers: httpx2.Headers = answer.response.headers
        self.request_id: str | None = request_id_of(self.headers)
        self.retries_taken: int = answer.retries
        if stays_open(operation, answer.draft.streams, answer.response):
            self.parse()  # The stream or download then sees to the connection.

    @classmethod
    def _fetch(
        cls, context: Context, operation: Operation, arguments: Mapping[str, Any]
    ) -> Flow[Self]:
        return cls(context, operation, (yield from ask(context, operation, arguments)))

    def parse(self) -> _T:
        """What the plain method returns."""
        if self._value is omit:
            self._value = result(*self._source)
        value: _T = self._value
        return value

    @property
    def content(self) -> bytes:
        """The body. For a stream or a download, use `parse()`."""
        return self.http_response.content

    @property
    def text(self) -> str:
        return self.http_response.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.status_code}>"


class RawResponse(_RawResponse[_T]):
    def close(self) -> None:
        self.http_response.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncRawResponse(_RawResponse[_T]):
    async def close(self) -> None:
        await self.http_response.aclose()

    aclose = close

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
