"""What each kind of annotation expects, and how it reads a JSON value.

Reading never fails and never coerces: a value that does not fit is kept as it came,
and the breach is noted.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from types import NoneType
from typing import Any, NamedTuple

from .models import Model, assemble
from .timestamps import Timestamp

# None at the root, else the parent's path and a key: a step down copies nothing.
Path = tuple[Any, str | int] | None

KINDS: dict[type, str] = {
    NoneType: "null",
    bool: "a boolean",
    int: "an integer",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}
_STAND_INS: dict[type, type] = {
    **{kind: kind for kind in KINDS},
    datetime: str,
    Model: dict,
    Mapping: dict,
    bytes: bytes,
    Sequence: list,
}


def kind_of(value: object) -> type:
    """The JSON type that a Python value stands for."""
    if (kind := type(value)) in KINDS:
        return kind
    matches = (json for base, json in _STAND_INS.items() if isinstance(value, base))
    return next(matches, kind)


class Breach(NamedTuple):
    path: Path
    problem: str

    @property
    def keys(self) -> tuple[str | int, ...]:
        keys: list[str | int] = []
        path = self.path
        while path:
            path, key = path
            keys.append(key)
        return tuple(reversed(keys))

    def __str__(self) -> str:
        steps = (
            f".{key}" if str(key).isidentifier() else f"[{key!r:.80}]"
            for key in self.keys
        )
        return f"{''.join(steps).removeprefix('.') or 'the body'} {self.problem}"


class Reading:
    """What one pass over a value found.

    `unknown` counts the fields, enum values and variants that no schema names. With
    `by_name`, the value is a caller's and may use Python names. With `sparse`, a
    required field that may be null may also be left out.
    """

    def __init__(self, by_name: bool = False, sparse: bool = False) -> None:
        self.by_name = by_name
        self.sparse = sparse
        self.breaches: list[Breach] = []
        self.unknown = 0
        self.met: set[Shape] = set()
        self.choices: dict[tuple[int, Shape], Any] = {}

    def branch(self) -> "Reading":
        """A reading for a trial, whose findings may be thrown away."""
        trial = Reading(self.by_name, self.sparse)
        trial.choices = self.choices
        return trial

    def excuses(self, absent: "Shape") -> bool:
        if not self.sparse:
            return False
        trial = self.branch()
        trial.met = self.met
        absent.read(None, None, trial)
        return not trial.breaches

    def mismatch(self, value: Any, path: Path, kinds: Iterable[type]) -> Any:
        wanted = set(kinds)
        if float in wanted:
            wanted.discard(int)
        expected = " or ".join(name for kind, name in KINDS.items() if kind in wanted)
        found = KINDS.get(type(value)) or f"a {type(value).__name__}"
        problem = f"should be {expected or 'absent'}, not {found}"
        self.breaches.append(Breach(path, problem))
        return value


class Shape:
    """As it stands, this class is the shape of `Any`."""

    kinds: frozenset[type] = frozenset(KINDS)

    @property
    def labels(self) -> frozenset[Any] | None:
        """The values of an enum."""
        return None

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        return value


ANYTHING = Shape()


class Scalar(Shape):
    def __init__(self, *kinds: type) -> None:
        self.kinds = frozenset(kinds)

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if type(value) in self.kinds:
            return value
        kind = kind_of(value)
        if kind is float and int in self.kinds and value.is_integer():
            return value
        if kind in self.kinds and isinstance(value, kind):
            return value
        return reading.mismatch(value, path, self.kinds)


class Enum(Scalar):
    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__(*map(type, values))
        self.values = values
        self._labels = frozenset(values)

    @property
    def labels(self) -> frozenset[Any]:
        return self._labels

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if type(value) not in self.kinds:
            return super().read(value, path, reading)
        reading.unknown += value not in self._labels
        return value


class Moment(Shape):
    kinds = frozenset([str])

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if isinstance(value, str):
            with suppress(ValueError):
                return Timestamp.parse(value)
        if not isinstance(value, datetime):
            reading.breaches.append(Breach(path, "should be a date-time"))
        return value


class Array(Shape):
    kinds = frozenset([list])

    def __init__(self, item: Shape) -> None:
        self.item = item

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if kind_of(value) is not list:
            return reading.mismatch(value, path, self.kinds)
        item = self.item
        if type(item) is Scalar and item.kinds.issuperset(map(type, value)):
            return list(value)
        items = list(value)
        for index, each in enumerate(items):
            items[index] = item.read(each, (path, index), reading)
        return items


class Tuple(Shape):
    kinds = frozenset([list])

    def __init__(self, items: Sequence[Shape]) -> None:
        self.items = items

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if kind_of(value) is not list:
            return reading.mismatch(value, path, self.kinds)
        if len(value) != len(self.items):
            problem = f"should have {len(self.items)} items, not {len(value)}"
            reading.breaches.append(Breach(path, problem))
        items = list(value)
        for index, shape in enumerate(self.items[: len(items)]):
            items[index] = shape.read(items[index], (path, index), reading)
        return tuple(items)


class Map(Shape):
    kinds = frozenset([dict])

    def __init__(self, item: Shape) -> None:
        self.item = item

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if type(value) is not dict and not isinstance(value, Mapping):
            return reading.mismatch(value, path, self.kinds)
        items: dict[str, Any] = {**value}
        for key, each in items.items():
            items[key] = self.item.read(each, (path, key), reading)
        return items


class Field(NamedTuple):
    name: str
    wire: str
    shape: Shape
    required: bool


class Object(Shape):
    kinds = frozenset([dict])

    def __init__(self, cls: type[Model], fields: Sequence[Field], extra: Shape) -> None:
        self.cls = cls
        self.name = f"{cls.__module__}.{cls.__name__}"
        self.fields = fields
        self.extra = extra
        self.by_wire = {field.wire: field for field in fields}
        self.by_any_name = {field.name: field for field in fields} | self.by_wire
        self.required = frozenset(field.name for field in fields if field.required)
        self.constants = {
            field.wire
            for field in fields
            if field.required and isinstance(field.shape, Enum)
            if len(field.shape.values) == 1
        }
        self.blank = dict.fromkeys(field.name for field in fields)

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        if type(value) is not dict:
            if isinstance(value, self.cls):
                return value
            if not isinstance(value, Mapping):
                return reading.mismatch(value, path, self.kinds)
        reading.met.add(self)
        fields = self.by_any_name if reading.by_name else self.by_wire
        values = self.blank.copy()
        given: set[str] = set()
        extra: dict[str, Any] = {}
        for key, each in value.items():
            field = fields.get(key)
            if field is None or (key != field.wire and field.wire in value):
                extra[key] = self.extra.read(each, (path, key), reading)
            else:
                values[field.name] = field.shape.read(each, (path, key), reading)
                given.add(field.name)
        if not self.required <= given:
            reading.breaches += [
                Breach((path, field.wire), "is missing")
                for field in self.fields
                if field.required and field.name not in given
                if not reading.excuses(field.shape)
            ]
        if extra:
            reading.unknown += len(extra)
            given.update(key for key in extra if key not in values)
        return assemble(self.cls, values, given, extra)


class Ref(Shape):
    """A named type, loaded when a value first reaches it."""

    def __init__(self, name: str, load: Callable[[], Shape]) -> None:
        self.name = name
        self._load = load

    @cached_property
    def target(self) -> Shape:
        return self._load()

    @property
    def labels(self) -> frozenset[Any] | None:
        return self.target.labels

    def read(self, value: Any, path: Path, reading: Reading) -> Any:
        reading.met.add(self)
        return self.target.read(value, path, reading)
