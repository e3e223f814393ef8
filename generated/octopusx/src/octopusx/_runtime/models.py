"""The base of every reply model, and the way from Python values to JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import BaseModel, ConfigDict
from pydantic_core import (
    CoreConfig,
    PydanticSerializationError,
    SchemaSerializer,
    SchemaValidator,
    core_schema,
    from_json,
)

from .lazy import is_generated

KEEP_NAN = CoreConfig(ser_json_inf_nan="constants")


class Tagged:
    """Marks a union whose member is named by the string in one wire field. Any other
    string means the `fallback`, if there is one."""

    def __init__(
        self, field: str, members: Mapping[str, str], fallback: str | None = None
    ) -> None:
        self.field = field
        self.members = members
        self.fallback = fallback

    def __repr__(self) -> str:
        return f"Tagged({self.field!r})"

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from .model_schemas import annotation_schema

        return annotation_schema(cast(Any, Annotated)[source, self])


class _SerializerOnDemand:
    """pydantic-core cannot use the stand-in that pydantic gives a deferred class."""

    def __get__(self, instance: object, owner: type["Model"]) -> SchemaSerializer:
        owner.model_rebuild()
        return owner.__pydantic_serializer__


class Model(BaseModel):
    """A JSON object. Fields that its class does not declare are attributes too."""

    # A slot, so that it takes no part in comparing, copying or pickling.
    __slots__ = ("__weakref__", "_id_of_request")

    model_config = ConfigDict(
        extra="allow", defer_build=True, populate_by_name=True, protected_namespaces=()
    )

    @property
    def _request_id(self) -> str | None:
        """The id of the call that returned this, if the server gave one."""
        return getattr(self, "_id_of_request", None)

    def to_dict(self) -> dict[str, Any]:
        """The JSON that came, with wire names."""
        return cast(dict[str, Any], jsonable(self))

    def to_json(self, *, indent: int | None = None) -> str:
        """`to_dict()` as text."""
        return _write(self, indent).decode()

    # pydantic would build the schema of every class that a model can reach. Generated
    # classes get one that stops at their own fields; a user's subclass gets pydantic's.
    if not TYPE_CHECKING:

        @classmethod
        def __pydantic_init_subclass__(cls, **options):
            if is_generated(cls):
                cls.__pydantic_serializer__ = _SerializerOnDemand()
                # Only the class itself had to wait; what is built on it need not.
                cls.model_config["defer_build"] = False

        @classmethod
        def __get_pydantic_core_schema__(cls, source, handler):
            from .model_schemas import class_schema

            return class_schema(cls) if _is_ours(cls) else handler(source)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth=2, **options):
            from .model_schemas import class_schema

            if not _is_ours(cls):
                depth = _parent_namespace_depth and _parent_namespace_depth + 1
                return super().model_rebuild(_parent_namespace_depth=depth, **options)
            schema = class_schema(cls)
            cls.__pydantic_serializer__ = SchemaSerializer(schema, KEEP_NAN)
            cls.__pydantic_validator__ = SchemaValidator(schema)
            cls.__pydantic_core_schema__ = schema
            return True

        def __getattr__(self, name):
            if name == "parsed" and name in (self.__pydantic_private__ or ()):
                return self.__pydantic_private__[name]
            return super().__getattr__(name)


cast(Any, Model).__pydantic_serializer__ = _SerializerOnDemand()


def _is_ours(cls: type) -> bool:
    return cls is Model or is_generated(cls)


def assemble(
    cls: type[Model], values: dict[str, Any], given: set[str], extra: dict[str, Any]
) -> Any:
    """An instance from its parts, unchecked."""
    model = object.__new__(cls)
    assign = object.__setattr__
    assign(model, "__dict__", values)
    assign(model, "__pydantic_fields_set__", given)
    assign(model, "__pydantic_extra__", extra)
    assign(model, "__pydantic_private__", None)
    return model


_ANY = SchemaSerializer(core_schema.any_schema(), KEEP_NAN)


def _as_builtin(value: object) -> Any:
    if isinstance(value, type):
        raise TypeError(
            f"The class {value.__name__} cannot be sent as JSON. Pass an instance, or "
            "to get an answer of that type, call `parse` if the resource has it."
        )
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not hasattr(value, "read"):
        return list(value)
    raise TypeError(
        f"A value of type {type(value).__name__} cannot be sent as JSON. To leave one "
        "out, pass this SDK's `omit` as the argument, or drop the key from its dict."
    )


def _write(value: object, indent: int | None = None) -> bytes:
    try:
        return _ANY.to_json(
            value,
            indent=indent,
            by_alias=True,
            exclude_unset=True,
            fallback=_as_builtin,
        )
    except PydanticSerializationError as error:
        if "surrogates" not in str(error):
            raise TypeError(str(error).rpartition("TypeError: ")[2]) from error
    # Half a surrogate pair, which a reply may hold, can be written only as an escape.
    return json.dumps(jsonable(value), indent=indent).encode()


def dump_json(value: object) -> bytes:
    """A caller's value as a request body."""
    data = _write(value)
    try:  # Parsing is quicker than searching for the two words.
        from_json(data, allow_inf_nan=False, cache_strings="keys")
    except ValueError:
        if b"NaN" in data or b"Infinity" in data:
            raise ValueError("NaN and infinity cannot be sent as JSON.") from None
    return data


def jsonable(value: object) -> Any:
    """A value as plain dicts, lists and scalars, with wire names."""
    return _ANY.to_python(
        value, mode="json", by_alias=True, exclude_unset=True, fallback=_as_builtin
    )


@cache
def python_names(cls: type[BaseModel]) -> dict[str, str]:
    """Each declared wire name, with its attribute."""
    return {
        name if field.alias is None else field.alias: name
        for name, field in cls.model_fields.items()
    }


def wire_value(value: Any, path: Sequence[str]) -> Any:
    """What lies at a path of wire names in models and dicts, or None."""
    for key in path:
        if isinstance(value, BaseModel):
            name = python_names(type(value)).get(key)
            value = getattr(value, name) if name else (value.model_extra or {}).get(key)
        elif isinstance(value, Mapping):
            value = cast(Mapping[str, Any], value).get(key)
        else:
            return None
    return value
