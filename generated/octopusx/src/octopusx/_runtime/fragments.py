"""Adding up JSON that arrives in pieces, in time that grows only with its size."""

from collections.abc import Iterable
from typing import Any

from .models import wire_value

# Said again with each piece, where any other string is continued.
_LABELS = frozenset({"role", "id", "type", "format", "channel", "name"})


class _Text(list[str]):
    """A string that is still growing."""


class _Items(list[Any]):
    """A list that is still growing, with the latest item to bear each `index`."""

    def __init__(self, items: Iterable[Any]) -> None:
        super().__init__(items)
        self.numbered: dict[str, dict[str, Any]] = {}


def objects(values: Any) -> Iterable[dict[str, Any]]:
    if isinstance(values, str | dict) or not isinstance(values, Iterable):
        return ()
    return (each for each in values if isinstance(each, dict))


def add(whole: dict[str, Any], piece: dict[str, Any]) -> None:
    for key, value in piece.items():
        if value is None:
            whole.setdefault(key, None)
        elif isinstance(value, str):
            _add_text(whole, key, value)
        elif isinstance(value, dict):
            if not isinstance(whole.get(key), dict):
                whole[key] = {}
            add(whole[key], value)
        elif isinstance(value, list):
            items = _items_at(whole, key)
            for each in value:
                _add_item(items, each, key)
        else:
            whole[key] = value


def overwrite(whole: dict[str, Any], piece: dict[str, Any]) -> None:
    """Later values win, but nothing is lost to a null or an empty one."""
    for key, value in piece.items():
        if value or key not in whole or whole[key] is None:
            whole[key] = value


def finished(value: Any) -> Any:
    if isinstance(value, _Text):
        # A piece may end halfway through a surrogate pair.
        joined = "".join(value).encode("utf-16-le", "surrogatepass")
        return joined.decode("utf-16-le", "surrogatepass")
    if isinstance(value, dict):
        return {key: finished(each) for key, each in value.items()}
    return [finished(each) for each in value] if isinstance(value, list) else value


def _items_at(whole: dict[str, Any], key: str) -> _Items:
    """Text that has come so far becomes the first part."""
    held = whole.get(key)
    if isinstance(held, _Items):
        return held
    if isinstance(held, str | _Text):
        held = [_text_part(text)] if (text := finished(held)) else []
    items = whole[key] = _Items(held if isinstance(held, list) else ())
    return items


def _text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _add_text(whole: dict[str, Any], key: str, text: str) -> None:
    held = whole.get(key)
    if isinstance(held, _Text):
        held += [text] if text else []
    elif isinstance(held, list):
        if text:
            _add_item(_items_at(whole, key), _text_part(text), key)
    elif key not in _LABELS:
        whole[key] = _Text([held, text] if isinstance(held, str) else [text])
    elif not held or not isinstance(held, str):
        whole[key] = text
    elif key == "name" and text != held:
        whole[key] = held + text


def _add_item(items: _Items, item: Any, key: str) -> None:
    if not isinstance(item, dict):
        items.append(item)
        return
    begun = _continued(items, item, key)
    if begun is None:
        items.append(begun := {})
        items.numbered[str(item.get("index"))] = begun
    add(begun, item)


def _continued(items: _Items, item: dict[str, Any], key: str) -> Any:
    """The item that this one is more of. Some servers number every call 0, or none."""
    begun = None
    if item.get("index") is not None:
        begun = items.numbered.get(str(item["index"]))
    elif key == "tool_calls" or item.get("type") in ("text", "thinking"):
        begun = next(iter(objects(items[-1:])), None)
    if begun is None:
        return None
    if key == "tool_calls":
        return None if _is_another_call(begun, item) else begun
    return None if any(_differs(begun, item, k) for k in ("id", "type")) else begun


def _differs(begun: dict[str, Any], item: dict[str, Any], key: str) -> bool:
    return bool(item.get(key) and begun.get(key) and item[key] != begun[key])


def _is_another_call(begun: dict[str, Any], call: dict[str, Any]) -> bool:
    """Some servers give a call no id, and others a new one with each fragment."""
    name, more = (wire_value(call, ("function", k)) for k in ("name", "arguments"))
    if _differs(begun, call, "id"):
        return bool(name or not more)
    if call.get("id") or not name or not str(more).startswith("{"):
        return False
    so_far = wire_value(begun, ("function", "arguments"))
    return isinstance(so_far, _Text) and so_far[-1].endswith("}")
