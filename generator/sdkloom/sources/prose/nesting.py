"""Lists that mark where an object's fields begin, but not where they end."""

from typing import Any

from sdkloom.sources.prose.entries import Entry


def restore_depths(entries: list[Entry], examples: list[dict[str, Any]]) -> None:
    """A field stands where an example has it, or else beside the one before it."""
    names = {each.name for each in entries}
    if any("." in name and name.partition(".")[0] in names for name in names):
        return  # The names say it all.
    own = [each for each in examples if entries[0].name in each]
    # What the examples hold for each object that is open, outermost first.
    levels = [own]
    seen: list[set[str]] = [set()]
    is_first = False
    for entry in entries:
        shown = [
            depth
            for depth, objects in enumerate(levels)
            if entry.name not in seen[depth] and any(entry.name in o for o in objects)
        ]
        depth = len(levels) - 1
        if shown and not (is_first and depth):
            depth = shown[-1]
        elif entry.opens and not is_first and not own:
            depth = 0
        elif depth and not is_first:
            entry.said["required"] = "no"  # It may belong further out.
        del levels[depth + 1 :], seen[depth + 1 :]
        seen[depth].add(entry.name)
        entry.depth, is_first = depth, entry.opens
        if entry.opens:
            levels.append(_objects([each.get(entry.name) for each in levels[depth]]))
            seen.append(set())


def _objects(values: list[Any]) -> list[dict[str, Any]]:
    items = (i for each in values for i in (each if isinstance(each, list) else [each]))
    return [each for each in items if isinstance(each, dict)]
