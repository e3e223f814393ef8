"""Streams that have no sentinel, but whose first event promises a certain last one."""

import re


def _field(name: str, value: str) -> str:
    """Quotes inside a JSON string are escaped, so an event's text never matches."""
    return rf'"{name}"\s*:\s*{value}'


# All that the first event must hold, and what a later one then has to.
_PROMISES = [
    (
        [_field("type", r'"response\.created"')],
        _field("type", r'"response\.(completed|incomplete|cancelled|failed|done)"'),
    ),
    ([_field("type", '"message[-_]start"')], _field("type", '"message[-_](stop|end)"')),
    ([_field("event_type", '"stream-start"')], _field("event_type", '"stream-end"')),
    ([_field("model", '"'), _field("done", "false")], _field("done", "true")),
    (
        [_field("candidates", r"\["), _field("modelVersion", '"')],
        _field("finishReason", '"'),
    ),
]


def promised_by(first: bytes) -> re.Pattern[bytes] | None:
    for signs, last in _PROMISES:
        if all(re.search(sign.encode(), first) for sign in signs):
            return re.compile(last.encode())
    return None
