"""Every other command, on small and large inputs."""

import re
import sys
import time
from functools import partial

from tests.benchmarks import peers, synthetic
from tests.benchmarks.measuring import PROGRAMS, Cost, in_turn, measure
from tests.benchmarks.workspace import DOCUMENTS, US
from tests.support.shared import SHARED

_ROUNDS = 3
_DIFF_SECONDS = {"openai": 2, "github": 3}
_USER = """\
from {0} import Client

reply = Client().chat.completions.create(
    model="gpt-5", messages=[{{"role": "user", "content": "Hi"}}]
)
text: str | None = reply.choices[0].message.content
"""


def run(workspace, report):
    def timed(subject, contender):
        costs = in_turn({US: contender}, _ROUNDS)
        report.figures(subject, costs)
        return costs[US].wall

    for name in ("evolink", "openai", "github"):
        for every in (10, 500) if name in _DIFF_SECONDS else (10,):
            changed = _next_version(workspace, DOCUMENTS[name], every)
            diff = partial(
                workspace.sdkloom, "diff", DOCUMENTS[name], changed, expect=1
            )
            seconds = timed(f"diff {name}, one string in {every} changed", diff)
            if name in _DIFF_SECONDS:
                report.at_most("seconds", seconds, _DIFF_SECONDS[name])

    pages = partial(workspace.generate, SHARED / "pages/evolink/source/en")
    report.at_most("seconds", timed("generate from EvoLink's English pages", pages), 5)

    for name, code in (("evolink", 0), ("openai", 1), ("github", 0)):
        validate = partial(workspace.sdkloom, "validate", DOCUMENTS[name], expect=code)
        timed(f"validate {name}", validate)
        project = partial(workspace.sdkloom, folder=workspace.empty_folder())
        project("add", "acme", DOCUMENTS[name])
        timed(f"check {name}", partial(project, "check"))
        timed(f"mock {name}, until it listens", partial(_start_mock, workspace, name))

    _site(workspace, timed)
    _mock_calls(workspace, report)
    _mypy(workspace, report)


def _next_version(workspace, document, every):
    """One `type: string` in `every` becomes an integer."""
    parts = re.split(
        r'(?<=type: )string$|(?<="type": ")string', document.read_text(), flags=re.M
    )
    text = parts[0] + "".join(
        ("integer" if n % every == every - 1 else "string") + part
        for n, part in enumerate(parts[1:])
    )
    changed = workspace.empty_folder() / document.name
    changed.write_text(text)
    return changed


def _site(workspace, timed):
    for revision in (0, 1):
        synthetic.write_site(workspace.served / f"site{revision}", 200, revision)
    with workspace.serving() as url:
        add = partial(workspace.sdkloom, "add", "acme", f"{url}/site0/llms.txt")

        def after_add(*arguments):
            folder = workspace.empty_folder()
            add(folder=folder)
            return workspace.sdkloom(*arguments, folder=folder)

        timed("add a site of 200 pages", add)
        timed("check --upstream on it", partial(after_add, "check", "--upstream"))
        update = partial(after_add, "update", "--from", f"{url}/site1/llms.txt")
        timed("update, with every page changed", update)


def _start_mock(workspace, name):
    start = time.perf_counter()
    with workspace.mocking(name):
        return Cost(wall=time.perf_counter() - start)


def _mock_calls(workspace, report):
    with workspace.mocking("openai") as url:
        command = [peers.PYTHON, PROGRAMS / "caller.py", "chat", "bare", url, 1000]
        costs = in_turn({US: partial(measure, command, workspace.root)}, _ROUNDS)
    report.figures("mock openai, a client that makes 1,000 chat calls", costs)


def _mypy(workspace, report):
    """Both are read as installed packages, whose own errors mypy does not report."""
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable"]
    command = [*mypy, peers.PYTHON, "user.py"]
    checks = {}
    for name, library in ((US, "sdk"), ("openai", "openai")):
        folder = workspace.empty_folder()
        (folder / "user.py").write_text(_USER.format(library))
        checks[name] = partial(
            measure, command, folder, PYTHONPATH=workspace.sdk("openai")
        )
    report.figures("mypy on a chat call, first run", in_turn(checks, 1))
    report.figures("mypy on a chat call, with its cache", in_turn(checks, _ROUNDS))
