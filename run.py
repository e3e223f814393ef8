"""Runs sdkloom or its checks from a checkout, setting up .venv on first use.

python3 run.py generate     or any other sdkloom command
python3 run.py test         the tests; further arguments go to pytest
python3 run.py benchmark    sdkloom beside its peers
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
DEVELOPMENT = {
    "test": ["pytest", "--numprocesses=auto", "--dist=loadfile"],
    "benchmark": ["tests.benchmarks"],
}


def set_up(extras: str) -> None:
    """Install the project, again only when pyproject.toml or its place has changed."""
    stamp = VENV / f"installed{extras}"
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    install = ["pip", "install", "--quiet", "--editable", f".{extras}"]
    if failed := subprocess.call([PYTHON, "-m", *install], cwd=ROOT, stdout=sys.stderr):
        sys.exit(failed)
    stamp.write_text(wanted, "utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("sdkloom needs Python 3.11 or later.")
    module = DEVELOPMENT.get(arguments[0]) if arguments else None
    set_up("[dev]" if module else "")
    if module:
        return subprocess.call([PYTHON, "-m", *module, *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "sdkloom", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
