"""Doing work so that whatever goes wrong becomes a message and an exit code."""

import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from sdkloom.cli import terminal
from sdkloom.diagnostics import Failure, Location
from sdkloom.workflows.run import Run

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt(Generic[T]):
    """Either `value` or `failure`."""

    value: T | None = None
    failure: Failure | None = None

    @property
    def exit_code(self) -> int:
        return self.failure.exit_code if self.failure else 0


def attempt(
    work: Callable[[Run], T],
    *,
    force: bool = False,
    strict: bool = False,
    everything: bool = False,
) -> Attempt[T]:
    """Do `work`, then print its diagnostics: `everything`, or a few of each kind."""
    run = Run(force, strict, terminal.progress_bar, terminal.show_waiting)
    try:
        result = Attempt(work(run))
    except BrokenPipeError:
        raise
    except Exception as error:
        result = Attempt(failure=_as_failure(error))
    terminal.show_remarks(run.remarks, everything=everything)
    if result.failure:
        terminal.show(result.failure.diagnostic)
    return result


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        return Failure(
            "file-system",
            error.strerror or str(error),
            "Check the path, its permissions and the free space, then try again.",
            location=Location(str(error.filename)) if error.filename else None,
        )
    if os.environ.get("SDKLOOM_TRACEBACK"):
        raise error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Failure(
        "internal-error",
        f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})",
        "This is a bug in sdkloom. Set SDKLOOM_TRACEBACK=1 for details to report.",
    )
