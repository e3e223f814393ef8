"""Many pages' OpenAPI as one document."""

from collections.abc import Sequence

from sdkloom.diagnostics import Diagnostics
from sdkloom.sources.document import Document, Page


def merge(parts: Sequence[tuple[Page, Document]], diagnostics: Diagnostics) -> Document:
    (_, only), *others = parts
    if others:
        raise NotImplementedError
    return only
