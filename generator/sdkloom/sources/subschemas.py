"""Where the schemas are in an OpenAPI document."""

from collections.abc import Iterator
from typing import Any

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")

# The keywords of a schema that hold a schema or a list of them, and a map of them.
APPLICATORS = frozenset(
    {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems"}
    | {"contains", "additionalProperties", "propertyNames", "contentSchema"}
    | {"unevaluatedItems", "unevaluatedProperties"}
)
SCHEMA_MAPS = frozenset(
    {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)
# Outside schemas: the keys that hold one, and those that hold the API's own data.
SCHEMA_KEYS = frozenset({"schema", "itemSchema"})
DATA_KEYS = frozenset({"example", "value", "dataValue"})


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


def objects(data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each object that is not example data, and whether it is a schema.

    An object may be edited when it is yielded: its children are read afterwards.
    """
    stack: list[tuple[Any, bool]] = [(data, False)]
    while stack:
        value, is_schema = stack.pop()
        if isinstance(value, list):
            stack += [(each, is_schema) for each in value]
        elif isinstance(value, dict):
            yield value, is_schema
            for key, child in value.items():
                if key in (SCHEMA_MAPS if is_schema else ("schemas", "definitions")):
                    stack.append((list(mapping(child).values()), True))
                elif key in (APPLICATORS if is_schema else SCHEMA_KEYS):
                    stack.append((child, True))
                elif not is_schema and key not in DATA_KEYS and key[:2] != "x-":
                    stack.append((child, False))
