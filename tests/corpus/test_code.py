"""The code generated for a real document loads and type-checks."""

import subprocess
import sys
from pathlib import Path

from tests.corpus.documents import every_document
from tests.support.shared import needs_shared

pytestmark = [needs_shared, every_document]


def test_every_module_imports_and_every_model_builds_from_cold(sdk):
    program = Path(__file__).with_name("import_cold.py").read_text()
    command = [sys.executable, "-W", "error", "-c", program, sdk.name]
    done = subprocess.run(command, cwd=sdk.folder / "src", capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def test_mypy_strict_passes(sdk):
    assert sdk.mypy() == []
