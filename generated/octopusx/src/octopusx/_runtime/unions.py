"""Which member of a union a value is."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import NoneType
from typing import Any, NamedTuple

from .models import Model, assemble
from .shapes import (
    ANYTHING,
    Enum,
    Moment,
    Object,
    Path,
    Reading,
    Ref,
    Scalar,
    Shape,
    kind_of,
)


class Tag(NamedTuple):
    """A wire field, and the members that each of its values may mean."""

    field: str
    members: Mapping[str, Sequence[Shape]]
    fallback: Sequence[Shape] = ()


class Fit(NamedTuple):
    """How an object's own keys suit a member. Less is better, so merits count down."""

    wrong_constants: int = 0
    right_labels: int = 0
    incomplete: bool = False
    wrong_labels: int = 0
    known: int = 0
    missing_constants: int = 0
    missing: int = 0


class Trial(NamedTuple):
    value: Any
    reading: Reading


class Union(Shape):
    """`members` are those that the `declared` tag does not name."""

    def __init__(self, members: Sequence[Shape], declared: Tag | None = None) -> None:
        self.members = members
        self.declared = declared
        # Values of these types are settled without loading any member.
        self.plain = frozenset(
            kind for each in members if type(each) is Scalar for kind in each.kinds
        ) - {str for each in members if isinstance(each, Moment)}

    @cached_property
    def by_kind(self) -> dict[type, list[Shape]]:
        found: dict[type, list[Shape]] = {}
        for leaf in _leaves(self.members):
            if isinstance(leaf, Union):
                found.setdefault(dict, []).append(leaf)
                for kind, inner in leaf.by_kind.items():
                    if kind is not dict:
                        found.setdefault(kind, []).extend(inner)
            else:
                for kind in leaf.kinds:
                    found.setdefault(kind, []).append(leaf)
        return found

    @cached_property
    def tag(self) -> Tag | None:
        return self.declared or _infer_tag(self.by_kind.get(dict, []))

    @cached_property
    def _labels(self) -> frozenset[Any] | None:
        if self.declared or self.plain - {NoneType}:
            return None
        leaves = [each for each in _leaves(self.members) if each.kinds != {NoneType}]
        enums = [each for each in leaves if isinstance(each, Enum)]
        if not enums or len(enums) < len(leaves):
            return None
        return frozenset(value for each in enums for value in each.values)

    @property
    def labels(self) -> frozenset[Any] | None:
        return self._labels

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if type(value) in self.plain:
            return value
        reading.met.add(self)
        kind = kind_of(value)
        if kind is dict and (self.declared or dict in self.by_kind):
            if isinstance(value, Model):
                return self._read_instance(value, path, reading)
            options, sure = self._options(value)
        else:
            options = self.by_kind.get(kind) or self._other_options(kind)
            if not options:
                kinds = [*self.by_kind, *([dict] if self.declared else [])]
                return reading.mismatch(value, path, kinds)
            sure = True
        if sure and len(options) == 1:
            return options[0].read(value, path, reading)
        # Each choice is made once, however many enclosing trials come by it.
        key = (id(value), self)
        if key not in reading.choices:
            reading.choices[key] = value, _choose(options, sure, value, path, reading)
        chosen, trial = reading.choices[key][1]
        reading.breaches += trial.breaches
        reading.unknown += trial.unknown
        return chosen

    def _other_options(self, kind: type) -> Sequence[Shape]:
        if kind is float:  # 1.0 is an integer
            return self.by_kind.get(int, ())
        return [ANYTHING] if ANYTHING in self.by_kind.get(dict, ()) else ()

    def _options(self, value: Mapping[str, Any]) -> tuple[Sequence[Shape], bool]:
        """The members an object may be, and False if its tag is a new one."""
        unnamed = self.by_kind.get(dict, [])
        if self.tag is None:
            return unnamed, True
        label = value.get(self.tag.field)
        if isinstance(label, int):  # a mapping can only spell it as text
            return self.tag.members.get(str(label).lower(), self.objects), True
        if not isinstance(label, str):
            return self.objects, True
        if label in self.tag.members:
            return self.tag.members[label], True
        if self.tag.fallback and not unnamed:
            return self.tag.fallback, True
        return (unnamed if self.declared else ()), False

    @cached_property
    def objects(self) -> list[Shape]:
        """Every member that takes an object. This loads them all."""
        tag = self.declared
        named = [tag.fallback, *tag.members.values()] if tag else []
        members = [*(each for group in named for each in group), *self.members]
        return [leaf for leaf in _leaves(members) if dict in leaf.kinds]

    def _read_instance(self, value: Model, path: Path, reading: Reading) -> Any:
        if type(value) is Model:
            return value
        for option in _expand(self.objects, {}):
            if not isinstance(option, Object) or isinstance(value, option.cls):
                return value
        return reading.mismatch(value, path, [dict])


