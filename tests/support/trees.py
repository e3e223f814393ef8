"""A folder's whole content, for showing what did and did not change."""

import os


def tree(root):
    """Each path below `root`: a file's bytes, a link's target, None for a folder."""

    def content(path):
        if path.is_symlink():
            return os.readlink(path)
        return None if path.is_dir() else path.read_bytes()

    return {p.relative_to(root).as_posix(): content(p) for p in sorted(root.rglob("*"))}
