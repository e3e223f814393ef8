"""What pydantic sees of a model: constructors, `model_dump` and JSON Schema."""

from functools import cache
from types import NoneType
from typing import Any

from pydantic_core import (
    CoreSchema,
    InitErrorDetails,
    PydanticCustomError,
    ValidationError,
)
from pydantic_core import core_schema as cs

from .annotations import object_of, shape_of
from .compiling import Definitions, optional, reference
from .models import KEEP_NAN, Model
from .shapes import Enum, Field, Moment, Object, Reading, Ref, Scalar, Shape
from .unions import Union

_SCALARS: dict[type, CoreSchema] = {
    float: cs.float_schema(),
    int: cs.int_schema(),
    str: cs.str_schema(),
    bool: cs.bool_schema(),
    NoneType: cs.none_schema(),
}


@cache
def class_schema(cls: type[Model]) -> CoreSchema:
    shape = object_of(cls)
    fields = {
        field.name: cs.model_field(
            optional(_checked(field.shape), field.required),
            validation_alias=_spellings(shape, field),
            serialization_alias=field.wire,
        )
        for field in shape.fields
    }
    inner = cs.model_fields_schema(
        fields,
        model_name=cls.__name__,
        extra_behavior="allow",
        extras_schema=_checked(shape.extra),
    )
    return cs.model_schema(
        cls,
        inner,
        extra_behavior="allow",
        config={**KEEP_NAN, "title": cls.__name__},
        ref=reference(shape),
        metadata=_described(shape),
    )


def annotation_schema(annotation: Any) -> CoreSchema:
    """For a generated type inside someone else's model or `TypeAdapter`."""
    return _checked(shape_of(annotation))


def _spellings(shape: Object, field: Field) -> list[list[str | int]]:
    """A Python name gives way to another field's wire name."""
    if field.name in shape.by_wire:
        return [[field.wire]]
    return [[field.wire], [field.name]]


def _checked(shape: Shape) -> CoreSchema:
    def read(value: Any) -> Any:
        reading = Reading(by_name=True)
        result = shape.read(value, None, reading)
        if not reading.breaches:
            return result
        errors = [
            InitErrorDetails(
                type=PydanticCustomError("schema", "Input {it}", {"it": each.problem}),
                loc=each.keys,
                input=value,
            )
            for each in reading.breaches
        ]
        raise ValidationError.from_exception_data("value", errors)

    return cs.no_info_plain_validator_function(read, metadata=_described(shape))


def _described(shape: Shape) -> dict[str, Any]:
    """The types behind a shape are loaded only if its JSON Schema is asked for."""

    def json_schema(schema: CoreSchema, handler: Any) -> Any:
        return handler(_Describer().whole(shape))

    return {"pydantic_js_annotation_functions": [json_schema]}


class _Describer(Definitions):
    def schema(self, shape: Shape) -> CoreSchema:
        if isinstance(shape, Object | Ref):
            return self.refer(shape)
        if isinstance(shape, Enum):
            return cs.literal_schema(list(shape.values))
        if isinstance(shape, Scalar):
            known = (each for kind, each in _SCALARS.items() if kind in shape.kinds)
            return next(known, cs.none_schema())
        if isinstance(shape, Moment):
            return cs.datetime_schema()
        if isinstance(shape, Union):
            groups = shape.declared.members.values() if shape.declared else ()
            members = dict.fromkeys([*(group[0] for group in groups), *shape.members])
            return cs.union_schema([self.schema(each) for each in members])
        return self.container(shape)

    def model(self, shape: Object) -> CoreSchema:
        fields = {
            field.name: cs.model_field(
                optional(self.schema(field.shape), field.required),
                validation_alias=field.wire,
                serialization_alias=field.wire,
            )
            for field in shape.fields
        }
        inner = cs.model_fields_schema(
            fields, extra_behavior="allow", extras_schema=self.schema(shape.extra)
        )
        return cs.model_schema(shape.cls, inner)
