"""A name and a module for every class and alias, the same from run to run."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b

from sdkloom import ir
from sdkloom.diagnostics import Failure
from sdkloom.plan import bodies
from sdkloom.plan.claims import settle
from sdkloom.plan.directions import reached
from sdkloom.plan.places import Place, find_places, is_class
from sdkloom.plan.words import file_stem

# What a module of types imports.
RESERVED = frozenset(
    """Annotated Any BaseModel False Field FileInput Generic Literal Mapping Never None
    Parsed ParsedT Required Sequence SequenceNotStr Tagged True TypeAlias TypedDict
    """.split()
)
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")
_LONGEST = 120


@dataclass(frozen=True)
class TypeNames:
    """`by_key` and `shapes` are what the manifest keeps for the next run."""

    reply: dict[ir.Type, str]
    request: dict[ir.Type, str]
    parsed: dict[ir.Type, str]
    modules: dict[ir.Type, str]
    by_key: dict[str, str]
    shapes: dict[str, str]


def name_types(
    api: ir.Api,
    calls: Mapping[ir.Operation, str],
    renames: Mapping[str, str],
    remembered: Mapping[str, str],
    remembered_shapes: Mapping[str, str],
) -> TypeNames:
    places = find_places(api, calls)
    shapes = {each.key: _shape(each.node) for each in places}
    earlier = _earlier_keys(shapes, remembered_shapes)
    held = {
        key + suffix: remembered[was + suffix]
        for key, was in earlier.items()
        for suffix in ("", " sent", " parsed")
        if _is_class_name(remembered.get(was + suffix, ""))
    }
    chosen = _chosen(places, renames)
    if chosen:
        held = {k: v for k, v in held.items() if k.removesuffix(" sent") not in chosen}
    stems = _stems(places, chosen | held)

    used = _used(api)
    parsed = {
        api.sole(content.type)
        for operation in api.operations
        if operation.chat and operation.chat.parses
        for response, content in bodies.json_replies(operation)
        if response in operation.successes
    }
    declared = [each for each in places if is_class(each.node) or _is_alias(each)]
    wishes = {}
    for place in declared:
        stem = stems[place.key]
        if place.node in used["request"] and not _is_two_way(place.node):
            wishes[f"{place.key} sent"] = [f"{stem}Param", f"{stem}Dict"]
        if place.node in parsed and is_class(place.node):
            wishes[f"{place.key} parsed"] = [f"{stem}Parsed", f"Parsed{stem}"]
    derived = settle(
        wishes, held=held, taken={*stems.values(), *RESERVED}, numbered="{}{}".format
    )

    names = TypeNames({}, {}, {}, {}, stems | derived, shapes)
    for place in declared:
        node, stem = place.node, stems[place.key]
        names.modules[node] = file_stem(stems[place.root.key])
        if node in used["reply"] or _is_two_way(node):
            names.reply[node] = stem
        if node in used["request"]:
            names.request[node] = derived.get(f"{place.key} sent", stem)
        if f"{place.key} parsed" in derived:
            names.parsed[node] = derived[f"{place.key} parsed"]
    return names


def _is_class_name(name: str) -> bool:
    return _CLASS_NAME.fullmatch(name) is not None and name not in RESERVED


def _is_alias(place: Place) -> bool:
    node = place.node
    is_map = isinstance(node, ir.Object) and bool(ir.children(node))
    return place.named and (is_map or isinstance(node, ir.Enum | ir.Array | ir.Union))


def _is_two_way(node: ir.Type) -> bool:
    """Whether one alias serves both requests and replies."""
    members = node.members if isinstance(node, ir.Union) else (node,)
    return all(
        isinstance(each, ir.Enum)
        or (isinstance(each, ir.Scalar) and not each.format and each.kind != "binary")
        for each in members
    )


def _used(api: ir.Api) -> dict[ir.Direction, set[ir.Type]]:
    """Webhook payloads, and schemas that nothing uses, count as received."""
    named = set(api.types.values())
    sent: list[ir.Type] = []
    received = [hook.body.contents[0].type for hook in api.webhooks if hook.body]
    for operation in api.operations:
        sent += [each.type for each in operation.parameters]
        for content in bodies.sendable(api, operation):
            spread = bodies.variants(api, content)
            # An inline body is spread into keywords, and needs no class of its own.
            sent += [f.type for each in spread for f in each.travelling("request")]
            sent += [each for each in spread if each in named]
            if not spread or isinstance(content.type, ir.Ref):
                sent.append(content.type)
        received += [content.type for _, content in bodies.json_replies(operation)]
        if operation.stream:
            received += [operation.stream.item, *operation.stream.events.values()]
    request = reached(api, sent, "request")
    reply = reached(api, [*received, *(named - request)], "reply")
    return {"request": request, "reply": reply}


def _stems(places: list[Place], held: Mapping[str, str]) -> dict[str, str]:
    """Each place's own name. Outer places go first, as inner ones build on them."""
    depths: dict[str, int] = {}
    layers: dict[int, list[Place]] = defaultdict(list)
    for place in places:
        depths[place.key] = depths[place.within.key] + 1 if place.within else 0
        layers[depths[place.key]].append(place)
    known = {key: [name] for key, name in held.items()}
    stems = settle(known, held=held, numbered="{}{}".format)
    stems = {key: name for key, name in stems.items() if name == held[key]}
    for _, layer in sorted(layers.items()):
        wishes = {
            each.key: _wishes(each, stems[each.within.key] if each.within else "")
            for each in layer
            if each.key not in stems
        }
        taken = {*stems.values(), *RESERVED}
        stems |= settle(wishes, taken=taken, numbered="{}{}".format)
    return {each.key: stems[each.key] for each in places}


