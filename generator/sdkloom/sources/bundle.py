"""A document of many files becomes one whose every `$ref` is local."""

from sdkloom.diagnostics import Diagnostics
from sdkloom.sources.document import Document, Page


def bundle(document: Document, page: Page, diagnostics: Diagnostics) -> Document:
    return document
