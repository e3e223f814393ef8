"""Pagination that a document declares for other generators, as our own settings."""

from typing import Any

from sdkloom.ir import FieldPath, Operation

_PREFIXES = ("$response", "$request", "$")


def declared_by_document(operation: Operation) -> dict[str, Any] | None:
    readers = {
        "x-fern-pagination": _fern,
        "x-speakeasy-pagination": _speakeasy,
        "x-ms-pageable": _pageable,
    }
    for name, read in readers.items():
        declared = operation.extensions.get(name)
        if isinstance(declared, dict) and (found := read(declared)):
            return {key: value for key, value in found.items() if value}
    return None


def _path(expression: Any) -> FieldPath:
    names = expression.split(".") if isinstance(expression, str) else []
    return tuple(each for each in names if each not in _PREFIXES)


def _fern(declared: dict[str, Any]) -> dict[str, Any] | None:
    """Its `offset` may count pages or items, so that is left to inference."""
    if "cursor" not in declared:
        return None
    return {
        "kind": "cursor",
        "parameter": ".".join(_path(declared["cursor"])),
        "next": _path(declared.get("next_cursor")),
        "items": _path(declared.get("results")),
    }


def _speakeasy(declared: dict[str, Any]) -> dict[str, Any] | None:
    inputs, outputs = declared.get("inputs"), declared.get("outputs")
    if not isinstance(inputs, list) or not isinstance(outputs, dict):
        return None
    items = _path(outputs.get("results"))
    if "nextUrl" in outputs:
        return {"kind": "link", "next": _path(outputs["nextUrl"]), "items": items}
    for each in inputs:
        if isinstance(each, dict) and each.get("type") in ("cursor", "offset"):
            return {
                "kind": each["type"],
                "parameter": str(each.get("name")),
                "next": _path(outputs.get("nextCursor")),
                "items": items,
            }
    return None


def _pageable(declared: dict[str, Any]) -> dict[str, Any] | None:
    link = declared.get("nextLinkName")
    if not isinstance(link, str) or "operationName" in declared:
        return None
    return {
        "kind": "link",
        "next": (link,),
        "items": (str(declared.get("itemName", "value")),),
    }
