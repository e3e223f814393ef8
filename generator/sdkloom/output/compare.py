"""How a folder differs from what would be generated into it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sdkloom.output.folder import Folder, digest, encode
from sdkloom.output.manifest import MANIFEST, dump
from sdkloom.plan.manifest import Manifest

Kind = Literal["missing", "stale", "edited", "foreign", "extra", "abandoned"]

_MEANINGS: dict[Kind, str] = {
    "missing": "is missing",
    "stale": "is out of date",
    "edited": "was edited by hand",
    "foreign": "was not written by sdkloom",
    "extra": "is no longer generated",
    "abandoned": "is no longer generated, and was edited by hand",
}


@dataclass(frozen=True, slots=True)
class Difference:
    """`found` is the file's state on disk, `wanted` what it should hold."""

    path: str
    kind: Kind
    found: str | None
    wanted: bytes | None

    @property
    def meaning(self) -> str:
        return _MEANINGS[self.kind]

    @property
    def would_lose_work(self) -> bool:
        return self.kind in ("edited", "foreign")


def compare(
    root: Path,
    files: Mapping[str, str],
    manifest: Manifest,
    previous: Manifest | None,
) -> list[Difference]:
    """Every file that is not as it should be, the manifest last."""
    folder = Folder(root)
    contents = {path: encode(files[path]) for path in sorted(files)}
    digests = {path: digest(data) for path, data in contents.items()}
    listed: dict[str, str] = previous["files"] if previous else {}
    leftovers = list(_leftovers(folder, listed, contents))
    differences = list(leftovers)
    # Where the disk ignores case, a file that is leaving also answers to the new name.
    leaving = {
        (each.path.casefold(), each.found) for each in leftovers if each.kind == "extra"
    }
    for path, data in contents.items():
        found = folder.state(path)
        if found is None or (path.casefold(), found) in leaving:
            differences.append(Difference(path, "missing", None, data))
        elif found != digests[path]:
            differences.append(
                Difference(path, _kind(found, listed.get(path)), found, data)
            )
    text = dump({**manifest, "files": digests})
    if previous is None or json.loads(text) != previous:
        kind: Kind = "stale" if previous else "missing"
        differences.append(
            Difference(MANIFEST, kind, folder.state(MANIFEST), encode(text))
        )
    return differences


def _kind(found: str, listed: str | None) -> Kind:
    if listed is None:
        return "foreign"
    return "stale" if found == listed else "edited"


def _leftovers(
    folder: Folder, listed: Mapping[str, str], wanted: Mapping[str, bytes]
) -> Iterator[Difference]:
    for path in sorted(listed.keys() - wanted.keys()):
        if found := folder.state(path):
            kind: Kind = "extra" if found == listed[path] else "abandoned"
            yield Difference(path, kind, found, None)
