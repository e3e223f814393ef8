"""Chooses the credentials for an operation and says where each one goes."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .headers import WireHeaders, wire_headers
from .operation import Operation, Scheme, Security, Service
from .parameters import escape, escape_cookie


class Grant(NamedTuple):
    """What an OAuth2 token is asked for with."""

    token_url: str
    client_id: str
    client_secret: str
    scopes: tuple[str, ...]


@dataclass(repr=False)
class Access:
    """What a request carries. `grants` still have to be exchanged for a token."""

    headers: WireHeaders = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    cookies: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    grants: list[tuple[Scheme, Grant]] = field(default_factory=list)

    def with_token(self, scheme: Scheme, token: str) -> "Access":
        prefix = scheme.prefix or _USUAL_PREFIXES.get(scheme.kind, "")
        token = token.removeprefix(prefix)
        access = Access(
            dict(self.headers),
            dict(self.query),
            [*self.cookies],
            [*self.secrets, token],
            self.grants,
        )
        if scheme.place == "header":
            access.headers |= wire_headers({scheme.name: prefix + token})
        elif scheme.place == "query":
            access.query[scheme.name] = (
                f"{escape(scheme.name)}={escape(prefix + token)}"
            )
        else:
            access.cookies.append(
                f"{escape(scheme.name)}={escape_cookie(prefix + token)}"
            )
        return access


_USUAL_PREFIXES = {"basic": "Basic ", "oauth2": "Bearer "}


class Credentials:
    def __init__(
        self,
        service: Service,
        options: Mapping[str, Any],
        environment: Mapping[str, str],
    ) -> None:
        self._environment = environment
        self._service = service
        self._values: dict[str, str] = {}
        self._passed: set[str] = set()
        self._access: dict[Operation, Access] = {}
        self.secrets: list[str] = []
        for scheme in service.schemes.values():
            for index, name in enumerate(scheme.arguments):
                self._values[name] = self._read(name, options.get(name), scheme)
                if index != 1 or scheme.kind != "oauth2":
                    self.secrets.append(self._values[name])

    def access(self, operation: Operation) -> Access:
        if operation not in self._access:
            self._access[operation] = self._combine(self._choose(operation))
        return self._access[operation]

    def advice(self, operation: Operation) -> str | None:
        """How to give a credential, if the operation takes one and has none."""
        if self._choose(operation):
            return None
        ways = []
        for alternative in filter(None, self._security(operation)):
            schemes = [self._service.schemes.get(name) for name in alternative]
            if names := [n for s in schemes if s for n in _needed(s)]:
                variables = " and ".join(map(self._variable, names))
                arguments = " and ".join(f"{name}=..." for name in names)
                ways.append(f"pass {arguments} to the client or set {variables}")
        return "; or ".join(dict.fromkeys(ways)) or None

    def _variable(self, argument: str) -> str:
        return f"{self._service.env_prefix}_{argument.upper()}"

    def _read(self, name: str, given: object, scheme: Scheme) -> str:
        if given is None:
            return self._environment.get(self._variable(name), "").strip()
        if not isinstance(given, str):
            raise TypeError(f"`{name}` must be a str, not {type(given).__name__}.")
        self._passed.add(name)
        return given if scheme.kind == "basic" else given.strip()

    def _security(self, operation: Operation) -> Security:
        own = operation.security
        return self._service.security if own is None else own

    def _choose(self, operation: Operation) -> Mapping[str, Sequence[str]]:
        """The first alternative that is satisfied. One that uses an argument comes
        before one that is only in the environment."""
        schemes = self._service.schemes
        satisfied = [
            alternative
            for alternative in filter(None, self._security(operation))
            if all(name in schemes and self._has(schemes[name]) for name in alternative)
        ]
        for alternative in satisfied:
            if any(self._passed & set(schemes[n].arguments) for n in alternative):
                return alternative
        return satisfied[0] if satisfied else {}

    def _has(self, scheme: Scheme) -> bool:
        token, *others = [self._values[name] for name in scheme.arguments]
        if scheme.kind == "basic":
            return bool(token or any(others))
        return bool(token or self._grant(scheme, ()))

    def _grant(self, scheme: Scheme, scopes: Sequence[str]) -> Grant | None:
        client = [self._values[name] for name in scheme.arguments[1:]]
        if not (scheme.token_url and len(client) == 2 and all(client)):
            return None
        return Grant(scheme.token_url, client[0], client[1], tuple(sorted(scopes)))

    def _combine(self, alternative: Mapping[str, Sequence[str]]) -> Access:
        access = Access()
        for name, scopes in alternative.items():
            scheme = self._service.schemes[name]
            values = [self._values[argument] for argument in scheme.arguments]
            grant = self._grant(scheme, scopes)
            if scheme.kind == "basic":
                access = access.with_token(scheme, basic_token(*values))
            elif grant and not (values[0] and self._prefers_token(scheme)):
                access.grants.append((scheme, grant))
            else:
                access = access.with_token(scheme, values[0])
        return access

    def _prefers_token(self, scheme: Scheme) -> bool:
        token, *client = scheme.arguments
        return token in self._passed or self._passed.isdisjoint(client)


def basic_token(user: str, password: str = "") -> str:
    return base64.b64encode(f"{user}:{password}".encode()).decode()


def _needed(scheme: Scheme) -> Sequence[str]:
    is_client = scheme.token_url and len(scheme.arguments) == 3
    return scheme.arguments[1:] if is_client else scheme.arguments
