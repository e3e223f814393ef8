"""Reading a document that may hold anything in any place."""

from collections.abc import Iterator
from typing import Any

from sdkloom.sources.grammar import METHODS


def mapping(value: Any) -> dict[str, Any]:
    """`value` where it is a mapping, as it should be; otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def operations(data: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The path (or webhook), method and object of each operation."""
    for section in ("paths", "webhooks"):
        for path, item in mapping(data.get(section)).items():
            for method, operation in mapping(item).items():
                if method in METHODS and isinstance(operation, dict):
                    yield path, method, operation
