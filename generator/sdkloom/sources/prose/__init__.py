"""A draft OpenAPI document from a page that has only words, tables and examples.

A page is reduced to blocks (`markdown`, `html`, `scraped`), divided among its
endpoints (`survey`), read into a draft of each (`reading`, `draft`) and written
out (`document`). Only rules are used, and what they cannot read is reported.
"""

import re

from sdkloom.diagnostics import Diagnostics
from sdkloom.sources.document import Document, Page
from sdkloom.sources.prose.access import base_url
from sdkloom.sources.prose.blocks import Block
from sdkloom.sources.prose.calls import METHOD
from sdkloom.sources.prose.document import write_document
from sdkloom.sources.prose.html import read_html
from sdkloom.sources.prose.markdown import read_markdown
from sdkloom.sources.prose.scraped import read_scraped
from sdkloom.sources.prose.survey import Survey

__all__ = ["infer"]

_MENTIONS_REQUEST = re.compile(rf"{METHOD}|curl", re.I)
_HTML = re.compile(r"\s*+<(?:[!?]|[a-z][a-z\d]*+[\s>]|HTML)")
_MARKDOWN = re.compile(r"^[ \t]*+(?:```|~~~|\|[ :]*+-|<ParamField)|^#{1,6} \S", re.M)


def infer(page: Page, diagnostics: Diagnostics) -> Document | None:
    """The operations that `page` describes, or None if it is no API reference."""
    if not _MENTIONS_REQUEST.search(page.text):
        return None
    blocks = _blocks(re.sub(r"\r\n?", "\n", page.text.removeprefix("\ufeff")))
    base = base_url(blocks)
    survey = Survey(blocks, base)
    return write_document(page, survey, base, diagnostics) if survey.drafts else None


def _blocks(text: str) -> list[Block]:
    is_markdown = _MARKDOWN.search(text)
    is_whole_page = re.search(r"<(?:!doctype|html|body)\b", text[:2000], re.I)
    if _HTML.match(text) and (is_whole_page or not is_markdown):
        return read_html(text)
    return read_markdown(text) if is_markdown else read_scraped(text)
