"""An SDK's next version, and its changelog."""

import re
from codecs import BOM_UTF8

from sdkloom.output.folder import encode

CHANGELOG = "CHANGELOG.md"

_RELEASE = re.compile(rb"^#{1,2} +\[?v?\d|^## +(?!\W*unreleased)", re.M | re.I)
_TITLE = re.compile(rb"\A\s*#{1,2} ")
_UNDERLINED_TITLE = re.compile(rb"\A\s*.+\n=+\s*")


def next_version(version: str, bump: str) -> str:
    major, minor, patch = map(int, version.split("."))
    raised = {
        "major": f"{major + 1}.0.0",
        "minor": f"{major}.{minor + 1}.0",
        "patch": f"{major}.{minor}.{patch + 1}",
    }
    return raised.get(bump, version)


def with_entry(changelog: bytes, entry: str) -> bytes:
    """`entry` above the earlier releases, and every byte of the user's kept."""
    text = changelog.removeprefix(BOM_UTF8)
    bom = BOM_UTF8 if text != changelog else b""
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    text = text if text.strip() else b"# Changelog" + newline
    position = _entry_position(text)
    head, tail = text[:position], text[position:]
    while head and not head.endswith(newline * 2):
        head += newline
    block = encode(entry).replace(b"\n", newline)
    return bom + head + block + (newline + tail if tail else b"")


def _entry_position(text: bytes) -> int:
    if release := _RELEASE.search(text):
        return release.start()
    if title := _UNDERLINED_TITLE.match(text):
        return title.end()
    return len(text) if _TITLE.match(text) else 0
