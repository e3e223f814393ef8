"""The client's CPU time for everyday calls, beside `openai` and the floor."""

from contextlib import ExitStack
from functools import partial

from tests.benchmarks import peers, replies
from tests.benchmarks.measuring import PROGRAMS, in_turn, measure
from tests.benchmarks.racing import BARE, LIBRARIES, WITH_AIOHTTP, race
from tests.benchmarks.workspace import US

_CHUNKS = 2000
_CHAT = (
    "chat.completions.create(model='%s', messages=[dict(role='user', content='Hi')])"
)
_FIRST_CALLS = {
    "evolink": _CHAT % "gpt-5.1",
    "stripe": "customers.retrieve('cus_1')",
    "github": "repos.retrieve('octo', 'hello')",
}


def run(workspace, report):
    (workspace.served / "chat.json").write_text(replies.chat())
    (workspace.served / "chat.sse").write_text(replies.chunks(_CHUNKS))
    three = [US, "openai", BARE]

    def compare(subject, costs, lead):
        report.figures(subject, costs, "cpu")
        report.at_least("times as fast as openai", _lead(costs, US), lead)

    costs = race(workspace, "chat", "chat.json", three, repeats=1000)
    compare("small chat call", costs, 2)
    report.at_most("times the floor", costs[US].cpu / costs[BARE].cpu, 1.3)

    costs = race(workspace, "history", "chat.json", three, repeats=100)
    report.figures("200 messages, each a string", costs, "cpu")
    # Here the floor itself is less than 20 times as fast as `openai`.
    report.at_most("times the floor", costs[US].cpu / costs[BARE].cpu, 1.3)

    costs = race(workspace, "history_in_parts", "chat.json", three, repeats=50)
    compare("200 messages, each a list of parts", costs, 20)

    costs = race(workspace, "stream", "chat.sse", three, repeats=10, per=_CHUNKS)
    compare("stream, per chunk", costs, 2)

    costs = race(workspace, "concurrent", "chat.json", LIBRARIES, repeats=8, per=100)
    compare("100 concurrent async calls, per call", costs, 1.3)
    report.at_least("the same with aiohttp", _lead(costs, WITH_AIOHTTP), 3)

    compare("start, import and one call", _start_libraries(workspace, three), 2)

    costs = _start_sdks(workspace)
    report.figures("start, import and one call, by SDK", costs, "cpu")
    small = costs[f"{US}: evolink"].cpu
    for name in ("stripe", "github"):
        report.at_most(f"{name} over evolink", costs[f"{US}: {name}"].cpu / small, 1.5)


def _lead(costs, name):
    return costs["openai"].cpu / costs[name].cpu


def _start_libraries(workspace, names):
    with workspace.serving() as url:
        start = partial(
            _starter, workspace.sdk("openai"), f"{url}/chat.json", _CHAT % "gpt-5"
        )
        return in_turn({name: start(LIBRARIES[name]) for name in names})


def _start_sdks(workspace):
    with ExitStack() as stack:
        starters = {}
        for name, call in _FIRST_CALLS.items():
            url = stack.enter_context(workspace.mocking(name))
            starters[f"{US}: {name}"] = _starter(workspace.sdk(name), url, call, "sdk")
        return in_turn(starters)


def _starter(sdk, url, call, library):
    client = f"{library}.Client(base_url={url!r}, api_key='key')"
    code = f"import {library}; {client}.{call}"
    if library == "sdk":
        # The others load certificates for plain HTTP too, as all must for a real API.
        code += "; import httpx2; httpx2.create_ssl_context()"
    return partial(measure, [peers.PYTHON, "-c", code], PROGRAMS, PYTHONPATH=sdk)
