"""Events of an operation in the common responses format, where its page lists none."""

from sdkloom.conventions.editing import INTEGER, Editor, qualifier_of
from sdkloom.conventions.looking import fields_of, json_reply, request_of, type_at
from sdkloom.ir import ANY, STRING, Field, Meta, Object, Operation, Ref

_TEXTS = ("delta", "text", "arguments", "item_id")
_NUMBERS = ("sequence_number", "output_index", "content_index")
_ABOUT = "One step of a streamed response. Its `type` says which fields it has."


def response_event(editor: Editor, operation: Operation) -> Ref | None:
    """One open object for every kind of event, since gateways add their own."""
    api, reply = editor.api, json_reply(operation)
    takes_input = "input" in fields_of(api, request_of(operation))
    if not takes_input or not operation.route.endswith("/responses"):
        return None
    qualifier = qualifier_of(operation)
    so_far = Object(tuple(map(editor.loose, fields_of(api, reply).values())))
    optional = (
        *(Field(name, STRING) for name in _TEXTS),
        *(Field(name, INTEGER) for name in _NUMBERS),
        Field("item", type_at(api, reply, ("output", "[]")) or ANY),
        Field("response", editor.add("ResponseSoFar", so_far, qualifier)),
    )
    fields = (Field("type", STRING, True), *map(editor.loose, optional))
    event = Object(fields, meta=Meta(description=_ABOUT))
    return editor.add("ResponseEvent", event, qualifier)
