"""Sources as provider.toml keeps them: free of secrets and of this checkout's place."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

STDIN = "-"

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_SECRET = re.compile(
    r"token|secret|passw|pwd|credential|signature|session|jwt|auth|key$"
    r"|^(sig|code|pass|pat)$|^x-(amz|goog)-",
    re.IGNORECASE,
)


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not _SECRET.search(unquote(pair.split("=")[0]))]
    if "@" not in parts.netloc and kept == pairs:
        return url
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="&".join(kept), fragment="").geturl()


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
