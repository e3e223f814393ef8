"""Sources as provider.toml keeps them: free of secrets and of this checkout's place."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sdkloom.sources.addresses import is_url

STDIN = "-"

_SECRET_NAME = re.compile(
    r"token|secret|passw|pwd|credential|signature|session|jwt|auth|key$"
    r"|^(sig|code|pass|pat)$|^x-(amz|goog)-",
    re.IGNORECASE,
)
_PUBLIC_NAME = re.compile(r"(ref|rev|commit|sha|version|id|path|file|name)$", re.I)
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{20,}(\.[\w=-]{10,})*")


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not _is_secret(unquote(pair))]
    if "@" not in parts.netloc and kept == pairs:
        return url
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="&".join(kept), fragment="").geturl()


def _is_secret(pair: str) -> bool:
    name, _, value = pair.partition("=")
    is_opaque = _OPAQUE.fullmatch(value or name) and not _PUBLIC_NAME.search(name)
    return bool(is_opaque or _SECRET_NAME.search(name))


def for_storing(source: str, folder: Path) -> str:
    """A path becomes relative to `folder`, unless typed absolute and not ours."""
    if is_url(source):
        return without_credentials(source)
    path = Path(source).expanduser()
    if path.is_absolute():
        if not path.resolve().is_relative_to(Path.cwd()):
            return path.as_posix()
        path = path.resolve()
    return Path(os.path.relpath(path, folder)).as_posix()


def from_project(stored: str, folder: Path) -> str:
    """The inverse of `for_storing`: the source as seen from the current directory."""
    if is_url(stored):
        return stored
    return os.path.normpath(folder / os.path.expanduser(stored))
