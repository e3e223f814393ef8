"""The bases of the generated `Client` and `AsyncClient`."""

import copy
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import httpx2

from .effects import AsyncEffects, Effects, SyncEffects
from .operation import Service
from .resource import AsyncResource, Resource
from .sending import Context
from .settings import DEFAULT_MAX_RETRIES, DEFAULT_TIMEOUT, Settings
from .values import Timeout, omit

__all__ = [
    "DEFAULT_MAX_RETRIES",
    "DEFAULT_TIMEOUT",
    "AnyClient",
    "AsyncBaseClient",
    "BaseClient",
]


class AnyClient:
    _effects_class: ClassVar[type[Effects]]
    _client: "AnyClient"
    _context: Context
    _owns_connections: bool

    @property
    def base_url(self) -> str | None:
        """The first server that calls go to, or None if none is known."""
        return self._context.settings.base_url

    @property
    def timeout(self) -> Timeout:
        return self._context.settings.timeout

    @property
    def max_retries(self) -> int:
        return self._context.settings.max_retries

    def __repr__(self) -> str:
        host = httpx2.URL(self.base_url or "").netloc.decode()
        name = f"{self._context.settings.service.name}.{type(self).__name__}"
        return f"<{name} for {host or 'no server'}>"

    def _configure(self, service: Service, arguments: Mapping[str, Any]) -> None:
        names = (name for name in os.environ if name.startswith(service.env_prefix))
        environment = {name: os.environ[name] for name in names}
        self._adopt(Settings(service, _options(arguments), environment), None)

    def _adopt(self, settings: Settings, shared: Effects | None) -> None:
        effects = shared or self._effects_class(settings.options.get("http_client"))
        self._client = self
        self._context = Context(settings, effects)
        self._owns_connections = shared is None

    def _copy(self, arguments: Mapping[str, Any]) -> Self:
        old, changes = self._context, _options(arguments)
        for name in ("default_headers", "server_variables"):
            if changes.get(name):
                changes[name] = {
                    **(old.settings.options.get(name) or {}),
                    **changes[name],
                }
        twin = copy.copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(twin, name)
        options = {**old.settings.options, **changes}
        same = options.get("http_client") is old.effects.theirs
        settings = Settings(old.settings.service, options, old.settings.environment)
        twin._adopt(settings, old.effects if same else None)
        return twin


class BaseClient(AnyClient, Resource):
    _effects_class = SyncEffects

    def close(self) -> None:
        """Closes the connections that this client made. Those of an `http_client`,
        or of the client that it was copied from, stay open."""
        if self._owns_connections:
            self._context.effects.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncBaseClient(AnyClient, AsyncResource):
    _effects_class = AsyncEffects

    async def close(self) -> None:
        """Closes the connections that this client made. Those of an `http_client`,
        or of the client that it was copied from, stay open."""
        if self._owns_connections:
            await self._context.effects.close()

    aclose = close

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in arguments.items()
        if name != "self" and value is not omit
    }
