"""Third-party inputs, which live beside the checkout and may be absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="third-party inputs are not in ../shared"
)


def corpus():
    """The entry file of each real document."""
    manifest = SHARED / "corpus" / "MANIFEST.tsv"
    rows = manifest.read_text().splitlines()[1:] if manifest.exists() else []
    return [SHARED / "corpus" / row.split("\t")[0] for row in rows]
