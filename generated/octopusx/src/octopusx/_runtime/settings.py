"""A client's options, checked and made ready for calls."""

import logging
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

import httpx2

from .credentials import Credentials
from .headers import wire_headers
from .operation import Operation, Service
from .parameters import fill
from .values import Timeout

DEFAULT_TIMEOUT: Final = httpx2.Timeout(600, connect=5)
DEFAULT_MAX_RETRIES: Final = 2

_HTTPX_TIMEOUT = httpx2.Timeout(5)
_UP_TO_VERSION = re.compile(r"(/[\w-]+)*?/v\d[\w.]*(?=/)")


class Server(NamedTuple):
    """A base URL, cut where a route goes in."""

    prefix: str
    query: str


class Settings:
    def __init__(
        self,
        service: Service,
        options: Mapping[str, Any],
        environment: Mapping[str, str],
    ) -> None:
        self.service = service
        self.options = options
        self.environment = environment
        self.log = logging.getLogger(service.name)
        self.strict = bool(options.get("strict"))
        self.max_retries: int = options.get("max_retries", DEFAULT_MAX_RETRIES)
        if not isinstance(self.max_retries, int) or self.max_retries < 0:
            raise ValueError("max_retries must be a whole number, 0 or more.")
        self.timeout = _timeout(options)
        self.timeouts = timeouts(self.timeout)
        self.headers = wire_headers(options.get("default_headers") or {})
        self.own_headers = wire_headers(
            {
                "Accept": "*/*",
                "Accept-Encoding": "gzip, deflate",
                "User-Agent": _user_agent(service),
            }
        )
        self.credentials = Credentials(service, options, environment)
        self._chosen = options.get("server_variables") or {}
        self.variables = _variables(service, self._chosen)
        self._given = self._given_servers()
        self._servers: dict[Operation, list[Server]] = {}

    @property
    def base_url(self) -> str | None:
        for server in self._given or self._usable(self.service.servers):
            return server.prefix + (f"?{server.query}" if server.query else "")
        return None

    def servers(self, operation: Operation) -> list[Server]:
        if operation not in self._servers:
            found = self._before(operation) or self._declared(operation)
            self._servers[operation] = found
        return self._servers[operation]

    def _before(self, operation: Operation) -> list[Server]:
        """The given servers. People end one in `/v1` even where routes begin with
        that; it is then sent once, unless the document itself has it twice."""
        found = _UP_TO_VERSION.match(operation.route)
        declared = operation.servers or self.service.servers
        if not found or any(url.rstrip("/").endswith(found[0]) for url in declared):
            return self._given
        return [
            Server(re.sub(f"(?<!/){re.escape(found[0])}$", "", prefix), query)
            for prefix, query in self._given
        ]

    def _declared(self, operation: Operation) -> list[Server]:
        declared = operation.servers or self.service.servers
        own = operation.server_variables.items()
        defaults = {name: value for name, value in own if name not in self._chosen}
        if not (servers := self._usable([fill(url, defaults) for url in declared])):
            found = f"only {declared[0]!r}" if declared else "no server"
            raise ValueError(
                f"The API's document gives {found}, so its address is unknown. Pass "
                f'base_url="https://..." or set {self.service.env_prefix}_BASE_URL.'
            )
        return servers

    def token_url(self, operation: Operation, declared: str) -> httpx2.URL:
        """A token endpoint on one of the document's servers moves with `base_url`."""
        base = self.servers(operation)[0].prefix
        url = httpx2.URL(f"{base}/").join(self._filled(declared))
        for server in self._usable(self.service.servers) if self._given else ():
            if declared.startswith(f"{server.prefix}/"):
                return httpx2.URL(base + declared.removeprefix(server.prefix))
            if url.origin == httpx2.URL(server.prefix).origin:
                return httpx2.URL(base).copy_with(raw_path=url.raw_path)
        return url

    def _given_servers(self) -> list[Server]:
        source, given = "base_url", self.options.get("base_url")
        if given is None:
            source = f"{self.service.env_prefix}_BASE_URL"
            if not (given := self.environment.get(source, "").strip()):
                return []
        urls = [given] if isinstance(given, str | httpx2.URL) else list(given)
        servers = self._usable([str(url) for url in urls])
        if not servers or len(servers) < len(urls):
            raise ValueError(f"{source} must be a whole URL, starting with http(s)://.")
        return servers

    def _usable(self, urls: Sequence[str]) -> list[Server]:
        return [server for url in urls if (server := _server(self._filled(url)))]

    def _filled(self, url: str) -> str:
        return fill(url.strip(), self.variables)


def timeouts(timeout: Timeout) -> dict[str, float | None]:
    return httpx2.Timeout(timeout).as_dict()


def _timeout(options: Mapping[str, Any]) -> Timeout:
    """A limit that was set on the caller's own HTTP client outranks our default."""
    timeout: Timeout = options.get("timeout", DEFAULT_TIMEOUT)
    theirs = getattr(options.get("http_client"), "timeout", _HTTPX_TIMEOUT)
    return (
        theirs if timeout is DEFAULT_TIMEOUT and theirs != _HTTPX_TIMEOUT else timeout
    )


def _server(url: str) -> Server | None:
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        return None
    if parsed.scheme not in ("http", "https") or not parsed.host or "{" in url:
        return None
    prefix, _, query = url.partition("#")[0].partition("?")
    return Server(prefix.rstrip("/"), query)


def _variables(service: Service, given: Mapping[str, Any]) -> dict[str, str]:
    if unknown := sorted(given.keys() - service.server_variables.keys()):
        known = ", ".join(service.server_variables) or "none"
        raise ValueError(f"No server has a variable {unknown[0]!r}. Known: {known}.")
    return {**service.server_variables, **{k: str(v) for k, v in given.items()}}


def _user_agent(service: Service) -> str:
    python = f"Python/{sys.version_info.major}.{sys.version_info.minor}"
    return f"{service.name}/{service.version} {python}"
