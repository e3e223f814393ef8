"""Follows redirects and links, leaving credentials behind at another origin."""

from dataclasses import replace
from urllib.parse import unquote

import httpx2

from .drafts import Draft
from .sending import Answer

MAX_REDIRECTS = 20


def after_redirect(answer: Answer) -> Draft | None:
    """The request that a redirect asks for, or None if there is none to follow."""
    response = answer.response
    if not response.has_redirect_location:
        return None
    draft = follow(answer, response.headers["location"])
    if draft is None or draft.url is None:
        return None
    status, method = response.status_code, draft.method
    if status == 302 and method == "POST" and _only_host_moved(response.url, draft.url):
        # A GET there would pass for success, and the POST may have been processed.
        return None
    if (status == 303 and method != "HEAD") or (status == 302 and method == "POST"):
        headers = draft.headers | {"content-type": None, "content-length": None}
        return replace(draft, method="GET", content=None, headers=headers)
    return draft if draft.is_whole else None


def follow(answer: Answer, link: str) -> Draft | None:
    """The same request at another address, or None if that is no HTTP address."""
    here = answer.response.url
    try:
        url = here.join(link)
    except (httpx2.InvalidURL, ValueError):
        return None
    if url.scheme not in ("http", "https") or not url.host:
        return None
    trusted = answer.draft.trusted and url.origin == here.origin
    if trusted and here.userinfo:
        url = url.copy_with(userinfo=here.userinfo)
    elif answer.draft.trusted and not trusted:
        url = _without(answer.redact.secrets(), url)
    return replace(answer.draft, url=url, trusted=trusted)


def _only_host_moved(old: httpx2.URL, new: httpx2.URL) -> bool:
    return old.path == new.path and old.origin != new.origin


def _without(secrets: set[str], url: httpx2.URL) -> httpx2.URL:
    """Servers often copy the query that they got, key included, into a link."""
    parts = url.query.decode().split("&")
    kept = [part for part in parts if unquote(part.partition("=")[2]) not in secrets]
    return (
        url if kept == parts else url.copy_with(query="&".join(kept).encode() or None)
    )
