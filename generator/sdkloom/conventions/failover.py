"""Which later servers stand in for the first."""

import re
from dataclasses import replace

from sdkloom.conventions.settings import Settings
from sdkloom.ir import Api, Operation, Server

_BACKUP = re.compile(
    r"back[- ]?up|fall[- ]?back|fail[- ]?over|stand-?by|alternat(e|ive)"
    r"|备用|備用|备份|备选|后备|容灾|灾备",
    re.IGNORECASE,
)
_NOT_PRODUCTION = re.compile(
    r"(?<![a-z])(sandbox|staging|stage|test(ing|net)?|dev|development|mock|demo|preview"
    r"|uat|qa)(?![a-z])|沙箱|沙盒|测试|測試|开发环境|预发",
    re.IGNORECASE,
)
# "Not a backup", or "the backup service": the word is there but not the meaning.
_MEANT_OTHERWISE = re.compile(
    r"\b(not?|never)\b|region|backups\b|不是|非备", re.IGNORECASE
)


def apply(api: Api, settings: Settings) -> Api:
    if settings.everywhere is False:
        return api
    shared = _marked(api.servers, bool(settings.everywhere))

    def servers_of(operation: Operation) -> tuple[Server, ...]:
        if settings.is_off(operation):
            return operation.servers
        if settings.declared(operation) is not None:
            return _marked(operation.servers, True)
        if operation.servers is api.servers:
            return shared
        return _marked(operation.servers, bool(settings.everywhere))

    operations = tuple(
        replace(each, servers=servers_of(each)) if len(each.servers) > 1 else each
        for each in api.operations
    )
    return replace(api, servers=shared, operations=operations)


def _marked(servers: tuple[Server, ...], declared: bool) -> tuple[Server, ...]:
    if len(servers) < 2 or _is_sandbox(servers[0]):
        return servers
    first, *later = servers
    return first, *(replace(e, backup=_stands_in(e, first, declared)) for e in later)


def _stands_in(server: Server, first: Server, declared: bool) -> bool:
    unencrypted = first.url.startswith("https:") and server.url.startswith("http:")
    if unencrypted or _is_sandbox(server):
        return False
    said = server.description
    return declared or bool(_BACKUP.search(said) and not _MEANT_OTHERWISE.search(said))


def _is_sandbox(server: Server) -> bool:
    # The last label of a host (`.dev`, `.test`) says nothing about its purpose.
    address = re.sub(r"\.[a-z]+(?=[:/]|$)", "", server.url, count=1)
    return bool(_NOT_PRODUCTION.search(f"{address} {server.description}"))
