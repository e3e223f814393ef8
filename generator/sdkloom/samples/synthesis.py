"""A value for a type: the document's own example where it fits, else a plain one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sdkloom import ir
from sdkloom.samples.checking import Checker
from sdkloom.samples.scalars import scalar

_DEEPEST = 40
_MOST_ITEMS = 100
_MOST_STEPS = 20_000


class _NoValue(Exception):
    """This way leads into a cycle, or to a type that has no values."""


@dataclass
class Sampler:
    """Optional fields are filled in down to `full_depth` objects; by default none."""

    api: ir.Api
    direction: ir.Direction
    full_depth: int = 0
    _open: set[ir.Type] = field(default_factory=set)
    _steps: int = 0

    def __post_init__(self) -> None:
        self.checker = Checker(self.api, self.direction, exact=True)

    def sample(
        self, node: ir.Type, name: str = "", examples: Iterable[Any] = ()
    ) -> Any:
        """None where the type has no finite value."""
        for example in examples:
            if self._suits(node, example):
                return example
        self._steps = 0
        try:
            return self._value(node, name, 0)
        except _NoValue:
            return None

    def _suits(self, node: ir.Type, example: Any) -> bool:
        said = example is not ir.UNSET and example not in (None, "")
        return said and self.checker.fits(node, example)

    def _value(self, node: ir.Type, name: str, depth: int) -> Any:
        target = self.api.resolve(node)
        if isinstance(target, ir.Scalar) and target.kind == "binary":
            return scalar(target, name)
        for meta in (node.meta,) if node is target else (node.meta, target.meta):
            for example in (*meta.examples, meta.default):
                if self._suits(target, example):
                    return example
        if isinstance(target, ir.Scalar):
            return scalar(target, name)
        if isinstance(target, ir.Enum):
            return next((each for each in target.values if each != ""), "")
        if isinstance(target, ir.AnyValue):
            return name or "value"
        self._steps += 1
        too_far = len(self._open) > _DEEPEST or self._steps > _MOST_STEPS
        if isinstance(target, ir.Never) or target in self._open or too_far:
            raise _NoValue
        self._open.add(target)
        try:
            if isinstance(target, ir.Object):
                return self._object(target, depth)
            if isinstance(target, ir.Array):
                return self._array(target, name, depth)
            assert isinstance(target, ir.Union)
            return self._union(target, name, depth)
        finally:
            self._open.discard(target)

    def _object(self, node: ir.Object, depth: int) -> dict[str, Any]:
        fields = node.travelling(self.direction)
        needed = {each.name for each in fields if each.required} | _one_group(node)
        least = node.meta.constraints.get("minProperties", 0)
        value: dict[str, Any] = {}
        for each in fields:
            short = len(needed | value.keys()) < least
            wanted = depth < self.full_depth and not each.type.meta.deprecated
            if each.name in needed or short or wanted:
                try:
                    value[each.name] = self._value(each.type, each.name, depth + 1)
                except _NoValue:
                    if each.required:
                        raise
        if least and not fields:
            value["key"] = self._value(node.rest or ir.ANY, "value", depth + 1)
        return value

    def _array(self, node: ir.Array, name: str, depth: int) -> list[Any]:
        limits = node.meta.constraints
        least = min(int(limits.get("minItems", 0)), _MOST_ITEMS)
        items = [self._value(each, name, depth) for each in node.prefix]
        wanted = min(max(least, 1), int(limits.get("maxItems", _MOST_ITEMS)))
        try:
            if len(items) < wanted:
                items += [self._value(node.items, name, depth)] * (wanted - len(items))
        except _NoValue:
            if len(items) < least:
                raise
        return items

    def _union(self, node: ir.Union, name: str, depth: int) -> Any:
        nullable = self.api.is_nullable(node)
        if nullable and self.direction == "reply" and depth > self.full_depth:
            return None
        for at, member in enumerate(node.members):
            if not ir.is_null(member):
                try:
                    return _tagged(self._value(member, name, depth), node, at)
                except _NoValue:
                    continue
        if not nullable:
            raise _NoValue
        return None


def _one_group(node: ir.Object) -> set[str]:
    """The first set of fields where a schema asks for one of several."""
    for keyword in ("oneOf", "anyOf"):
        groups = node.meta.unmodelled.get(keyword)
        if isinstance(groups, list) and groups and isinstance(groups[0], dict):
            names = groups[0].get("required")
            return set(map(str, names)) if isinstance(names, list) else set()
    return set()


def _tagged(value: Any, union: ir.Union, member: int) -> Any:
    if not union.discriminator or not isinstance(value, dict):
        return value
    field = union.discriminator.field
    tags = [tag for tag, at in union.discriminator.mapping.items() if at == member]
    is_free = value.get(field) == field
    return {**value, field: tags[0]} if tags and is_free else value
