"""Finds, quickly, the schemas in which the slow validator could find no fault."""

from functools import cache
from typing import Any

import jsonschema_rs

from sdkloom.sources.grammar import ref_of, version_of, walk

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
# Keywords that it holds to more than JSON Schema's own metaschema does.
SPECIAL = frozenset(
    "default discriminator xml externalDocs pattern patternProperties $schema".split()
)


@cache
def metaschema(draft: str) -> jsonschema_rs.Validator:
    schema = {"$schema": draft, "$ref": draft}
    return jsonschema_rs.validator_for(schema, validate_formats=True, offline=True)


def metaschema_of(data: dict[str, Any]) -> jsonschema_rs.Validator:
    return metaschema(DRAFT_4 if version_of(data) < "3.1" else DRAFT_2020)


def references_if_sound(data: dict[str, Any], schema: Any) -> list[Any] | None:
    """The references in a schema that needs no closer look; None if it needs one."""
    if not isinstance(schema, dict) or "jsonSchemaDialect" in data:
        return None
    references = []
    for _, kind, node in walk(schema, "schema"):
        if kind == "schema" and needs_a_look(node):
            return None
        if kind == "schema" and ref_of(node):
            references.append(node)
    return references if metaschema_of(data).is_valid(schema) else None


def needs_a_look(schema: dict[str, Any]) -> bool:
    return (
        not SPECIAL.isdisjoint(schema)
        or ("allOf" in schema and "required" in schema)
        or isinstance(schema.get("items"), list)
    )
