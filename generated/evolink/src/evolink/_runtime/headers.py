"""Headers as they go on the wire, checked once and cheap to merge."""

import re
from collections.abc import Mapping
from typing import Any

from .parameters import plain, text_of
from .values import omit

# By lower-case name. None takes out a header that a layer below has set.
WireHeaders = dict[str, tuple[bytes, bytes] | None]

_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def wire_headers(headers: Mapping[str, Any]) -> WireHeaders:
    return {name.lower(): _header(name, value) for name, value in headers.items()}


def _header(name: str, value: Any) -> tuple[bytes, bytes] | None:
    if value is None or value is omit:
        return None
    if not _NAME.fullmatch(name):
        raise ValueError("A header's name may hold only letters, digits and hyphens.")
    text = text_of(plain(value)).strip()
    if _CONTROL.search(text):
        raise ValueError(f"The {name} header holds a line break or control character.")
    return name.encode(), text.encode()
