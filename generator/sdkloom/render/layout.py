"""Breaking long lines as black would, for the few forms that generated code has.

black takes a millisecond a statement, and a large SDK has a hundred thousand. Each
function returns the finished lines of one statement, indented by `depth` levels.
"""

from functools import cache

from sdkloom.plan.source import opening, split

WIDTH = 88
INDENT = "    "


def fits(line: str) -> bool:
    if line.isascii():
        return len(line) <= WIDTH
    from black.strings import str_width

    return str_width(line) <= WIDTH


def expression(text: str, depth: int, before: str = "", after: str = "") -> str:
    """`text` where it may break freely: inside brackets, or as a call."""
    pad = INDENT * depth
    line = f"{pad}{before}{text}{after}"
    if fits(line):
        return line
    first, *others = split(text, " | ")
    if others:
        lines = [expression(first, depth, before)]
        lines += [expression(each, depth, "| ") for each in others[:-1]]
        return "\n".join([*lines, expression(others[-1], depth, "| ", after)])
    return _opened(text, depth, before, after) or line


def _opened(text: str, depth: int, before: str, after: str) -> str | None:
    """`text` broken at its brackets, if it has any with something inside."""
    at = opening(text)
    inside = text[at + 1 : -1]
    if at < 0 or not inside:
        return None
    pad = INDENT * depth
    items = split(inside, ", ")
    is_subscript = text[at] == "[" and (text[:at].rpartition("=")[2][-1:].isalnum())
    if is_subscript and (len(items) == 1 or fits(pad + INDENT + inside)):
        body = expression(inside, depth + 1)
    else:
        body = "\n".join(expression(each, depth + 1, after=",") for each in items)
    return f"{pad}{before}{text[: at + 1]}\n{body}\n{pad}{text[-1]}{after}"


def _wrapped(text: str, depth: int, before: str, after: str) -> str:
    pad = INDENT * depth
    return f"{pad}{before}(\n{expression(text, depth + 1)}\n{pad}){after}"


def _is_union(text: str) -> bool:
    return len(split(text, " | ")) > 1


@cache
def parameter(name: str, annotation: str, default: str, depth: int) -> str:
    after = f" = {default}," if default else ","
    line = f"{INDENT * depth}{name}: {annotation}{after}"
    if fits(line):
        return line
    if _is_union(annotation):
        return _wrapped(annotation, depth, f"{name}: ", after)
    return _opened(annotation, depth, f"{name}: ", after) or line


@cache
def returns(annotation: str, depth: int, after: str) -> str:
    """The line that closes a signature whose parameters stand one to a line."""
    line = f"{INDENT * depth}) -> {annotation}{after}"
    if fits(line):
        return line
    if not _is_union(annotation) and (
        opened := _opened(annotation, depth, ") -> ", after)
    ):
        return opened
    return statement(f"def f(a,) -> {annotation}{after}", depth).split("\n", 2)[2]


@cache
def attribute(name: str, annotation: str, value: str, depth: int) -> str:
    after = f" = {value}" if value else ""
    line = f"{INDENT * depth}{name}: {annotation}{after}"
    return line if fits(line) else statement(line.lstrip(), depth)


@cache
def statement(text: str, depth: int) -> str:
    """Any statement or block header, through black where it is too long."""
    line = INDENT * depth + text
    if fits(line) and ",)" not in text:
        return line
    import black

    header = text.endswith(":")
    mode = black.Mode(line_length=WIDTH - len(INDENT) * depth)
    lines = black.format_str(text + (" pass" if header else ""), mode=mode).split("\n")
    return "\n".join(INDENT * depth + each for each in lines[: -2 if header else -1])


def alias(name: str, annotation: str) -> str:
    return statement(f"{name}: TypeAlias = {annotation}", 0)


def class_header(name: str, bases: str) -> str:
    return statement(f"class {name}({bases}):", 0)


def assignment(name: str, call: str, depth: int) -> str:
    """`name = call(...)`."""
    if fits(f"{INDENT * depth}{name} = {call[: opening(call) + 1]}"):
        return expression(call, depth, f"{name} = ")
    return statement(f"{name} = {call}", depth)


def getter(name: str, returns: str) -> str:
    """The header of a method that takes only `self`."""
    return statement(f"def {name}(self) -> {returns}:", 1)
