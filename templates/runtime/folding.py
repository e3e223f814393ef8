"""The kinds of stream whose events add up to an ordinary reply."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from . import folding_chat, folding_messages


class Dialect(NamedTuple):
    """`fold` and `is_whole` take events as plain JSON, and `text` a typed one."""

    fold: Callable[[Iterable[Any]], Any]
    is_whole: Callable[[Iterable[Any]], bool]
    text: Callable[[Any], str]


DIALECTS = {
    name: Dialect(module.fold, module.is_whole, module.text)
    for name, module in (("chat", folding_chat), ("messages", folding_messages))
}
