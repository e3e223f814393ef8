"""The tables in which generated code describes its API.

A type is given as the text of an annotation, such as `list[_t.Pet]`, so that no
model is loaded before a reply needs it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

FieldPath = Sequence[str]


@dataclass(frozen=True)
class Param:
    """A wire name that is not written in its place's default way. `encodings` is for
    the fields of a whole query."""

    name: str
    style: str | None = None
    explode: bool | None = None
    allow_reserved: bool = False
    media_type: str | None = None
    encodings: Mapping[str, "Param"] = field(default_factory=dict)


# Python argument names, each with its wire name.
Arguments = Mapping[str, str | Param]


@dataclass(frozen=True)
class Body:
    """`fields`, one whole `argument`, or either; `encodings` is keyed by wire name.

    With `or_multipart`, a call that passes a file is sent as multipart instead.
    `files` are the wire names that hold files. A file that is the whole body has one
    of `file_types`, if there is a choice.
    """

    kind: Literal["json", "form", "multipart", "text", "binary", "jsonl"]
    media_type: str
    fields: Mapping[str, str] = field(default_factory=dict)
    argument: str | None = None
    required: bool = True
    encodings: Mapping[str, Param] = field(default_factory=dict)
    files: Sequence[str] = ()
    or_multipart: bool = False
    file_types: Sequence[str] = ()


@dataclass(frozen=True)
class Reply:
    """One media type of one status; `type` is for `json`."""

    kind: Literal["json", "text", "binary"]
    media_type: str
    type: str = "Any"


@dataclass(frozen=True)
class Streaming:
    """`flag` is the argument that turns the stream on; without one it is always on,
    unless it is `optional`: then the reply's media type decides.

    `events` gives the type for an event's name, and `item` for any other event.
    """

    format: Literal["sse", "jsonl"]
    item: str
    events: Mapping[str, str] = field(default_factory=dict)
    flag: str | None = None
    flag_default: bool = False
    sentinel: str | None = None
    dialect: Literal["chat", "messages", "responses"] | None = None
    optional: bool = False


@dataclass(frozen=True)
class Paging:
    """`argument` moves from page to page; paths hold wire names.

    A `cursor` is read at `next`, or else from the last item's `item_cursor`. A `link`
    is the URL at `next`, or else the `Link` header.
    """

    kind: Literal["cursor", "page", "offset", "link"]
    items: FieldPath = ()
    argument: str | None = None
    next: FieldPath | None = None
    item_cursor: str | None = None
    has_more: FieldPath | None = None
    total: FieldPath | None = None
    first_page: int = 1


@dataclass(frozen=True)
class Polling:
    """The value at `id` goes into `argument` of the method at the dotted `call`.

    `shared` maps that method's other arguments to the submitting method's own.
    """

    call: str
    argument: str
    id: FieldPath
    status: FieldPath
    succeeded: Sequence[str | int]
    failed: Sequence[str | int]
    error: FieldPath | None = None
    shared: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Scheme:
    """A credential. `arguments` names the client's arguments: the token; the user
    and the password; or for `oauth2` the token and, with a `token_url`, the client's
    id and secret. Each is also read from `<PREFIX>_<ARGUMENT>` in the environment."""

    kind: Literal["token", "basic", "oauth2"]
    arguments: Sequence[str]
    place: Literal["header", "query", "cookie"] = "header"
    name: str = "Authorization"
    prefix: str = ""
    token_url: str | None = None


# Alternatives, each the schemes that go together, with their scopes.
Security = Sequence[Mapping[str, Sequence[str]]]


@dataclass(frozen=True, eq=False)
class Operation:
    """`route` may end in a fixed query. `replies` and `errors` are keyed by `200`,
    `2XX` or `default`. Servers, their variables and `security` default to the
    service's."""

    call: str
    method: str
    route: str
    path: Arguments = field(default_factory=dict)
    query: Arguments = field(default_factory=dict)
    querystring: Arguments = field(default_factory=dict)
    header: Arguments = field(default_factory=dict)
    cookie: Arguments = field(default_factory=dict)
    body: Body | None = None
    replies: Mapping[str, Sequence[Reply]] = field(default_factory=dict)
    errors: Mapping[str, str] = field(default_factory=dict)
    streaming: Streaming | None = None
    paging: Paging | None = None
    polling: Polling | None = None
    servers: Sequence[str] | None = None
    server_variables: Mapping[str, str] = field(default_factory=dict)
    security: Security | None = None
    deprecated: bool = False


@dataclass(frozen=True, eq=False)
class Service:
    """`types` is the import path of the SDK's types. `servers` are tried in order,
    and `server_variables` holds the default for each `{name}` in any server."""

    name: str
    version: str
    env_prefix: str
    types: str
    servers: Sequence[str] = ()
    server_variables: Mapping[str, str] = field(default_factory=dict)
    schemes: Mapping[str, Scheme] = field(default_factory=dict)
    security: Security = ()
