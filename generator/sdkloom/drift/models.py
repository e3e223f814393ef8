"""The model ids that an API takes, which people follow by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from sdkloom import ir
from sdkloom.drift.members import Member
from sdkloom.drift.notes import Notes
from sdkloom.drift.shapes import Shapes

MODEL_FIELD = "model"
PAGE_EXTENSION = "x-sdkloom-source"


def tell_new_model(model: str, notes: Notes) -> None:
    notes.tell("model-added", f"New model: {model}", new=model, origin=MODEL_FIELD)


def tell_model_removed(model: str, notes: Notes, page: str | None = None) -> None:
    message = f"Model {model} removed"
    notes.tell("model-removed", message, model, origin=MODEL_FIELD, page=page)


def by_model(
    shapes: Shapes, variants: Iterable[Member], field: str
) -> dict[str | None, list[Member]]:
    """The variants for each model id, and under None those that name none."""
    found: dict[str | None, list[Member]] = {}
    for variant in variants:
        for model in tuple(map(str, shapes.listed(variant, field))) or (None,):
            found.setdefault(model, []).append(variant)
    return found


def models_of(shapes: Shapes, operation: ir.Operation) -> dict[str, Member]:
    """Each model id that an operation's body lists, with a variant that takes it."""
    if not operation.body:
        return {}
    body = shapes.choice(operation.body.contents[0].type)
    found = by_model(shapes, body.members, body.keyed_by or MODEL_FIELD)
    return {model: each[0] for model, each in found.items() if model is not None}


def page_of(*extensions: Mapping[str, Any]) -> str | None:
    """The page that a snapshot remembers, by the last that names one."""
    for each in reversed(extensions):
        if named := each.get(PAGE_EXTENSION):
            return str(named[0] if isinstance(named, list) else named)
    return None


def page_of_variant(variant: Member) -> str | None:
    return page_of(*(meta.unmodelled for meta in variant.metas))
