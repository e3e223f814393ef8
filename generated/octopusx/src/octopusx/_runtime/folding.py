"""The kinds of stream whose events add up to an ordinary reply."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from . import folding_chat as chat
from . import folding_messages as messages
from . import folding_responses as responses


class Dialect(NamedTuple):
    """`fold` and `is_whole` take events as plain JSON, the others a typed one.

    A stream ends at an event that `is_last`, where there is one. Otherwise it ends at
    its sentinel, and if its body ends first, `is_whole` decides.
    """

    fold: Callable[[Iterable[Any]], Any]
    text: Callable[[Any], str]
    is_whole: Callable[[Iterable[Any]], bool] = lambda events: False
    is_last: Callable[[Any], bool] | None = None


DIALECTS = {
    "chat": Dialect(chat.fold, chat.text, is_whole=chat.is_whole),
    "messages": Dialect(messages.fold, messages.text, is_last=messages.is_last),
    "responses": Dialect(responses.fold, responses.text, is_last=responses.is_last),
}
