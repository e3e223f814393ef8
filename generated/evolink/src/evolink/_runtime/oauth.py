"""Exchanges OAuth2 client credentials for tokens, and keeps them until they expire."""

import math
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus, urlencode

import httpx2

from .credentials import Access, Grant, basic_token
from .drafts import Draft
from .effects import Flow
from .errors import ResponseValidationError
from .headers import wire_headers
from .operation import Operation
from .replies import status_error
from .sending import Answer, Context, send

_TOKEN_CALL = Operation("the OAuth2 token request", "POST", "", security=())
_FORM = {
    "Content-Type": "application/x-www-form-urlencoded",
    "Accept": "application/json",
}
_MARGIN = 30


@dataclass(repr=False)
class Token:
    lock: Any
    value: str = ""
    good_until: float = -math.inf


def with_tokens(
    context: Context, operation: Operation, access: Access, refused: Access | None
) -> Flow[Access]:
    """`access` with a token for each grant, and none of those in `refused`."""
    for scheme, grant in access.grants:
        url = context.settings.token_url(operation, grant.token_url)
        fresh = Token(context.effects.new_lock())
        token = context.effects.tokens.setdefault((url, grant), fresh)
        yield token.lock.acquire()
        try:
            was_refused = refused is not None and token.value in refused.secrets
            if was_refused or time.monotonic() >= token.good_until:
                token.value, token.good_until = yield from _fetch(context, url, grant)
            access = access.with_token(scheme, token.value)
        finally:
            token.lock.release()
    return access


def _fetch(context: Context, url: httpx2.URL, grant: Grant) -> Flow[tuple[str, float]]:
    asked = time.monotonic()
    answer = yield from _ask(context, url, grant, in_body=False)
    if answer.response.status_code in (400, 401):
        # Every server should take the secret as basic auth, but many want it here.
        answer = yield from _ask(context, url, grant, in_body=True)
    if not answer.response.is_success:
        raise status_error(context.settings, _TOKEN_CALL, answer)
    if not (found := _read(answer.response)):
        raise ResponseValidationError(
            "The OAuth2 server's reply holds no access_token."
        )
    value, lifetime = found
    return value, asked + max(lifetime - _MARGIN, lifetime / 2)


def _ask(
    context: Context, url: httpx2.URL, grant: Grant, in_body: bool
) -> Flow[Answer]:
    form = {"grant_type": "client_credentials"}
    if grant.scopes:
        form["scope"] = " ".join(grant.scopes)
    headers = dict(_FORM)
    if in_body:
        form |= {"client_id": grant.client_id, "client_secret": grant.client_secret}
    else:
        pair = quote_plus(grant.client_id), quote_plus(grant.client_secret)
        headers["Authorization"] = f"Basic {basic_token(*pair)}"
    draft = Draft("POST", "", wire_headers(headers), context.settings.timeouts)
    draft.url, draft.content = url, urlencode(form).encode()
    return send(context, _TOKEN_CALL, draft, Access(), lambda response: False)


def _read(response: httpx2.Response) -> tuple[str, float] | None:
    try:
        reply = response.json()
        value, lifetime = reply["access_token"], reply.get("expires_in")
        seconds = math.inf if lifetime is None else float(lifetime)
    except (ValueError, LookupError, TypeError):
        return None
    return (value, seconds) if value and isinstance(value, str) else None
