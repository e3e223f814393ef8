"""A page's drafts as one OpenAPI document, and what must be said about it."""

import re
from collections import defaultdict
from typing import Any

from sdkloom.diagnostics import Diagnostics, Location
from sdkloom.sources.document import Document, Page
from sdkloom.sources.prose import access
from sdkloom.sources.prose.blocks import LABEL, Heading, plain
from sdkloom.sources.prose.draft import Draft
from sdkloom.sources.prose.operations import ERROR_SCHEMA, OperationWriter
from sdkloom.sources.prose.shapes import Shape
from sdkloom.sources.prose.survey import Survey

_EVENTS = re.compile(r"\bSSE\b|event-stream|server-sent|data: \[DONE\]", re.I | re.A)
_OVERLAY = "Add what is missing in an overlay."


def write_document(
    page: Page, survey: Survey, site: access.Access, diagnostics: Diagnostics
) -> Document:
    drafts = list(survey.drafts.values())
    lines = {"": drafts[0].line}
    servers = [access.server(draft, site.base) for draft in drafts]
    main = next(filter(None, servers), "")
    usual = access.page_schemes(drafts, survey.blocks) or site.schemes
    schemes, error = dict(usual), _error_shape(survey)
    says_events = bool(_EVENTS.search(page.text))
    paths: dict[str, Any] = defaultdict(dict)
    for draft, server in zip(drafts, servers, strict=True):
        own = access.own_schemes(draft) or usual
        writer = OperationWriter(draft, lines, _stream_type(draft, says_events))
        operation = writer.write(own, has_error_schema=bool(error))
        if server not in ("", main):
            operation["servers"] = [{"url": server}]
        if own != usual:
            operation["security"] = _requirement(own, schemes)
        paths[draft.endpoint.path][draft.endpoint.method.lower()] = operation
    schemas = {"ErrorResponse": error.schema(ERROR_SCHEMA, lines)} if error else {}
    data = _filled(
        openapi="3.1.0",
        info=_info(survey),
        servers=main and [{"url": main}],
        security=usual and _requirement(usual, schemes),
        paths=paths,
        components=_filled(schemas=schemas, securitySchemes=schemes),
    )
    if usual is access.ASSUMED:
        diagnostics.warn(
            "prose-auth-assumed",
            "The page does not say what goes in Authorization; Bearer is assumed.",
            "If that is wrong, correct the security scheme in an overlay.",
            location=Location(page.address, drafts[0].line),
        )
    _report(page, survey, bool(main), diagnostics)

    def locate(pointer: str) -> Location:
        while pointer not in lines:
            pointer = pointer.rpartition("/")[0]
        return Location(page.address, lines[pointer])

    return Document(access.redacted(data), locate)


def _filled(**members: Any) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value}


def _requirement(own: dict[str, Any], schemes: dict[str, Any]) -> list[Any]:
    """Adds `own` to `schemes`; a second key goes by its parameter's name."""
    names = []
    for name, scheme in own.items():
        names.append(name if schemes.get(name, scheme) == scheme else scheme["name"])
        schemes[names[-1]] = scheme
    return [{name: [] for name in names}]


def _info(survey: Survey) -> dict[str, str]:
    titles = (
        plain(block.text)
        for block in survey.blocks
        if isinstance(block, Heading) and block.level < LABEL
    )
    return {"title": next(titles, "") or "API", "version": "unversioned"}


def _stream_type(draft: Draft, says_events: bool) -> str:
    form = draft.media_types.get("stream")
    if form == "events" or says_events:
        return "text/event-stream"
    return "application/x-ndjson" if form else ""


def _error_shape(survey: Survey) -> Shape | None:
    """One shape for all of a page's errors, since few pages show each of them."""
    error, drafts = Shape(), [survey.common, *survey.drafts.values()]
    for draft in drafts:
        for name, shape in draft.roots["error"].properties.items():
            error.holder().add(name, shape)
    for draft in drafts:
        for line, value in draft.samples["error"]:
            error.line = error.line or line
            error.observe(value, line, sent=False)
    return error if error.types else None


def _report(
    page: Page, survey: Survey, has_server: bool, diagnostics: Diagnostics
) -> None:
    def warn(code: str, message: str, line: int, remedy: str = _OVERLAY) -> None:
        diagnostics.warn(code, message, remedy, location=Location(page.address, line))

    drafts = list(survey.drafts.values())
    says_events = bool(_EVENTS.search(page.text))
    names = [f"{each.endpoint.method} {each.endpoint.path}" for each in drafts]
    diagnostics.note(
        "prose-inferred",
        f"Inferred from prose, as the page has no OpenAPI: {', '.join(names)}.",
        "Check the draft against the page, and correct it in an overlay.",
        location=Location(page.address, drafts[0].line),
    )
    if not has_server:
        message = "The page names no server, or only a placeholder."
        remedy = "Pass base_url to the client, or add `servers` in an overlay."
        warn("prose-no-server", message, drafts[0].line, remedy)
    for name, draft in zip(names, drafts, strict=True):
        for code, nameless, problem in (
            ("prose-nameless-rows", True, "have no names, so they gave no fields"),
            ("prose-unplaced-rows", False, "do not say which object they belong to"),
        ):
            if tables := [each for each in draft.unread if each.nameless == nameless]:
                count = sum(len(each.rows) for each in tables)
                places = ", ".join(f"{t.where} (line {t.line})" for t in tables)
                message = f"{name}: {count} table rows {problem}: {places}."
                warn(code, message, tables[0].line)
        if draft.roots["stream"].properties and not _stream_type(draft, says_events):
            message = f"{name}: the page lists a stream's fields but not its framing."
            warn("prose-stream-unread", message, draft.line)
        for field, shape in draft.roots["path"].properties.items():
            if field not in draft.endpoint.variables:
                message = f"{name}: the path parameter {field} is not in the path."
                warn("prose-unplaced-rows", message, shape.line)
    for endpoint, line in survey.skipped.items():
        message = f"{endpoint.method} {endpoint.path} was left out: it is not described as part of this API."
        location = Location(page.address, line)
        diagnostics.note("prose-example-skipped", message, _OVERLAY, location=location)
    for line in survey.broken:
        warn("prose-example-unread", "This example could not be read as JSON.", line)
