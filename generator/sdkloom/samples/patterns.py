"""A short string that a regular expression matches."""

import re
import warnings
from functools import cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_CANDIDATES = "a1A_-. /:@+"
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_LONGEST = 10_000


@cache
def matching(pattern: str, shortest: int) -> str:
    """Empty where the pattern is beyond Python's dialect. Lookarounds are ignored."""
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    except (re.error, OverflowError, RecursionError):
        return ""
    text = _write(parsed, 1)
    missing = shortest - len(text)
    return _write(parsed, 1 + missing) if missing > 0 else text


def _write(items: Any, repeats: int) -> str:
    text = ""
    for operator, operand in items:
        match operator.name:
            case "LITERAL":
                text += chr(operand)
            case "ANY":
                text += "a"
            case "NOT_LITERAL":
                text += "b" if operand == ord("a") else "a"
            case "IN":
                text += _one_of(operand)
            case "BRANCH":
                text += next(filter(None, (_write(e, repeats) for e in operand[1])), "")
            case "SUBPATTERN":
                text += _write(operand[-1], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, inner = operand
                once = _write(inner, 1)
                wanted = 0 if most == 1 and text else min(repeats, most)
                times = max(least, wanted)
                text += once * min(times, _LONGEST // (len(once) or 1))
    return text[:_LONGEST]


def _one_of(members: Any) -> str:
    negated = members[0][0].name == "NEGATE"
    starts = "".join(
        chr(operand if operator.name == "LITERAL" else operand[0])
        for operator, operand in members
        if operator.name in ("LITERAL", "RANGE")
    )
    fitting = (c for c in _CANDIDATES + starts if _holds(members, c) != negated)
    return next(fitting, "a")


def _holds(members: Any, character: str) -> bool:
    for operator, operand in members:
        if operator.name == "CATEGORY":
            kind = operand.name.rpartition("_")[2]
            found = re.match(_CATEGORIES.get(kind, "."), character) is not None
            if found != ("NOT" in operand.name):
                return True
        elif operator.name != "NEGATE":
            low, high = operand if operator.name == "RANGE" else (operand, operand)
            if low <= ord(character) <= high:
                return True
    return False
