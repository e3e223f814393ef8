"""MDX pages whose front matter names a spec and one operation in it."""

import copy
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sdkloom import pointers
from sdkloom.diagnostics import Diagnostics, Failure, Location
from sdkloom.sources.bundle import bundle
from sdkloom.sources.document import Document, Page
from sdkloom.sources.grammar import METHODS, follow, lookup, ref_of, walk
from sdkloom.sources.lenient import mapping
from sdkloom.sources.parsing import parse

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---", re.DOTALL)
ENTRY = re.compile(r"^openapi[ \t]*:.*\n([ \t]+.*\n)*", re.MULTILINE)
TARGET = re.compile(
    rf"(?:(?P<spec>.+?)\s+)?(?P<method>{'|'.join(METHODS)}|webhook)\s+(?P<path>\S+)",
    re.IGNORECASE,
)
SECTIONS = ("paths", "webhooks", "components")

# A site's pages often all name one large spec.
_parse_once = lru_cache(maxsize=4)(parse)


def named_operation(text: str, page: Page, diagnostics: Diagnostics) -> list[Document]:
    block = FRONT_MATTER.match(text)
    entry = block and ENTRY.search(text, *block.span(1))
    if not entry:
        return []
    line = text.count("\n", 0, entry.start()) + 1
    here = Location(page.address, line)
    value = parse(entry[0], page.address, line).data["openapi"]
    target = TARGET.fullmatch(str(value).strip())
    if not target or not target["spec"]:
        diagnostics.note(
            "front-matter-without-spec",
            f"The front matter says {value!r}, which is not a spec and an operation.",
            "Give the site's OpenAPI file as a source, if it is not one already.",
            location=here,
        )
        return []
    spec = _read_spec(target["spec"], page, here)
    whole = _parse_once(spec.text, spec.address)
    method, path = target["method"].lower(), target["path"]
    data = _only(whole.data, method, path)
    if data is None or any(not ref.startswith("#") for ref in _refs(data)):
        whole = bundle(parse(spec.text, spec.address), spec, diagnostics)
        data = _only(whole.data, method, path)
    if data is None:
        raise Failure(
            "front-matter-operation-missing",
            f"{target['spec']} has no operation {target['method']} {path}.",
            "Correct the front matter, or give the spec itself as the source.",
            location=here,
        )
    return [Document(copy.deepcopy(data), whole.locate)]


def _read_spec(name: str, page: Page, here: Location) -> Page:
    failures = []
    for place in dict.fromkeys(_places(name, page.address)):
        try:
            return page.read(place)
        except Failure as failure:
            failures.append(failure)
    raise type(failures[0])(
        "front-matter-spec-unreadable",
        f"The spec that the front matter names, {name}, cannot be read: {failures[0]}",
        "Give the folder that holds both the pages and their specs as the source.",
        location=here,
    )


def _places(name: str, address: str) -> Iterator[str]:
    """Where a name from the site's root may be, seen from the page; likeliest first."""
    if "://" in name or name.startswith("."):
        yield name
        return
    name = name.lstrip("/")
    folders = re.split(r"[/\\]", address.split("://")[-1])[1:-1][::-1]
    for depth, folder in enumerate(folders, 1):
        if name.startswith(f"{folder}/"):
            yield "../" * depth + name
    yield from ("../" * depth + name for depth in range(len(folders) + 1))
    yield name.rpartition("/")[2]


def _only(data: dict[str, Any], method: str, path: str) -> dict[str, Any] | None:
    """The document cut down to one operation and what that refers to."""
    section = "webhooks" if method == "webhook" else "paths"
    item = mapping(follow(data, mapping(data.get(section)).get(path))[0])
    if method != "webhook":
        item = {k: v for k, v in item.items() if k == method or k not in METHODS}
    if not item.keys() & METHODS:
        return None
    kept = {key: value for key, value in data.items() if key not in SECTIONS}
    kept[section] = {path: item}
    schemes = mapping(data.get("components")).get("securitySchemes")
    components = {"securitySchemes": schemes} if schemes else {}
    waiting = list(_refs(kept))
    while waiting:
        ref = waiting.pop()
        match pointers.split(pointers.of_ref(ref)):
            case ["components", kind, name, *_] if name not in components.get(kind, ()):
                found = lookup(data, pointers.join("/components", kind, name))
                if found is not None:
                    components.setdefault(kind, {})[name] = found
                    waiting += _refs({"components": {kind: {name: found}}})
    return kept | {"components": components}


def _refs(data: dict[str, Any]) -> Iterator[str]:
    for _, kind, each in walk(data):
        if ref := ref_of(each):
            yield ref
        if kind == "discriminator":
            for ref in map(str, mapping(each.get("mapping")).values()):
                yield ref if "/" in ref else f"#/components/schemas/{ref}"
