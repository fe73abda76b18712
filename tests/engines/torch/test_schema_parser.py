"""Holds the schema parser, and its tables, to PyTorch's own."""

import random
import re

import pytest

from gen_ops.engines.torch.schema import SchemaError, names, parse

torch = pytest.importorskip("torch")

from gen_ops.backends.torch import enums
from gen_ops.engines.torch.registered import plain_schema

BASES = [
    *names.TYPES,
    *["Tensor", "int", "float", "SymInt", "Scalar", "bool", "str", "ScalarType"] * 4,
    *["tensor", "t", "double", "SymFloat", "Dimname", "PyObject", "a.b"],
    *[
        "(int, SymInt)",
        "()",
        "Dict(str, Tensor)",
        "Dict(Scalar, int)",
        "Future(Layout)",
    ],
    *[
        "RRef(int)",
        "Await(str)",
        "Union(int, str)",
        "Union(Tensor, None)",
        "Union(int)",
    ],
    *["Union(int, float, complex)", "Union(str?, bool)", "Union(Scalar, None)"],
    "__torch__.torch.classes.quantized.LinearPackedParamsBase",
]
ENDINGS = [
    *["?", "[]", "[2]", "!", " (a!)"] * 3,
    "(a)",
    "(a|b! -> *)",
    "(*)",
    "[0]",
    " ?",
]
DEFAULTS = [
    r"None",
    r"True",
    r"False",
    r"true",
    r"0",
    r"1",
    r"-1",
    r"007",
    r"1.5",
    r"-0.0",
    r".5",
    r"2.",
    r"1e-5",
    r"1E3",
    r"1e999",
    r"1e-320",
    r"0x10",
    r"0x1p3",
    r"1j",
    r"-2.5j",
    r"12",
    r"9223372036854775807",
    r"9223372036854775808",
    r"-9223372036854775808",
    r'""',
    r'"a"',
    r"'cpu'",
    r'"cuda:1"',
    r'"cuda:01"',
    r'"é"',
    r'"\377"',
    r'"\n\t\""',
    r'"\r"',
    r'"\x41"',
    r'"\101"',
    r'"..."',
    r"'''a'b'''",
    r"[]",
    r"[1]",
    r"[1,2]",
    r"[1.5,2]",
    r"[True]",
    r"[None]",
    r"[1j]",
    r"[long]",
    r"long",
    r"float",
    r"complex",
    r"half",
    r"bfloat16",
    r"strided",
    r"Mean",
    r"contiguous_format",
    r"inf",
]
NAMES = [*"xyzab" * 4, "self", "lambda", "from", "_1", "in", "def", "None", "Tensor"]
DAMAGE = [
    *"()[],*=!?|.:-> \n\t\"'#\\1ej_",
    "->",
    "...",
    "::",
    "\\\n",
    "# type:",
    "\r\n",
]


def generated(draw):
    def some_type():
        endings = draw.choices(ENDINGS, k=draw.choice([0, 0, 0, 1, 1, 2]))
        return draw.choice(BASES) + "".join(endings)

    def argument():
        if draw.random() < 0.1:
            return draw.choice(["*", "*", "..."])
        default = f"={draw.choice(DEFAULTS)}" if draw.random() < 0.4 else ""
        return f"{some_type()} {draw.choice(NAMES)}{default}"

    name = draw.choice(
        ["a::f"] * 6 + ["f", "aten::f", "a::f.out", "f.default", "f.__b"]
    )
    arguments = ", ".join(argument() for _ in range(draw.randrange(4)))
    results = ["()", "Tensor", some_type(), f"({some_type()} y, {some_type()})", "..."]
    return f"{name}({arguments}) -> {draw.choice(results)}"


def damaged(text, draw):
    at = draw.randrange(len(text) + 1)
    return text[:at] + draw.choice(["", *DAMAGE]) + text[at + draw.randrange(3) :]


def disagreement(text):
    """Also gives whether PyTorch accepts it. `repr` tells 1 from 1.0 and from True."""
    try:
        theirs = torch._C.parse_schema(text, allow_typevars=False)
    except (RuntimeError, ValueError, IndexError) as error:
        if "Unknown custom class" in str(error):
            return None, False  # gen-ops takes any class, since it cannot know them
        wanted = None
    else:
        wanted = repr(plain_schema(theirs))
    try:
        found = repr(parse(text))
    except SchemaError as error:
        assert 0 <= error.offset <= len(text)
        found = None
    return (None if found == wanted else (text, found, wanted)), wanted is not None


@pytest.mark.parametrize("is_damaged", [False, True])
def test_generated_schemas(is_damaged, count=3000, seed=0):
    draw = random.Random(seed)
    texts = [generated(draw) for _ in range(count)]
    texts = [damaged(text, draw) if is_damaged else text for text in texts]
    different, accepted = zip(*map(disagreement, texts))
    assert list(filter(None, different)) == []
    assert count / 30 < sum(accepted) < count * 0.9


@pytest.mark.slow
def test_every_default_of_every_type():
    texts = [
        f"a::f({base}{ending} x={default}) -> ()"
        for base in names.TYPES
        for ending in ("", "?", "[]", "[2]")
        for default in DEFAULTS
    ]
    assert [found for found, _ in map(disagreement, texts) if found] == []


@pytest.mark.slow
def test_every_registered_schema():
    registered = [
        schema
        for schema in torch._C._jit_get_all_schemas()
        if schema.name.partition("::")[0] in ("aten", "prim", "prims", "quantized")
    ]
    different, accepted = zip(*(disagreement(str(schema)) for schema in registered))
    assert list(filter(None, different)) == [] and sum(accepted) > 3500


def test_the_numbers_of_enums():
    assert names.ENUMS == {kind: enums.names_by_number(kind) for kind in enums.BY_NAME}
    texts = [f"f(ScalarType x={name}) -> ()" for name in enums.BY_NAME[enums.DTYPE]]
    assert [found for found, _ in map(disagreement, texts) if found] == []


def test_the_names_of_devices():
    with pytest.raises(RuntimeError) as refusal:
        torch.device("nowhere")
    listed = re.search("one of (.*) device type", str(refusal.value))[1].split(", ")
    assert sorted(listed) == re.findall(r"[a-z]+", names.DEVICE.pattern)


def test_the_ops_that_take_numbers_for_tensors():
    ops = {s.name.removeprefix("aten::") for s in torch._C._jit_get_all_schemas()}
    wanted = set(filter(torch._C._should_allow_numbers_as_tensors, ops))
    assert set(filter(names.TAKES_NUMBERS.fullmatch, ops)) == wanted


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        (
            "f(^double x) -> ()",
            "unknown type specifier 'double'; did you mean 'float'?",
        ),
        ("f(int ^in) -> ()", "expected a name but found the keyword 'in'"),
        ("f(bool x=^true) -> ()", "true is not a value; write True"),
        ("f(int x)^", "expected -> but found the end"),
        ("f(int x)^\n-> ()", "expected -> but found a line break"),
        ("f(int x,^) -> ()", "expected a type but found ')'"),
        (
            "f(int[99999999] x=^1) -> ()",
            "a default cannot be repeated 99,999,999 times",
        ),
        (f"^f({'(' * 5000}", "its types are nested too deeply"),
    ],
    ids=range(8),
)
def test_a_refusal_has_its_reason_and_its_offset(marked, wanted):
    with pytest.raises(SchemaError) as refusal:
        parse(marked.replace("^", ""))
    assert (str(refusal.value), refusal.value.offset) == (wanted, marked.index("^"))
