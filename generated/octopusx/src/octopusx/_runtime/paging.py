"""Walks through the pages of a list."""

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import Any

from .calls import exchange
from .drafts import Draft, draft_request
from .effects import Flow, run, run_async
from .errors import ResponseValidationError
from .models import wire_value
from .operation import FieldPath, Operation, Paging
from .parameters import as_param
from .redirects import follow
from .replies import result
from .sending import Answer, Context

# Cursors that cannot be sent together, since each names a direction.
_OPPOSITES = {"after_id": "before_id", "starting_after": "ending_before"}


class Pages:
    """The items of every page. A page is fetched only when its first item is due."""

    def __init__(
        self, context: Context, operation: Operation, arguments: Mapping[str, Any]
    ) -> None:
        assert operation.paging
        self._context = context
        self._operation = operation
        backwards = _backwards(operation.paging, arguments)
        self._paging: Paging = backwards or operation.paging
        self._edge = 0 if backwards else -1
        self._arguments = _without_override(operation, arguments)
        self._position: Any = self._arguments.get(self._paging.argument or "")
        self._visited = {str(self._position)}
        self._count = 0
        self._last_body: bytes | None = None
        self._next: Draft | None = draft_request(
            operation, self._arguments, context.settings
        )

    def __iter__(self) -> Iterator[Any]:
        while self._next:
            yield from run(self._fetch(self._next))

    async def __aiter__(self) -> AsyncIterator[Any]:
        while self._next:
            for item in await run_async(self._fetch(self._next)):
                yield item

    def _fetch(self, draft: Draft) -> Flow[list[Any]]:
        answer = yield from exchange(self._context, self._operation, draft)
        page = result(self._context, self._operation, answer)
        items = wire_value(page, self._paging.items)
        if not isinstance(items, list) and (items or wire_value(page, ["error"])):
            message = f"A page of {self._operation.call} holds no list of items."
            raise ResponseValidationError(message, body=page)
        self._next = None
        # A server that ignores the position gives the same page for ever.
        if items and answer.response.content == self._last_body:
            return []
        self._last_body = answer.response.content
        self._count += len(items or ())
        has_more = _at(page, self._paging.has_more)
        if has_more is None or has_more:
            self._next = self._following(answer, page, items or [])
        return items or []

    def _following(self, answer: Answer, page: Any, items: list[Any]) -> Draft | None:
        paging = self._paging
        if paging.kind == "link":
            position = _link(paging, answer, page)
        elif paging.kind == "cursor":
            position = _cursor(paging, page, items, self._edge)
        elif _linked(answer, "prev") and not _linked(answer, "next"):
            position = None  # Some servers refuse a number past their last page.
        else:
            position = self._number(page, items)
        if position is None or position == "" or str(position) in self._visited:
            return None
        self._visited.add(str(position))
        self._position = position
        if paging.kind == "link":
            if draft := follow(answer, str(position)):
                return draft
            message = f"The next page of {self._operation.call} has no HTTP address."
            raise ResponseValidationError(message)
        arguments = {**self._arguments, paging.argument or "": position}
        return draft_request(self._operation, arguments, self._context.settings)

    def _number(self, page: Any, items: list[Any]) -> int | None:
        paging, position = self._paging, self._position
        if paging.kind == "page":
            given = position or position == 0
            following = (int(position) if given else paging.first_page) + 1
            passed = self._count
        else:
            following = passed = int(position or 0) + len(items)
        total = _at(page, paging.total)
        # A total below what has already come is an estimate, or counts something else.
        return None if not items or passed == total else following


def _at(page: Any, path: FieldPath | None) -> Any:
    return None if path is None else wire_value(page, path)


def _link(paging: Paging, answer: Answer, page: Any) -> Any:
    if paging.next is not None:
        return wire_value(page, paging.next)
    return _linked(answer, "next")


def _linked(answer: Answer, relation: str) -> str | None:
    for relations, link in answer.response.links.items():
        if relation in (relations or "").lower().split():
            return link["url"]
    return None


def _backwards(paging: Paging, arguments: Mapping[str, Any]) -> Paging | None:
    """A list that was asked for before some item goes on before each first item."""
    opposite = _OPPOSITES.get(paging.argument or "", "")
    if not arguments.get(opposite) or arguments.get(paging.argument or ""):
        return None
    item_cursor = paging.item_cursor or "id"
    return replace(paging, argument=opposite, next=None, item_cursor=item_cursor)


def _cursor(paging: Paging, page: Any, items: list[Any], edge: int) -> Any:
    cursor = _at(page, paging.next)
    if cursor is None and items and paging.item_cursor:
        return wire_value(items[edge], [paging.item_cursor])
    return cursor


def _without_override(
    operation: Operation, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    """A position given in `extra_query` is where to start, not where to stay."""
    moved = dict(arguments)
    name = operation.paging and operation.paging.argument
    if name and name in operation.query and arguments.get("extra_query"):
        extra = moved["extra_query"] = dict(arguments["extra_query"])
        moved[name] = extra.pop(as_param(operation.query[name]).name, moved.get(name))
    return moved
