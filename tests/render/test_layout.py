"""black must change nothing in what `layout` gives, whatever the lengths."""

import random

import black
import pytest

from sdkloom.render import layout


def name(rng):
    return "n" * rng.choice([1, 4, 8, 12, 20, rng.randint(1, 60), rng.randint(1, 95)])


def member(rng, depth):
    text = rng.choice(["", "名" * rng.randint(0, 9), "a, b | [c"])
    strings = [f'"{name(rng)}{text}"' for _ in range(rng.randint(1, 4))]
    forms = ["str", f"_t.{name(rng)}", f"Literal[{', '.join(strings)}]"]
    if depth:
        inner = annotation(rng, depth - 1)
        tags = ", ".join(f'{each}: "{name(rng)}"' for each in strings)
        forms += [f"list[{inner}]", f"dict[str, {inner}]"]
        forms.append(f'Annotated[{inner}, Tagged("type", {{{tags}}})]')
    return rng.choice(forms)


def annotation(rng, depth=2):
    return " | ".join(member(rng, depth) for _ in range(rng.choice([1, 1, 2, 3])))


def parameter(rng):
    line = layout.parameter(name(rng), annotation(rng), rng.choice(["", "omit"]), 2)
    return f"class A:\n    def f(\n        self,\n{line}\n    ) -> None: ...\n"


def returns(rng):
    end, body = rng.choice([(":", "\n        pass"), (": ...", "")])
    line = layout.returns(annotation(rng), 1, end)
    return f"class A:\n    def f(\n        self,\n        a,\n{line}{body}\n"


def attribute(rng):
    value = rng.choice(["", "None", f'Field(default=None, alias="{name(rng)}")'])
    return f"class A:\n{layout.attribute(name(rng), annotation(rng), value, 1)}\n"


def alias(rng):
    return layout.assignment(f"{name(rng)}: TypeAlias", annotation(rng), 0) + "\n"


def table(rng):
    reply = f'Reply("json", "{name(rng)}", "{name(rng)}")'
    query = ", ".join(f'"{name(rng)}": "{name(rng)}"' for _ in range(rng.randint(1, 3)))
    call = f'Operation("{name(rng)}", query={{{query}}}, replies={{"200": [{reply}]}})'
    return layout.assignment(name(rng), call, 0) + "\n"


def borrowed(rng):
    return f"class A:\n{layout.assignment(name(rng), f'_raw({name(rng)}.f)', 1)}\n"


def header(rng):
    bases = rng.choice(["BaseModel", "TypedDict, total=False"])
    return f"{layout.class_header(name(rng), bases)}\n    pass\n"


def getter(rng):
    body = layout.statement("return ", f"_r.{name(rng)}(self._client)", 2)
    return f"class A:\n{layout.getter(name(rng), f'_r.{name(rng)}')}\n{body}\n"


FORMS = [parameter, returns, attribute, alias, table, borrowed, header, getter]


@pytest.mark.parametrize("form", FORMS)
def test_black_changes_nothing(form):
    rng = random.Random(1)
    for _ in range(150):
        code = form(rng)
        assert black.format_str(code, mode=black.Mode()) == code


@pytest.mark.parametrize("annotation", ["_t.{}", "_t.{} | None", "list[_t.{}]"])
@pytest.mark.parametrize("value", ["", "None", 'Field(alias="A")'])
def test_attributes_of_every_length_near_the_limit(annotation, value):
    names = ("N" * length for length in range(45, 95))
    lines = (layout.attribute("a", annotation.format(each), value, 1) for each in names)
    code = "class A:\n" + "\n".join(lines) + "\n"
    assert black.format_str(code, mode=black.Mode()) == code
