"""What the status of a task means."""

import re
from dataclasses import dataclass

from sdkloom.conventions.looking import fields_of, is_kind, plain, values_of
from sdkloom.ir import Api, Field, FieldPath, Type

_NAMES = ("status", "state", "taskstatus", "jobstatus", "taskstate", "processingstatus")
_ERRORS = "error lasterror errors errormessage failmsg failreason failurereason".split()
_ERRORS += ["failure", "taskstatusmsg", "statusmessage", "details"]
_SUCCEEDED = re.compile(r"completed?|succe(ss|ssful|ed|eded)|done|finished|ready|ended")
_FAILED = re.compile(
    r"\w*(fail(ed|ure)?|error(ed)?|cancell?ed|moderated|notfound)|expired|timed?out"
    r"|aborted|rejected"
)
_RUNNING = re.compile(
    r"pending|(in)?queued?|queu(e)?ing|(pre)?processing|running|inprogress|waiting"
    r"|generating|validating(files)?|finalizing|cancell?ing|cancell?ationrequested"
    r"|cancelrequested|submitted|start(ing|ed)|notstart(ed)?|created|scheduled|preparing"
    r"|uploading|compressing|initializing|throttled|dreaming|rendering|validated"
)


@dataclass(frozen=True)
class Status:
    """Where a reply tells how far its task is, and the values that it may hold."""

    path: FieldPath
    succeeded: tuple[str, ...]
    failed: tuple[str, ...]
    running: tuple[str, ...]
    error: FieldPath | None
    listed: bool

    @property
    def values(self) -> set[str]:
        return {*self.succeeded, *self.failed, *self.running}


def holders(api: Api, reply: Type | None) -> list[tuple[FieldPath, dict[str, Field]]]:
    """The reply's fields by plain name, and those of the wrapper around a task."""
    found = [((), fields_of(api, reply))]
    wrappers = (found[0][1].get(name) for name in ("data", "output", "task"))
    inner = [((e.name,), fields_of(api, e.type)) for e in wrappers if e]
    return [
        (path, {plain(name): field for name, field in fields.items()})
        for path, fields in (*inner, *found)
    ]


def status_of(api: Api, reply: Type | None) -> Status | None:
    """None unless every value is understood: an unknown one might never change."""
    for holder, fields in holders(api, reply):
        for field in (fields[name] for name in _NAMES if name in fields):
            listed = [str(each) for each in values_of(api, field.type)]
            values = dict.fromkeys(listed or _mentioned(api, field.type))
            succeeded, failed, running = (
                tuple(each for each in values if kind.fullmatch(plain(each)))
                for kind in (_SUCCEEDED, _FAILED, _RUNNING)
            )
            error = next(
                ((*holder, fields[e].name) for e in _ERRORS if e in fields), None
            )
            status = Status(
                (*holder, field.name), succeeded, failed, running, error, bool(listed)
            )
            if running and succeeded and status.values == set(values):
                return status
    return None


def _mentioned(api: Api, node: Type) -> list[str]:
    """The statuses that a plain string's description names, if they include a failure."""
    if not is_kind(api, node, "string"):
        return []
    words = re.findall(r"[A-Za-z_]+", node.meta.description)
    kinds = (_SUCCEEDED, _FAILED, _RUNNING)
    found = [e for e in words if any(kind.fullmatch(plain(e)) for kind in kinds)]
    return found if any(_FAILED.fullmatch(plain(each)) for each in found) else []
