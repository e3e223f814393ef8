"""HTML as blocks."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from sdkloom.sources.prose.blocks import (
    Block,
    Code,
    Heading,
    Row,
    Table,
    Text,
    paragraph,
)

_HIDDEN = {"script", "style", "nav", "button", "footer", "svg", "title", "select"}
_MARKS = {"code": "`", "tt": "`", "strong": "**", "b": "**"}
_NESTING = {"ul", "ol", "details"}
_BREAKING = {"p", "div", "li", "dl", "dt", "dd", "br", "td", "summary", "blockquote"}
_BREAKING |= {"section", "article", "main", "header", *_NESTING}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


def read_html(text: str, first_line: int = 1) -> list[Block]:
    reader = _Reader(first_line - 1)
    # Unknown marked sections make the standard parser raise.
    reader.feed(text.replace("<![", "&lt;!["))
    reader.close()
    reader.flush()
    return reader.blocks


@dataclass
class _OpenRow:
    line: int
    depth: int
    cells: list[list[str]] = field(default_factory=list)

    def close(self) -> Row:
        cells = tuple(_tidy("".join(cell)) for cell in self.cells)
        return Row(self.line, cells, self.depth)


def _tidy(text: str) -> str:
    text = re.sub(r"[ \t]++", " ", re.sub("[¶\u200b\uf0c1]", "", text))
    return text.replace("``", "").strip(" \n#")


class _Reader(HTMLParser):
    def __init__(self, lines_before: int) -> None:
        super().__init__()
        self.lines_before = lines_before
        self.blocks: list[Block] = []
        self.words: list[str] = []
        self.rows: list[_OpenRow] = []
        self.start = self.depth = self.tables = self.hidden = self.level = 0
        self.sections = 0  # Those opened since the last heading nest as lists do.
        self.in_code = False

    @property
    def line(self) -> int:
        return self.getpos()[0] + self.lines_before

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr" and self.tables:
            self.rows.append(_OpenRow(self.line, self.tables - 1))
        elif tag in ("td", "th") and self.rows:
            self.rows[-1].cells.append([])
        else:
            self.boundary(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self.boundary(tag, -1)

    def boundary(self, tag: str, step: int) -> None:
        if tag in _HIDDEN:
            self.hidden = max(self.hidden + step, 0)
        elif self.hidden:
            return
        elif tag in _HEADINGS and self.tables:
            # A table with a heading in it only lays the page out.
            self.tables, self.rows = 0, []
            self.boundary(tag, step)
        elif tag == "table":
            self.table(step)
        elif self.tables:
            self.write("\n" if tag in _BREAKING else _MARKS.get(tag, ""))
        elif tag == "pre":
            self.flush()
            self.in_code = step > 0
        elif self.in_code:
            self.write("\n" if (tag, step) in (("br", 1), ("div", -1)) else "")
        elif tag in _HEADINGS:
            self.flush()
            self.level = _HEADINGS[tag] if step > 0 else 0
            self.sections = 0
        elif tag in _BREAKING and not self.level:
            self.flush()
            self.depth = max(self.depth + step * (tag in _NESTING), 0)
            self.sections = max(self.sections + step * (tag == "section"), 0)
        else:
            self.write(_MARKS.get(tag, ""))

    def table(self, step: int) -> None:
        self.flush()
        self.tables = max(self.tables + step, 0)
        if self.rows and not self.tables:
            header, *rows = (row.close() for row in self.rows)
            body = tuple(row for row in rows if row.cells != header.cells)
            self.blocks.append(Table(header.line, header.cells, body))
            self.rows = []

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.write(data if self.in_code else re.sub(r"[ \t\n]++", " ", data))

    def write(self, text: str) -> None:
        if self.tables:
            if self.rows and self.rows[-1].cells:
                self.rows[-1].cells[-1].append(text)
        elif self.words or text.strip():
            self.start = self.start if self.words else self.line
            self.words.append(text)

    def flush(self) -> None:
        source, self.words = "".join(self.words), []
        text = _tidy(source)
        if not text:
            return
        if self.in_code:
            self.blocks.append(Code(self.start, source))
        elif self.level:
            self.blocks.append(Heading(self.start, text, self.level))
        elif depth := self.depth + self.sections:
            self.blocks.append(Text(self.start, text, depth))
        else:
            self.blocks.append(paragraph(self.start, text))
