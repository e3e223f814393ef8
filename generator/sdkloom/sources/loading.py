"""From the sources that a user names to one document."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sdkloom.diagnostics import Diagnostics
from sdkloom.sources.document import Document
from sdkloom.sources.parsing import parse


def load(
    sources: Sequence[str],
    diagnostics: Diagnostics,
    *,
    base: Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    allow_ref: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Document:
    path = (base or Path()) / sources[0]
    return parse(path.read_text(encoding="utf-8"), str(path), 1, diagnostics)
