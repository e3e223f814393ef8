"""Keeps secrets out of errors and logs."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import cached_property
from urllib.parse import quote, quote_plus

import httpx2

from .credentials import basic_token

MASK = "[hidden]"

_SECRET_NAME = re.compile(
    r"authorization|cookie|api.?key|(?<!page.)(?<!page)token$|secret|passw|signature"
    r"|(?<!idempotency)[-_]key$|^x-auth$",
    re.IGNORECASE,
)
# Under these names, only a long value is taken for a secret.
_DOUBTFUL_NAME = re.compile("key|sig|code", re.IGNORECASE)
_SHORTEST = 6


class Redactor:
    """Hides the `known` secrets, and whatever `request` carries under a name that
    suggests one. It costs nothing until it is first used."""

    def __init__(self, known: Iterable[str], request: httpx2.Request) -> None:
        self._known = known
        self._request = request

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)

    def data(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        return self(text).encode(errors="surrogateescape")

    def headers(self, headers: httpx2.Headers) -> httpx2.Headers:
        return httpx2.Headers([(name, self.data(value)) for name, value in headers.raw])

    def secrets(self) -> set[str]:
        return set(filter(None, [*self._known, *_carried(self._request)]))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        forms = {form for secret in self.secrets() for form in _spellings(secret)}
        patterns = [_pattern(form) for form in sorted(forms, key=len, reverse=True)]
        return re.compile("|".join(patterns) or "(?!)")


def is_secret(name: str, value: str) -> bool:
    doubtful = _DOUBTFUL_NAME.fullmatch(name) and len(value) >= 16
    return bool(doubtful or _SECRET_NAME.search(name))


def _carried(request: httpx2.Request) -> Iterator[str]:
    url = request.url
    if url.userinfo:
        yield url.password or url.username
        yield basic_token(url.username, url.password)
    for name, value in [*request.headers.multi_items(), *url.params.multi_items()]:
        if name == "cookie":
            yield from (each.partition("=")[2] for each in value.split(";"))
        elif is_secret(name, value):
            yield value.rpartition(" ")[2]


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret)[1:-1]
    in_url = {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return {secret, in_json, in_json.replace("/", "\\/"), *in_url}


def _pattern(secret: str) -> str:
    """A very short secret also occurs in ordinary words, which must stay readable."""
    if len(secret) >= _SHORTEST:
        return re.escape(secret)
    return rf"(?:(?<==)|(?<=Bearer )){re.escape(secret)}(?![\w-])"


sending: ContextVar[Redactor | None] = ContextVar("sending", default=None)


def _redact_record(record: logging.LogRecord) -> bool:
    if redact := sending.get():
        message = record.getMessage()
        if (hidden := redact(message)) != message:
            record.msg, record.args = hidden, ()
    return True


# These log each URL, query and all, and each reply's headers.
for _name in ("httpx2", "httpcore2.http11", "httpcore2.http2"):
    logging.getLogger(_name).addFilter(_redact_record)
