"""The shipped providers' folders, and the pages that they come from."""

from tests.support.shared import ROOT, SHARED

SPECS = ROOT / "specs"
PAGES = {
    "evolink": SHARED / "pages/evolink/export/gpt-5-1-api.cn.md",
    "octopusx": SHARED / "pages/octopusx/chat-completions.zh.txt",
}


def page_text(name):
    return PAGES[name].read_text(encoding="utf-8")
