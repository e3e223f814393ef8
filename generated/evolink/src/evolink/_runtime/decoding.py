"""From the bytes of a reply to typed values."""

import json
import logging
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic_core import SchemaValidator, ValidationError, from_json

from .annotations import evaluate, shape_of
from .compiling import compile_validator
from .errors import ResponseValidationError
from .shapes import Breach, Reading, Shape

_NAMED_BREACHES = 3


def parse_json(data: bytes) -> Any:
    """Raises ValueError for what is not JSON."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        # Only the slower parser takes a byte order mark or half a surrogate pair.
        try:
            return json.loads(data)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


def unreadable(data: bytes, reason: object) -> ResponseValidationError:
    message = f"The reply cannot be read as JSON: {reason}"
    return ResponseValidationError(message, body=data.decode(errors="replace"))


class Decoder:
    """Reads one type.

    The first reply is read in Python, which loads just the models that it holds. Later
    ones go through a validator compiled for those, until one holds something new.
    Events are `sparse`: servers keep them short by leaving out what is null.
    """

    def __init__(self, types_package: str, annotation: str, sparse: bool) -> None:
        self._sparse = sparse
        self._shape = shape_of(evaluate(types_package, annotation))
        self._title = annotation.replace("_t.", "")
        self._log = logging.getLogger(types_package.rpartition(".")[0] or types_package)
        self._met: frozenset[Shape] | None = None
        self._validator: SchemaValidator | None = None

    def decode(self, data: bytes, *, strict: bool) -> Any:
        try:
            value, breaches = self.read(data)
        except ValueError as error:
            raise unreadable(data, error) from None
        if breaches:
            self.report(breaches, data, strict=strict)
        return value

    def fit(self, data: bytes) -> Any:
        """The typed value if the data fits, else plain JSON."""
        value, breaches = self.read(data)
        return parse_json(data) if breaches else value

    def read(self, data: bytes) -> tuple[Any, Sequence[Breach]]:
        """Raises ValueError for what is not JSON."""
        validator = self._validator
        if validator is None and self._met is not None:
            validator = self._validator = compile_validator(
                self._shape, self._met, self._sparse
            )
        if validator is not None:
            try:
                return validator.validate_json(data), ()
            except (ValidationError, RecursionError):
                pass
        value, reading = self.walk(parse_json(data))
        if self._met is None or not reading.met <= self._met:
            self._met = frozenset(reading.met).union(self._met or ())
            self._validator = None
        return value, reading.breaches

    def walk(self, plain: Any) -> tuple[Any, Reading]:
        """Types a value that is already parsed."""
        reading = Reading(sparse=self._sparse)
        try:
            return self._shape.read(plain, None, reading), reading
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def report(self, breaches: Sequence[Breach], data: bytes, *, strict: bool) -> None:
        named = [str(each) for each in breaches[:_NAMED_BREACHES]]
        if len(breaches) > len(named):
            named.append(f"and {len(breaches) - len(named)} more")
        message = f"The reply does not match {self._title:.80}: {'; '.join(named)}"
        if strict:
            raise ResponseValidationError(message, body=parse_json(data))
        self._log.warning("%s", message)


@cache
def decoder(types_package: str, annotation: str, sparse: bool = False) -> Decoder:
    return Decoder(types_package, annotation, sparse)
