import csv
import random
from dataclasses import replace

import pytest

from sdkloom import drift
from tests.drift.documents import between, loaded, on_the_wire, side
from tests.drift.reordering import reordered
from tests.support.shared import SHARED, corpus, needs_shared

pytestmark = needs_shared

QUICK_BYTES = 60_000


def test_verdicts_agree_with_the_published_pairs():
    folder = SHARED / "diff-pairs"
    with open(folder / "expected.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    disagreeing = set()
    for row in rows:
        old, new = (
            loaded(next((folder / row["name"]).glob(f"{stem}.*")))
            for stem in ("base", "revision")
        )
        breaking = drift.fails(on_the_wire(between(old, new)), "risky")
        if breaking != (row["breaking"] == "yes"):
            disagreeing.add(row["name"])
    assert disagreeing == set()
    assert rows


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(
            path,
            id=path.name,
            marks=[pytest.mark.slow] if path.stat().st_size > QUICK_BYTES else [],
        )
        for path in corpus()
    ],
)
def test_a_document_is_the_same_as_itself_in_any_order(path):
    read = loaded(path)
    old = side(read)
    assert drift.compare(old, side(read, old.manifest)) == []
    shuffled = replace(read, data=reordered(read.data, random.Random(0)))
    assert drift.compare(old, side(shuffled, old.manifest)) == []
