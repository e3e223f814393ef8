"""Two versions of an API, the changes between them, and reports of those."""

from sdkloom.drift.change import SEVERITIES, Change, Side, bump, fails
from sdkloom.drift.comparison import compare
from sdkloom.drift.markdown import changelog_entry
from sdkloom.drift.reports import Format, report
from sdkloom.drift.section import Section

__all__ = [
    "SEVERITIES",
    "Change",
    "Format",
    "Section",
    "Side",
    "bump",
    "changelog_entry",
    "compare",
    "fails",
    "report",
]
