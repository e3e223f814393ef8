"""Steady, a mock server that validates each request against a document."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support.shared import ROOT

INSTALL = (
    "npm i -E --ignore-scripts --no-save --no-package-lock"
    " --prefix .venv/steady @stdy/cli@0.22.2"
)
PROGRAM = ROOT / ".venv/steady/node_modules/@stdy/cli/steady.js"

needs_steady = pytest.mark.skipif(
    not (shutil.which("node") and PROGRAM.exists()),
    reason=f"needs Node and Steady: {INSTALL}",
)


@contextmanager
def steady(document, log, *options):
    """The URL at which `document` is served."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host, port = map(str, address)
    command = ["node", PROGRAM, "--host", host, "-p", port, *options, document]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            while not _is_listening(address):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield f"http://{host}:{port}"
        finally:
            process.terminate()


def _is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def objections(headers):
    """What Steady found wrong with a request, from its reply's headers."""
    if "x-steady-error-count" not in headers:
        return ["no verdict"]
    return [
        " ".join(
            headers.get(f"x-steady-error-{number}-{part}", "")
            for part in ("code", "path")
        )
        for number in range(1, int(headers["x-steady-error-count"]) + 1)
    ]
