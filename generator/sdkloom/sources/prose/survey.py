"""Which operations a page describes, and a draft of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sdkloom.sources.prose.blocks import Block, Code, Heading
from sdkloom.sources.prose.calls import METHOD, Call, calls_in
from sdkloom.sources.prose.draft import Draft
from sdkloom.sources.prose.endpoints import Endpoint, stated_endpoints
from sdkloom.sources.prose.outline import Context, Part, parts, trails
from sdkloom.sources.prose.reading import Reading
from sdkloom.sources.prose.vocabulary import role_of

Statement = tuple[int, int, Endpoint]

_ID = re.compile(r"/(?:\d++|[^/]*?(?:\d{3}|[_-]\d++$|xxx)[^/]*+|[A-Z_]{4,}+)(?=/|$)")


class Survey:
    """`skipped` has the example requests that gave no operation, by line, and
    `broken` the lines of JSON examples that could not be read."""

    def __init__(self, blocks: Sequence[Block], base: str) -> None:
        self.blocks, self.base = blocks, Endpoint.at("", base)
        self.trails = trails(blocks)
        self.drafts: dict[tuple[str, str], Draft] = {}
        self.skipped: dict[Endpoint, int] = {}
        self.broken: list[int] = []
        self._by_end: dict[str, list[Endpoint]] = defaultdict(list)
        stated = self._stated()
        shown = self._shown(stated)
        self._read(sorted(stated + shown, key=lambda statement: statement[:2]))
        self._drop_unsupported(shown, is_reference=bool(stated))

    def _stated(self) -> list[Statement]:
        found = [
            (index, line, endpoint)
            for index, line, endpoint in stated_endpoints(self.blocks)
            if not (endpoint.origin and self._is_aside(index))
        ]
        # Templates first, so that `GET /tasks/42` is seen as an example of one.
        for _, _, endpoint in sorted(found, key=lambda each: not each[2].variables):
            known = self._known(endpoint)
            is_example = known and (known.key == endpoint.key or endpoint.origin)
            if not is_example and not (known and _ID.search(endpoint.path[:400])):
                self._register(endpoint)
        return [(index, line, self._known(e) or e) for index, line, e in found]

    def _is_aside(self, index: int) -> bool:
        return Context.under(self.trails[index]).side == "other"

    def _register(self, endpoint: Endpoint) -> None:
        self._by_end[_last_segment(endpoint.key[1])].append(endpoint)

    def _known(self, example: Endpoint) -> Endpoint | None:
        """The stated endpoint that fits an example's address most closely."""
        ends = (_last_segment(example.path), "{}")
        fitting = [
            endpoint
            for end in ends
            for endpoint in self._by_end[end]
            if endpoint.prefix_in(example) is not None
        ]
        return max(
            fitting,
            key=lambda each: (each.path.count("/"), -len(each.variables)),
            default=None,
        )

    def _shown(self, stated: list[Statement]) -> list[Statement]:
        """Endpoints that only an example request gives."""
        unknown = [
            (index, block.line, endpoint)
            for index, block in enumerate(self.blocks)
            if isinstance(block, Code)
            for call, _ in calls_in(block.text)
            if re.fullmatch(METHOD, call.method)
            and not self._known(endpoint := Endpoint.at(call.method, call.url))
        ]
        origins = Counter(endpoint.origin for _, _, endpoint in unknown)
        commonest = origins.most_common(1)[0][0] if origins and not stated else None
        home = self.base.origin or commonest
        shown = []
        for index, line, endpoint in unknown:
            if endpoint.origin == home and not _ID.search(endpoint.path[:400]):
                shown.append((index, line, endpoint))
            else:
                self.skipped.setdefault(endpoint, line)
        for endpoint in dict.fromkeys(endpoint for _, _, endpoint in shown):
            self._register(endpoint)
        return shown

    def _read(self, statements: list[Statement]) -> None:
        found = parts(self.blocks, self.trails, statements)
        for part in found:
            draft = Draft(part.endpoint, part.line, part.title, part.summary)
            self.drafts.setdefault(part.endpoint.key, draft)
        shared = Draft(Endpoint("", ""), 0)
        for part in found:
            own, common, first = [], [], self.blocks[part.start].line
            for index in range(part.start, part.end):
                block, trail = self.blocks[index], self.trails[index]
                inner = tuple(
                    h for h in trail if h not in part.above and h.line >= first
                )
                if block not in part.above:
                    is_common = _is_common(part, (*trail, block))
                    (common if is_common else own).append((block, inner))
            for draft, blocks in (
                (self.drafts[part.endpoint.key], own),
                (shared, common),
            ):
                reading = Reading(draft, self._draft_of)
                reading.read(blocks)
                self.broken += reading.broken
        self.errors = [shared, *self.drafts.values()]
        for draft in self.drafts.values():
            for status, said in shared.statuses.items():
                if not status.startswith("2"):
                    draft.statuses.setdefault(status, said)
                    draft.samples[status] += shared.samples[status][:1]

    def _draft_of(self, call: Call) -> Draft | None:
        endpoint = self._known(Endpoint.at(call.method, call.url))
        return self.drafts.get(endpoint.key) if endpoint else None

    def _drop_unsupported(self, shown: list[Statement], is_reference: bool) -> None:
        """An example alone makes a guide: a reference also describes fields."""
        for _, line, endpoint in shown:
            draft = self.drafts.get(endpoint.key)
            if draft and not is_reference and not draft.is_described:
                del self.drafts[endpoint.key]
                self.skipped.setdefault(endpoint, line)


def _last_segment(path: str) -> str:
    segment = path.rstrip("/").rpartition("/")[2]
    return "{}" if "{" in segment else segment


def _is_common(part: Part, trail: Sequence[Block]) -> bool:
    """Whether a block is in a section on errors that stands outside any endpoint's."""
    headings = [each for each in trail if isinstance(each, Heading)]
    outside = [each for each in headings if each not in part.above]
    has_left = len(headings) - len(outside) < len(part.above)
    return has_left and bool(outside) and role_of(outside[0].text).side == "error"
