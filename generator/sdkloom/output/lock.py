"""One run at a time in a folder, with no lock file left in it."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sdkloom.diagnostics import Failure, Location
from sdkloom.output.folder import absent_folders, remove_if_empty


@contextmanager
def locked(
    folder: Path, waiting: Callable[[Path], None], *, writing: bool = True
) -> Iterator[None]:
    """A writer gets the folder made, and taken away again if it stays empty."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise Failure(
            "output-blocked",
            "the SDK goes here, but this is not a folder",
            "Choose another place, or move this out of the way.",
            location=Location(str(folder)),
        )
    if not writing and not folder.exists():
        yield
        return
    absent = absent_folders(folder)
    with _lock(folder, waiting, writing):
        try:
            yield
        finally:
            remove_if_empty(absent)


if sys.platform == "win32":

    def _lock(
        folder: Path, waiting: Callable[[Path], None], writing: bool
    ) -> ExitStack:
        # Windows cannot lock a folder, so a temporary file stands for it.
        import hashlib
        import tempfile

        from filelock import FileLock, Timeout

        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve())))
        lock = FileLock(Path(tempfile.gettempdir(), f"sdkloom-{name.hexdigest()}.lock"))
        with ExitStack() as held:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                waiting(folder)
                held.enter_context(lock.acquire())
            folder.mkdir(parents=True, exist_ok=True)
            return held.pop_all()

else:
    import fcntl

    def _lock(
        folder: Path, waiting: Callable[[Path], None], writing: bool
    ) -> ExitStack:
        mode = fcntl.LOCK_EX if writing else fcntl.LOCK_SH
        while True:
            if writing:
                folder.mkdir(parents=True, exist_ok=True)
            # The run that we wait for takes the folder away if it fails.
            with ExitStack() as held, suppress(FileNotFoundError):
                handle = os.open(folder, os.O_RDONLY)
                held.callback(os.close, handle)
                try:
                    fcntl.flock(handle, mode | fcntl.LOCK_NB)
                except BlockingIOError:
                    waiting(folder)
                    fcntl.flock(handle, mode)
                if os.path.samestat(os.fstat(handle), folder.stat()):
                    return held.pop_all()
            if not writing and not folder.exists():
                return ExitStack()
