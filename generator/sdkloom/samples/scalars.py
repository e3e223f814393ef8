"""A string or a number within a schema's limits."""

import math
import re
from collections.abc import Mapping
from typing import Any

from sdkloom import ir
from sdkloom.samples.patterns import matching

_FORMATS = {
    "byte": "ZXhhbXBsZQ==",
    "date": "2030-01-31",
    "date-time": "2030-01-31T12:00:00Z",
    "decimal": "1.5",
    "duration": "PT1M",
    "email": "user@example.com",
    "hostname": "example.com",
    "int64": "1",
    "ip": "192.0.2.1",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "time": "12:00:00Z",
    "uri": "https://example.com",
    "uri-reference": "https://example.com",
    "url": "https://example.com",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
_LONGEST = 10_000


def scalar(node: ir.Scalar, name: str) -> Any:
    """`name` is that of the field, and makes the best placeholder for its value."""
    limits = node.meta.constraints
    match node.kind:
        case "string":
            return _string(node.format, name, limits)
        case "integer" | "number":
            return _number(limits, whole=node.kind == "integer")
        case "binary":
            return b"file contents"
    return True if node.kind == "boolean" else None


def _string(form: str, name: str, limits: Mapping[str, Any]) -> str:
    if form in _FORMATS:
        return _FORMATS[form]
    shortest = min(int(limits.get("minLength", 0)), _LONGEST)
    if "pattern" in limits and (text := matching(str(limits["pattern"]), shortest)):
        return text
    if name.lower().endswith(("url", "urls")):
        name = _FORMATS["url"]
    else:
        name = re.sub(r"[^\w-]", "", name, flags=re.ASCII) or "string"
    return name.ljust(shortest, "x")[: int(limits.get("maxLength", _LONGEST))]


def _number(limits: Mapping[str, Any], whole: bool) -> float:
    low = max(
        limits.get("minimum", -math.inf), limits.get("exclusiveMinimum", -math.inf)
    )
    high = min(
        limits.get("maximum", math.inf), limits.get("exclusiveMaximum", math.inf)
    )
    step = limits.get("multipleOf") or 1
    near = min(max(1, low), high)
    if not math.isfinite(near / step):
        return 1
    base = math.ceil(near / step)
    open_ends = (limits.get("exclusiveMinimum"), limits.get("exclusiveMaximum"))
    for value in (base * step, (base + 1) * step, (base - 1) * step, (base - 2) * step):
        if low <= value <= high and value not in open_ends:
            return int(value) if whole else value
    return int(near) if whole or not math.isfinite(low + high) else (low + high) / 2