def _wishes(place: Place, outer: str) -> list[str]:
    names = [(outer[:_LONGEST] + label[:_LONGEST]) for label in place.labels]
    names += [f"{names[0]}Object", f"{names[0]}Data"]
    return [name if name[:1].isalpha() else f"Type{name}" for name in names]


def _chosen(places: list[Place], renames: Mapping[str, str]) -> dict[str, str]:
    """provider.toml's names by key. It may name a schema or a default class."""
    if not renames:
        return {}
    keys = {name: key for key, name in _stems(places, {}).items()}
    keys |= {each.key: each.key for each in places}
    for old, new in renames.items():
        if old not in keys:
            message = f"[rename.types] names `{old}`, which is no schema or class"
            raise Failure("rename-unknown", message, "Correct it in provider.toml.")
        if not _is_class_name(new) or list(renames.values()).count(new) > 1:
            message = f"`{new}` cannot be the name of `{old}`"
            remedy = "Use an ASCII name with a capital first, that nothing else has."
            raise Failure("rename-invalid", message, remedy)
    return {keys[old]: new for old, new in renames.items()}


def _earlier_keys(shapes: Mapping[str, str], old: Mapping[str, str]) -> dict[str, str]:
    """The key that each place had before: its own, or a lost one of its shape."""
    lost: dict[str, list[str]] = defaultdict(list)
    for key in sorted(old.keys() - shapes.keys(), reverse=True):
        lost[old[key]].append(key)
    earlier = {key: key for key in shapes if key in old}
    for key in sorted(shapes.keys() - old.keys()) if lost else ():
        if lost.get(shapes[key]):
            earlier[key] = lost[shapes[key]].pop()
    return earlier


def _shape(node: ir.Type) -> str:
    """A digest of a type's own level, blind to wording, order and others' names."""
    if isinstance(node, ir.Object):
        parts = [f"{f.name} {f.required} {_outline(f.type)}" for f in node.fields]
    else:
        parts = [_outline(each) for each in (node, *ir.children(node))]
    text = "\n".join(sorted(parts)).encode(errors="replace")
    return blake2b(text, digest_size=4).hexdigest()


def _outline(node: ir.Type) -> str:
    if isinstance(node, ir.Enum):
        return str(sorted(map(str, node.values)))
    return node.kind if isinstance(node, ir.Scalar) else ""
