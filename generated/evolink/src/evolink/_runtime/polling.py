"""Submits a long task once, then asks after it until it ends."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import httpx2

from . import retries
from .calls import call
from .effects import Flow
from .errors import (
    APIError,
    APIStatusError,
    ResponseValidationError,
    TaskFailedError,
    TaskPollingError,
    TaskTimeoutError,
    server_message,
)
from .models import jsonable, wire_value
from .operation import Operation, Polling
from .sending import Context
from .settings import timeouts
from .values import omit

_LONGEST_INTERVAL = 10
_SHORTEST_TIMEOUT = 1
_MOST_FAILURES = 8
# Documents often leave these out, and no task goes on after them.
_ALWAYS_FAILED = ("failed", "cancelled", "canceled")


def submit_and_wait(
    context: Context, patient: Any, operation: Operation, arguments: Mapping[str, Any]
) -> Flow[Any]:
    """`patient` is a copy of the client that leaves retrying to us."""
    assert operation.polling
    wait = _Wait(context, patient, operation.polling, arguments)
    wait.task = yield from call(context, operation, arguments)
    wait.id = wire_value(wait.task, operation.polling.id)
    try:
        return (yield from wait.until_done(operation))
    except BaseException as error:
        if not isinstance(error, APIError):
            error.add_note(f"The task was submitted; its id is {wait.id!r}.")
        raise


class _Wait:
    def __init__(
        self,
        context: Context,
        client: Any,
        polling: Polling,
        arguments: Mapping[str, Any],
    ) -> None:
        self._context = context
        self._polling = polling
        self._arguments = arguments
        self._read: Callable[..., Any] = attrgetter(polling.call)(client)
        self._deadline = arguments.get("deadline", 1800)
        self._end = time.monotonic() + (
            math.inf if self._deadline is None else self._deadline
        )
        self._interval: float = arguments.get("poll_interval", 1)
        if not self._interval >= 0:
            raise ValueError("poll_interval cannot be negative.")
        self.task: Any = None
        self.id: Any = None

    def until_done(self, operation: Operation) -> Flow[Any]:
        ended = self._has_ended()
        if self.id is None or self.id == "":
            if not ended:
                message = f"The reply to {operation.call} holds no task id"
                said = server_message(jsonable(self.task))
                raise ResponseValidationError(
                    f"{message}: {said}" if said else message, body=self.task
                )
        elif not (ended and self._is_final(operation)):
            return (yield from self._poll(0 if ended else self._interval))
        yield from self._report()
        return self._outcome()

    def _poll(self, pause: float) -> Flow[Any]:
        failures, interval = 0, self._interval
        while True:
            yield self._context.effects.sleep(max(0, min(pause, self._left())))
            pause = interval = min(
                interval * 1.5, max(self._interval, _LONGEST_INTERVAL)
            )
            failure = None
            try:
                self.task = yield self._read(**self._poll_arguments())
            except APIError as error:
                failure = error
                failures += 1
                if failures >= _MOST_FAILURES or not _may_pass(error, failures):
                    message = f"Task {self.id} could not be read: {error}"
                    raise TaskPollingError(
                        self._resumable(message), task_id=self.id, task=self.task
                    ) from error
                if isinstance(error, APIStatusError):
                    pause = max(pause, retries.retry_after(error.headers) or 0)
            else:
                failures = 0
                yield from self._report()
                if self._has_ended():
                    return self._outcome()
            if self._left() <= 0:
                message = (
                    f"Task {self.id} is {self._status()!r} after {self._deadline} s."
                )
                raise TaskTimeoutError(
                    self._resumable(message), task_id=self.id, task=self.task
                ) from failure

    def _poll_arguments(self) -> dict[str, Any]:
        given = self._arguments
        arguments = {name: given[own] for name, own in self._polling.shared.items()}
        arguments[self._polling.argument] = self.id
        arguments["extra_headers"] = {
            name: value
            for name, value in (given.get("extra_headers") or {}).items()
            if not retries.is_idempotency_key(name)
        }
        timeout = given.get("timeout", omit)
        limits = timeouts(
            self._context.settings.timeout if timeout is omit else timeout
        )
        if (left := max(self._left(), _SHORTEST_TIMEOUT)) < math.inf:
            limits = {
                phase: min(limit or left, left) for phase, limit in limits.items()
            }
        return arguments | {"timeout": httpx2.Timeout(**limits)}

    def _is_final(self, operation: Operation) -> bool:
        """Whether a first reply that says "ended" is all there is to know. A mere
        receipt, of another type than the task, lacks the result."""
        if self._has_failed():
            return True
        task_type = self._read.__annotations__.get("return")
        return any(
            reply.type == task_type
            for each in operation.replies.values()
            for reply in each
        )

    def _report(self) -> Flow[None]:
        if on_progress := self._arguments.get("on_progress"):
            yield on_progress(self.task)

    def _outcome(self) -> Any:
        if not self._has_failed():
            return self.task
        error = wire_value(self.task, self._polling.error or ["error"])
        said = server_message(jsonable(error)) or error
        message = f"Task {self.id} ended as {self._status()!r}" + (
            f": {said}" if said else "."
        )
        raise TaskFailedError(message, task_id=self.id, task=self.task, error=error)

    def _resumable(self, message: str) -> str:
        polling = self._polling
        return (
            f"{message} Ask again with {polling.call}({polling.argument}={self.id!r})."
        )

    def _left(self) -> float:
        left: float = self._end - time.monotonic()
        return left

    def _status(self) -> Any:
        return wire_value(self.task, self._polling.status)

    def _has_ended(self) -> bool:
        return self._is_in(self._polling.succeeded) or self._has_failed()

    def _has_failed(self) -> bool:
        return self._is_in([*self._polling.failed, *_ALWAYS_FAILED])

    def _is_in(self, states: Sequence[str | int]) -> bool:
        return str(self._status()).lower() in [str(state).lower() for state in states]


def _may_pass(error: APIError, failures: int) -> bool:
    if not isinstance(error, APIStatusError):
        return True
    # A task that was only just submitted may not be visible yet.
    not_yet = error.status_code == 404 and failures < 3
    return not_yet or retries.is_transient(error.status_code, error.headers, True)
