"""A string or a number within a schema's limits."""

import math
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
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
_MOST = 102


def scalars(node: ir.Scalar, name: str) -> Iterator[Any]:
    """Candidates, best first; a field's `name` is the best placeholder for its value."""
    limits = node.meta.constraints
    match node.kind:
        case "string":
            yield from _strings(node.format, name, limits)
        case "integer" | "number":
            yield from _numbers(limits, whole=node.kind == "integer")
        case "binary":
            yield b"file contents"
        case "boolean":
            yield from (True, False)
        case "null":
            yield None


def _strings(form: str, name: str, limits: Mapping[str, Any]) -> Iterator[str]:
    shortest = min(int(limits.get("minLength", 0)), _LONGEST)
    longest = int(limits.get("maxLength", _LONGEST))
    if name.lower().endswith(("url", "urls")):
        name = _FORMATS["url"]
    else:
        name = re.sub(r"[^\w-]", "", name, flags=re.ASCII) or "string"
    if form in _FORMATS:
        yield _FORMATS[form]
    if matched := matching(str(limits.get("pattern", "")), shortest):
        yield matched
    plain = name.ljust(shortest, "x")[:longest]
    yield plain
    stem = _FORMATS.get(form) or matched or plain
    for number in map(str, range(2, _MOST)):
        yield stem[: -len(number)] + number


def _numbers(limits: Mapping[str, Any], whole: bool) -> Iterator[float]:
    """Multiples of the step, outward from the one nearest 1, in exact arithmetic."""
    lows = _exact(limits, "minimum", "exclusiveMinimum")
    highs = _exact(limits, "maximum", "exclusiveMaximum")
    step = next(filter(None, _exact(limits, "multipleOf")), Fraction(1))
    if whole:
        step = Fraction(step.numerator)
    first = math.ceil(min([max([Fraction(1), *lows]), *highs]) / step)
    for away in range(_MOST):
        for value in dict.fromkeys([(first + away) * step, (first - away) * step]):
            yield int(value) if value.denominator == 1 else float(value)
    if lows and highs and not whole:
        yield float((max(lows) + min(highs)) / 2)


def _exact(limits: Mapping[str, Any], *keys: str) -> list[Fraction]:
    found = (limits[key] for key in keys if key in limits)
    return [Fraction(str(each)) for each in found if abs(each) < math.inf]
