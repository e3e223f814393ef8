"""The bounds on what is read. Input past one of them is refused at once."""

from typing import Any

from sdkloom.diagnostics import Failure, Location

MEGABYTE = 1_000_000
MAX_BYTES = 100 * MEGABYTE
MAX_DEPTH = 200
MAX_ALIAS_BYTES = 10 * MEGABYTE
MAX_PAGES = 10_000


def too_large(address: str) -> Failure:
    return Failure(
        "too-large",
        f"{address} is larger than {MAX_BYTES // MEGABYTE} MB",
        "Check that this is the API's description, or split it into several files.",
        location=Location(address),
    )


def too_deep(location: Location) -> Failure:
    return Failure(
        "too-deep",
        f"the document is nested more than {MAX_DEPTH} levels deep",
        "Move the inner schemas to `components` and refer to them with `$ref`.",
        location=location,
    )


def depth(value: Any) -> int:
    """How many mappings and lists enclose the innermost value."""
    levels = 0
    level = [value] if isinstance(value, dict | list) else []
    while level:
        levels += 1
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
    return levels
