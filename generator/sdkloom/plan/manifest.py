"""What sdkloom.json records of a plan, and what the next plan recalls from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sdkloom import ir
from sdkloom.plan.sdk import Endpoint, Sdk

Manifest = dict[str, Any]
FORMAT = 1
FIRST_VERSION = "0.1.0"


@dataclass(frozen=True)
class Memory:
    """The names that an earlier run gave out. Operations go by their key."""

    version: str = FIRST_VERSION
    calls: dict[str, str] = field(default_factory=dict)
    arguments: dict[str, dict[tuple[str, str | None], str]] = field(
        default_factory=dict
    )
    credentials: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, str] = field(default_factory=dict)
    homes: dict[str, str] = field(default_factory=dict)
    fields: dict[str, dict[str, str]] = field(default_factory=dict)


def recall(manifest: Manifest | None, api: ir.Api) -> Memory:
    if not manifest:
        return Memory()
    listed = {f"{o['method']} {o['path']}": o for o in manifest["operations"]}
    operations = listed | dict(
        _respelled(listed, {each.key for each in api.operations})
    )
    return Memory(
        manifest.get("version", FIRST_VERSION),
        {key: each["call"] for key, each in operations.items()},
        {
            key: {(a["in"], a["wire"]): a["name"] for a in each["arguments"]}
            for key, each in operations.items()
        },
        manifest.get("credentials", {}),
        manifest.get("prefixes", {}) | manifest.get("types", {}),
        manifest.get("shapes", {}),
        manifest.get("homes", {}),
        manifest.get("fields", {}),
    )


def _respelled(listed: dict[str, Any], keys: set[str]) -> Iterator[tuple[str, Any]]:
    """Earlier entries for the operations whose placeholders upstream has renamed."""
    lost = {ir.PLACEHOLDER.sub("{}", key): key for key in sorted(listed.keys() - keys)}
    for key in sorted(keys - listed.keys()) if lost else ():
        if was := lost.pop(ir.PLACEHOLDER.sub("{}", key), None):
            now = dict(zip(*map(ir.PLACEHOLDER.findall, (was, key)), strict=True))
            arguments = [
                {**a, "wire": now.get(a["wire"])} if a["in"] == "path" else a
                for a in listed[was]["arguments"]
            ]
            yield key, {**listed[was], "arguments": arguments}


def record(sdk: Sdk) -> Manifest:
    """`prefixes` are names that no class has, but that the names of others begin with."""
    return {
        "format": FORMAT,
        "package": sdk.package,
        "version": sdk.version,
        "operations": [_operation(each) for each in sdk.endpoints],
        "credentials": {each.key: each.argument for each in sdk.credentials},
        "types": dict(sorted(sdk.type_names.items())),
        "prefixes": dict(sorted(sdk.prefixes.items())),
        "shapes": dict(sorted(sdk.shapes.items())),
        **({"homes": dict(sorted(sdk.homes.items()))} if sdk.homes else {}),
        "fields": dict(sorted(sdk.field_names.items())),
        "broken_refs": sorted(set(sdk.api.broken_refs)),
    }


def _operation(endpoint: Endpoint) -> dict[str, Any]:
    operation = endpoint.operation
    return {
        "method": operation.method,
        "path": operation.path,
        "operation_id": operation.id,
        "call": endpoint.call,
        "streams": operation.stream is not None,
        "helpers": [each.name for each in endpoint.helpers],
        "arguments": [
            {"name": a.name, "wire": a.wire, "in": a.place, "required": a.required}
            for a in endpoint.method.signature.arguments
        ],
    }
