"""The code generated for a real document loads, is formatted and type-checks."""

import subprocess
import sys
from pathlib import Path

import black

from tests.corpus.documents import every_document
from tests.support.shared import needs_shared

pytestmark = [needs_shared, every_document]


def test_every_module_imports_and_every_model_builds_from_cold(sdk):
    program = Path(__file__).with_name("import_cold.py").read_text()
    command = [sys.executable, "-W", "error", "-c", program, sdk.name]
    done = subprocess.run(command, cwd=sdk.folder / "src", capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def is_formatted(path):
    text = path.read_text("utf-8")
    mode = black.Mode({black.TargetVersion.PY311}, is_pyi=path.suffix == ".pyi")
    return black.format_str(text, mode=mode) == text


def test_black_would_change_nothing(sdk):
    """The runtime is left out: it is a copy of files that the project formats."""
    paths = [*sdk.folder.rglob("*.py"), *sdk.folder.rglob("*.pyi")]
    rendered = [each for each in paths if "_runtime" not in each.parts]
    assert rendered
    assert [each for each in rendered if not is_formatted(each)] == []


def test_mypy_strict_passes(sdk):
    assert sdk.mypy() == []
