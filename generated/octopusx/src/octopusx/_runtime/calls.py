"""One call from its arguments to its result."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from . import replies
from .drafts import Draft, draft_request
from .effects import Flow
from .operation import Operation
from .redirects import MAX_REDIRECTS, after_redirect
from .sending import Answer, Context, send


def call(
    context: Context, operation: Operation, arguments: Mapping[str, Any]
) -> Flow[Any]:
    answer = yield from ask(context, operation, arguments)
    return replies.result(context, operation, answer)


def ask(
    context: Context, operation: Operation, arguments: Mapping[str, Any]
) -> Flow[Answer]:
    return exchange(
        context, operation, draft_request(operation, arguments, context.settings)
    )


def exchange(context: Context, operation: Operation, draft: Draft) -> Flow[Answer]:
    """The successful answer at the end of any redirects. Each hop has its own
    retries, so a failure further on never repeats the first request."""
    answer = yield from _send_with_credentials(context, operation, draft)
    for _ in range(MAX_REDIRECTS):
        if (following := after_redirect(answer)) is None:
            break
        answer = yield from _send_with_credentials(context, operation, following)
    if not replies.is_success(operation, answer.response):
        raise replies.status_error(context.settings, operation, answer)
    return answer


def _send_with_credentials(
    context: Context, operation: Operation, draft: Draft
) -> Flow[Answer]:
    access = context.settings.credentials.access(operation)
    keep_open = partial(replies.stays_open, operation, draft.streams)
    if not (access.grants and draft.trusted):
        return (yield from send(context, operation, draft, access, keep_open))
    from .oauth import with_tokens

    first = yield from with_tokens(context, operation, access, None)
    answer = yield from send(context, operation, draft, first, keep_open)
    if answer.response.status_code != 401:
        return answer
    second = yield from with_tokens(context, operation, access, first)
    if not draft.is_whole:
        return answer
    return (yield from send(context, operation, draft, second, keep_open))
