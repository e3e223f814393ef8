"""Two versions of an API, the changes between them, and reports of those.

`comparison` is the way in. `calls/` compares each operation, and yields findings and
pairs of types; `walk` takes every pair through `types/` once, and traces each finding
back to its operations. `rules` gives the severity, and `reports/` the words.
"""

from sdkloom.drift.change import SEVERITIES, Change, Side, bump, fails
from sdkloom.drift.comparison import compare
from sdkloom.drift.reports.formats import Format, report
from sdkloom.drift.reports.markdown import changelog_entry
from sdkloom.drift.reports.section import Section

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
