"""Names that import their module only when they are used."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, Union

_packages: set[str] = set()


def exports(
    package: str, index: str
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__all__`, `__getattr__` and `__dir__`.

    Each line of `index` names a module, then what that module defines.
    """
    _packages.add(package)
    lines = (line.split() for line in index.splitlines())
    homes = {name: words[0] for words in lines for name in words[1:]}

    def defined(name: str) -> Any:
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value, passed = defined(name), set()
        while isinstance(value, Edge) and value not in passed:
            passed.add(value)
            value = defined(value.name)
        if isinstance(value, Edge):  # aliases that name only each other
            value = Any
        setattr(sys.modules[package], name, value)
        return value

    return list(homes), load, lambda: sorted(homes)


def is_generated(cls: type) -> bool:
    return cls.__module__.rpartition(".")[0] in _packages


class Edge:
    """Stands for a generated type in an annotation."""

    def __init__(self, package: str, name: str) -> None:
        self.package = package
        self.name = name

    def load(self) -> Any:
        return getattr(import_module(self.package), self.name)

    def __or__(self, other: Any) -> Any:
        return Union[self, other]  # noqa: UP007

    def __ror__(self, other: Any) -> Any:
        return Union[other, self]  # noqa: UP007

    def __repr__(self) -> str:
        return self.name

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from .model_schemas import annotation_schema

        return annotation_schema(self)


class Edges:
    """Gives an `Edge` for any name in a package of types."""

    def __init__(self, package: str | None) -> None:
        self.__package = package or ""

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Edges__")):
            raise AttributeError(name)
        return vars(self).setdefault(name, Edge(self.__package, name))
