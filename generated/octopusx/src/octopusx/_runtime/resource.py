"""The bases of generated resources, whose methods hand their `locals()` to these."""

# A result's type is fixed by the annotation of the generated method that returns it.
# pyright: reportInvalidTypeVarUse=false

import warnings
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from .calls import call
from .effects import Flow, run, run_async
from .operation import Operation
from .raw import AsyncRawResponse, RawResponse
from .sending import Context

if TYPE_CHECKING:
    from .client import AnyClient
    from .paging import Pages

_T = TypeVar("_T")
_P = ParamSpec("_P")
_Arguments = Mapping[str, Any]


class _Resource:
    def __init__(self, client: "AnyClient") -> None:
        self._client = client

    def _enter(self, operation: Operation) -> Context:
        if operation.deprecated:
            # Above this frame: a base's method, the generated method, its caller.
            message = f"{operation.call} is deprecated by the provider."
            warnings.warn(message, DeprecationWarning, stacklevel=4)
        return self._client._context


class Resource(_Resource):
    def _call(self, operation: Operation, arguments: _Arguments) -> _T:  # type: ignore[type-var]
        return cast(_T, run(call(self._enter(operation), operation, arguments)))

    def _paginate(self, operation: Operation, arguments: _Arguments) -> Iterator[_T]:
        return iter(_pages(self._enter(operation), operation, arguments))

    def _wait(self, operation: Operation, arguments: _Arguments) -> _T:  # type: ignore[type-var]
        return cast(
            _T, run(_wait(self._client, self._enter(operation), operation, arguments))
        )

    def _parse(self, operation: Operation, arguments: _Arguments, parsed: type[Any]) -> _T:  # type: ignore[type-var]
        return cast(
            _T, run(_parse(self._enter(operation), operation, arguments, parsed))
        )


class AsyncResource(_Resource):
    def _call(
        self, operation: Operation, arguments: _Arguments
    ) -> Coroutine[Any, Any, _T]:
        return run_async(call(self._enter(operation), operation, arguments))

    def _paginate(
        self, operation: Operation, arguments: _Arguments
    ) -> AsyncIterator[_T]:
        return aiter(_pages(self._enter(operation), operation, arguments))

    def _wait(
        self, operation: Operation, arguments: _Arguments
    ) -> Coroutine[Any, Any, _T]:
        return run_async(
            _wait(self._client, self._enter(operation), operation, arguments)
        )

    def _parse(
        self, operation: Operation, arguments: _Arguments, parsed: type[Any]
    ) -> Coroutine[Any, Any, _T]:
        return run_async(_parse(self._enter(operation), operation, arguments, parsed))


class RawResource(_Resource):
    def _call(self, operation: Operation, arguments: _Arguments) -> RawResponse[Any]:
        return run(RawResponse._fetch(self._enter(operation), operation, arguments))


class AsyncRawResource(_Resource):
    async def _call(
        self, operation: Operation, arguments: _Arguments
    ) -> AsyncRawResponse[Any]:
        return await run_async(
            AsyncRawResponse._fetch(self._enter(operation), operation, arguments)
        )


def raw(
    method: Callable[Concatenate[Any, _P], _T],
) -> Callable[Concatenate[Any, _P], RawResponse[_T]]:
    """The same method, typed for a class whose `_call` gives a raw response."""
    return method  # type: ignore[return-value]


def async_raw(
    method: Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, AsyncRawResponse[_T]]]:
    return method  # type: ignore[return-value]


def _pages(context: Context, operation: Operation, arguments: _Arguments) -> "Pages":
    from .paging import Pages

    return Pages(context, operation, arguments)


def _wait(
    client: "AnyClient", context: Context, operation: Operation, arguments: _Arguments
) -> Flow[Any]:
    from .polling import submit_and_wait

    return submit_and_wait(
        context, client._copy({"max_retries": 0}), operation, arguments
    )


def _parse(
    context: Context, operation: Operation, arguments: _Arguments, parsed: type[Any]
) -> Flow[Any]:
    from .structured import attach, response_format

    wanted = arguments["response_format"]
    arguments = {**arguments, "response_format": response_format(wanted)}
    return attach((yield from call(context, operation, arguments)), wanted, parsed)
