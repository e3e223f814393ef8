"""How the values of two scalars, enums or sets of constraints relate."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from sdkloom import ir
from sdkloom.drift.findings import Notes
from sdkloom.drift.rules import Relation
from sdkloom.drift.types.members import Member
from sdkloom.drift.values import canonical, show

Limits = Mapping[str, Any]

# Each format, with those that hold all of its values.
WIDER_FORMATS = {
    "int8": {"int16", "int32", "int64", "bigint"},
    "int16": {"int32", "int64", "bigint"},
    "int32": {"int64", "bigint"},
    "int64": {"bigint"},
    "uint32": {"uint64", "int64", "bigint"},
    "float": {"double"},
    "uri": {"uri-reference", "iri", "iri-reference"},
    "email": {"idn-email"},
    "hostname": {"idn-hostname"},
}
FAMILY_KEYWORDS = {
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
    | {"multipleOf"},
    "string": {"minLength", "maxLength", "pattern"},
    "array": {"minItems", "maxItems", "uniqueItems", "minContains", "maxContains"},
    "object": {"minProperties", "maxProperties"},
}
TYPED_KEYWORDS = set().union(*FAMILY_KEYWORDS.values())
EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
INCLUSIVE = {exclusive: plain for plain, exclusive in EXCLUSIVE.items()}
MATCH_ALL = {"", ".*", "^.*", ".*$", "^.*$"}


def relate(old_fits_new: bool, new_fits_old: bool) -> Relation:
    if old_fits_new:
        return Relation.SAME if new_fits_old else Relation.WIDER
    return Relation.NARROWER if new_fits_old else Relation.INCOMPARABLE


def fits(inner: Member, outer: Member, as_text: bool = False) -> bool:
    """Whether the kind and format of `outer` admit every scalar that `inner` does.
    Of two closed enums it says yes, and leaves their values to be told one by one."""
    node = outer.node
    if not isinstance(inner.node, ir.Scalar | ir.Enum):
        return False
    if isinstance(node, ir.Enum) and not node.open:
        closed = isinstance(inner.node, ir.Enum) and not inner.node.open
        return closed and inner.family == outer.family
    was, now = _format(inner), _format(outer)
    if inner.kind == outer.kind:
        listed = isinstance(inner.node, ir.Enum) and not inner.node.open
        return listed or now in ("", was) or now in WIDER_FORMATS.get(was, ())
    if outer.kind == "string":
        return as_text and not now and inner.kind != "binary"
    return (inner.kind, outer.kind) == ("integer", "number")


def _format(member: Member) -> str:
    """`password` only tells a form to hide the value."""
    stated = member.node.format if isinstance(member.node, ir.Scalar) else ""
    if member.rules.unmodelled.get("contentEncoding") == "base64":
        stated = stated or "byte"
    return "" if stated == "password" else stated


def compare_constraints(old: Member, new: Member, notes: Notes) -> None:
    if old.constraints == new.constraints:
        return
    before, after = _limits(old), _limits(new)
    whole = old.kind == new.kind == "integer"
    for keyword in sorted({INCLUSIVE.get(each, each) for each in (*before, *after)}):
        relation = _relate_keyword(keyword, before, after, whole)
        if relation is Relation.SAME:
            continue
        kind = f"constraint-{relation.value}"
        if keyword == "pattern" and relation is Relation.WIDER:
            kind = "pattern-removed"
        verb = "changed" if relation is Relation.UNKNOWN else relation.value
        shown = (", ".join(_stated(keyword, side)) or None for side in (before, after))
        notes.tell(kind, f"Constraint {keyword} {verb}", *shown)


def _limits(member: Member) -> Limits:
    """A union's keywords each bind their own family. One that is written on the wrong
    type, such as `maxLength` on an array, is still meant, and so it counts."""
    own = {*FAMILY_KEYWORDS.get(member.family, ()), *member.metas[-1].constraints}
    return {
        keyword: value
        for keyword, value in member.constraints.items()
        if keyword in own or keyword not in TYPED_KEYWORDS or member.family == "any"
        if value is not False and not (keyword == "pattern" and str(value) in MATCH_ALL)
    }


def _stated(keyword: str, limits: Limits) -> Iterator[str]:
    for name in (keyword, EXCLUSIVE.get(keyword, "")):
        if name in limits:
            yield f"{name}: {show(limits[name])}"


def _relate_keyword(keyword: str, old: Limits, new: Limits, whole: bool) -> Relation:
    names = (keyword, EXCLUSIVE.get(keyword, ""))
    stated = [side[name] for side in (old, new) for name in names if name in side]
    numeric = all(
        type(each) in (int, float) and abs(each) < math.inf for each in stated
    )
    if numeric and keyword.startswith(("min", "max")):
        was, now = _slack(keyword, old, whole), _slack(keyword, new, whole)
        return relate(was <= now, now <= was)
    if keyword not in old or keyword not in new:
        return relate(keyword not in new, keyword not in old)
    if canonical(old[keyword]) == canonical(new[keyword]):
        return Relation.SAME
    if numeric and keyword == "multipleOf" and all(stated):
        ratio = Fraction(str(old[keyword])) / Fraction(str(new[keyword]))
        return relate(ratio.denominator == 1, ratio.numerator == 1)
    return Relation.UNKNOWN


def _slack(keyword: str, limits: Limits, whole: bool) -> tuple[float, bool]:
    """A bound as (reach, inclusive), which is greater the more it allows."""
    sign = 1 if keyword.startswith("max") else -1
    bounds = [(math.inf, True)]
    if sign < 0 and keyword != "minimum" and keyword not in limits:
        bounds.append((-1 if keyword == "minContains" else 0, True))
    if keyword in limits:
        reach = sign * limits[keyword]
        bounds.append((math.floor(reach) if whole else reach, True))
    if (exclusive := EXCLUSIVE.get(keyword, "")) in limits:
        reach = sign * limits[exclusive]
        bounds.append((math.ceil(reach) - 1, True) if whole else (reach, False))
    return min(bounds)