def _leaves(members: Iterable[Shape]) -> list[Shape]:
    """Members with names and nested unions opened; a tagged union stays whole."""
    seen: set[Shape] = set()
    leaves: list[Shape] = []
    stack = list(members)[::-1]
    while stack:
        shape = stack.pop()
        if shape in seen:
            continue
        seen.add(shape)
        if isinstance(shape, Ref):
            stack.append(shape.target)
        elif isinstance(shape, Union) and not shape.declared:
            stack += reversed(shape.members)
        else:
            leaves.append(shape)
    return sorted(leaves, key=lambda leaf: (leaf is ANYTHING, type(leaf) is not Moment))


def _expand(options: Sequence[Shape], value: Mapping[str, Any]) -> list[Shape]:
    """Options with each tagged union replaced by the members `value` may be."""
    found = dict.fromkeys(options)
    queue = list(found)
    for option in queue:
        if isinstance(option, Union):
            inner = _leaves(option._options(value)[0])
            queue += [each for each in inner if each not in found]
            found.update(dict.fromkeys(inner))
    return [each for each in found if not isinstance(each, Union)]


def _infer_tag(options: Sequence[Shape]) -> Tag | None:
    """The field whose constants best tell the members apart, if all have one."""
    objects = [each for each in options if isinstance(each, Object)]
    if len(objects) < 2 or len(objects) < len(options):
        return None
    tags: list[Tag] = []
    for wire in objects[0].by_wire:
        if not all(wire in each.by_wire for each in objects):
            continue
        labels = [each.by_wire[wire].shape.labels or frozenset() for each in objects]
        if all(labels) and len(set(labels)) > 1 and min(map(len, labels)) == 1:
            members: dict[str, list[Shape]] = {}
            for each, values in zip(objects, labels, strict=True):
                for label in values:
                    members.setdefault(label, []).append(each)
            if all(type(label) is str for label in members):
                tags.append(Tag(wire, members))
    return min(tags, key=lambda tag: max(map(len, tag.members.values())), default=None)


def _fit(option: Shape, value: Any, by_name: bool) -> Fit:
    if not isinstance(option, Object):
        return Fit()
    fields = option.by_any_name if by_name else option.by_wire
    wrong_constants = right = wrong = known = required = 0
    for key, each in value.items():
        if (field := fields.get(key)) is None:
            continue
        known += 1
        required += field.required
        if isinstance(each, str | int) and (labels := field.shape.labels):
            if each in labels:
                right += len(labels) == 1
            elif len(labels) == 1:
                wrong_constants += 1
            else:
                wrong += 1
    missing = len(option.required) - required
    unsaid = len(option.constants - value.keys()) if missing else 0
    return Fit(wrong_constants, -right, missing > 0, wrong, -known, unsaid, missing)


def _is_plausible(option: Shape, fit: Fit, sure: bool) -> bool:
    """Whether the value may be this member, even if a broken one."""
    if not isinstance(option, Object):
        return True
    if not sure:
        return not (fit.wrong_constants or fit.missing or fit.wrong_labels)
    if fit.wrong_constants:
        return bool(fit.right_labels) and not fit.missing
    return bool(fit.known) or not fit.missing


def _choose(
    options: Sequence[Shape], sure: bool, value: Any, path: Path, reading: Reading
) -> Trial:
    """Ranks members by the value's own keys, and reads deeper to settle a tie."""
    if kind_of(value) is dict:
        options = _expand(options, value)
    fits = {option: _fit(option, value, reading.by_name) for option in options}
    ranked = [each for each in options if _is_plausible(each, fits[each], sure)]
    ranked.sort(key=fits.__getitem__)
    best: Trial | None = None
    for option in ranked:
        fit = fits[option]
        is_runner_up = fit != fits[ranked[0]]
        if best and not best.reading.breaches:
            if is_runner_up or option is ANYTHING or not best.reading.unknown:
                break
        elif is_runner_up and isinstance(option, Object) and not fit.known:
            continue
        branch = reading.branch()
        trial = Trial(option.read(value, path, branch), branch)
        if is_runner_up and branch.breaches:
            continue
        if best is None or _faults(trial) < _faults(best):
            best = trial
    if best is None or (not sure and best.reading.breaches):
        best = Trial(assemble(Model, {}, set(value), dict(value)), reading.branch())
        best.reading.unknown += len(value) + 1
    return best


def _faults(trial: Trial) -> tuple[int, int]:
    return len(trial.reading.breaches), trial.reading.unknown
