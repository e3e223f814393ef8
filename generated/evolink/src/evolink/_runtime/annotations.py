"""From the annotations that generated code uses to shapes."""

import datetime
import sys
import typing
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Never, get_args, get_origin

from .lazy import Edge, Edges
from .models import Model, Tagged, python_names
from .shapes import (
    ANYTHING,
    Array,
    Enum,
    Field,
    Map,
    Moment,
    Object,
    Ref,
    Scalar,
    Shape,
    Tuple,
)
from .unions import Tag, Union

_SIMPLE: dict[Any, Shape] = {
    None: Scalar(NoneType),
    NoneType: Scalar(NoneType),
    bool: Scalar(bool),
    int: Scalar(int),
    float: Scalar(int, float),
    str: Scalar(str),
    Never: Scalar(),
    datetime.datetime: Moment(),
}


def evaluate(package: str, text: str) -> Any:
    """An annotation from the generated tables. No reply ever reaches this."""
    names = {"_t": Edges(package), "_dt": datetime, "Tagged": Tagged}
    return eval(text, {**vars(typing), "builtins": sys.modules["builtins"], **names})


def shape_of(annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, Edge):
        return _named(annotation.package, annotation.name)
    if origin is Annotated:
        return _annotated(arguments[0], arguments[1:])
    if origin in (typing.Union, UnionType):
        return _union([shape_of(each) for each in arguments])
    if origin is Literal:
        return Enum(arguments)
    if origin is list or (origin is tuple and ... in arguments):
        return Array(shape_of(arguments[0]))
    if origin is tuple:
        return Tuple([shape_of(each) for each in arguments])
    if origin is dict:
        return Map(shape_of(arguments[1]))
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return object_of(annotation)
    return _SIMPLE.get(annotation, ANYTHING)


@cache
def _named(package: str, name: str) -> Ref:
    return Ref(f"{package}.{name}", lambda: shape_of(Edge(package, name).load()))


def _union(members: list[Shape]) -> Shape:
    if ANYTHING in members and all(
        isinstance(each, Scalar) or each is ANYTHING for each in members
    ):
        return ANYTHING
    return Union(members)


def _annotated(inner: Any, marks: typing.Sequence[Any]) -> Shape:
    tagged = next((mark for mark in marks if isinstance(mark, Tagged)), None)
    members = get_args(inner) if get_origin(inner) is typing.Union else (inner,)
    package = next((each.package for each in members if isinstance(each, Edge)), None)
    if tagged is None or package is None:
        return shape_of(inner)
    named = {label: [_named(package, name)] for label, name in tagged.members.items()}
    covered = {group[0] for group in named.values()}
    rest = [shape for shape in map(shape_of, members) if shape not in covered]
    fallback = [_named(package, tagged.fallback)] if tagged.fallback else []
    return Union(rest, Tag(tagged.field, named, fallback))


@cache
def object_of(cls: type[Model]) -> Object:
    declared = cls.model_fields
    fields: list[Field] = []
    for wire, name in python_names(cls).items():
        info = declared[name]
        shape = _annotated(info.annotation, info.metadata)
        fields.append(Field(name, wire, shape, info.is_required()))
    return Object(cls, fields, _extra(cls))


def _extra(cls: type[Model]) -> Shape:
    """The shape of the values that the class has no field for."""
    for base in cls.__mro__[: cls.__mro__.index(Model)]:
        if annotation := base.__annotations__.get("__pydantic_extra__"):
            if isinstance(annotation, str):
                annotation = eval(annotation, vars(sys.modules[base.__module__]))
            return shape_of(get_args(annotation)[1])
    return ANYTHING
