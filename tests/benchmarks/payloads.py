"""Large and awkward requests and replies, beside `openai`."""

from tests.benchmarks import replies
from tests.benchmarks.racing import race
from tests.benchmarks.report import MB
from tests.benchmarks.scaling import MOST_GROWTH
from tests.benchmarks.workspace import US


def run(workspace, report):
    def compare(subject, scenario, file, text=None, repeats=1):
        if text is not None:
            (workspace.served / file).write_text(text)
        names = [US, "openai"]
        costs = race(workspace, scenario, file, names, repeats=repeats, rounds=3)
        report.figures(subject, costs, "cpu")
        return costs[US]

    def tenfold(subject, scenario, suffix, make, size, repeats):
        small, large = (
            compare(subject.format(n), scenario, f"{n}.{suffix}", make(n), repeats)
            for n in (size, size * 10)
        )
        report.at_most("growth in time", large.cpu / small.cpu, MOST_GROWTH)
        report.at_most("growth in memory", large.memory / small.memory, MOST_GROWTH)

    broken = replies.chat(created="yesterday", usage={"total_tokens": None})
    usual = compare("a reply that breaks its schema", "chat", "bad.json", broken, 500)
    compare("a 20 MB image in a request", "image", "chat.json", replies.chat(), 3)
    tenfold("{:,} union members", "unions", "json", replies.output_items, 1000, 5)
    tenfold("collecting {:,} chunks", "collect", "sse", replies.chunks, 10_000, 1)

    with (workspace.served / "large.bin").open("wb") as file:
        file.truncate(10**9)
    for scenario, *reply in (
        ("upload", "uploaded.json", replies.uploaded()),
        ("download", "large.bin"),
    ):
        more = compare(f"1 GB {scenario}", scenario, *reply).memory - usual.memory
        report.at_most("MB more than a small call", more / MB, 20)
