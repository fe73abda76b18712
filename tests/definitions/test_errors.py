import re

import pytest
from helpers import CASES


@pytest.mark.parametrize("path", sorted(CASES.glob("broken/*")), ids=lambda p: p.stem)
def test_each_marked_line_is_reported(path, refusal):
    lines = path.read_text("utf-8").split("\n")
    message = refusal(path.read_bytes())
    found = dict(re.findall(r"^ops.yaml:(\d+):\d+: error: (.*)", message, re.MULTILINE))
    marked = {
        str(number): line.partition("# error: ")[2]
        for number, line in enumerate(lines, 1)
        if "# error" in line
    }
    assert found.keys() == marked.keys()
    for number, word in marked.items():
        assert word in found[number] and lines[int(number) - 1][:100] in message


def attr(fields):
    return f"ops: [{{name: A, attrs: [{{name: a, {fields}}}]}}]"


PAIR = """ops: [{name: A, %s,
  inputs: [{name: x, type: T}, {name: y, type: T}],
  attrs: [{name: T, type: type}, {name: k, type: int, default: 1}]}]"""


def signed(text, key="signature"):
    return PAIR % f"{key}: '{text}'"


def arg(fields):
    attrs = "[{name: n, type: int}, {name: L, type: list(type)}]"
    return f"ops: [{{name: A, attrs: {attrs}, inputs: [{{name: x, {fields}}}]}}]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (attr("type: int, default_value: 1"), "did you mean 'default'"),
        (attr("type: str"), "did you mean 'string'"),
        (attr("type: int, default: true"), "expected an int"),
        (attr("type: int, default: 9223372036854775808"), "an int from"),
        (attr("type: float, default: 1e999"), "within the range"),
        (attr("type: int, default: null"), "use 'optional: true'"),
        (attr("type: func, default: f"), "cannot be a default"),
        (attr("type: bool, allowed: [true]"), "'allowed' applies to"),
        (attr("type: int, allowed: []"), "'allowed' is empty"),
        (attr("type: float, minimum: 1"), "minimum applies to"),
        (attr("type: list(int), minimum: 2, default: [1]"), "has length 1"),
        (attr("type: shape, default: [-2]"), "an int from -1"),
        (attr("type: string, default: !!binary '*'"), "base64"),
        (
            attr("type: tensor, default: {dtype: uint8, shape: [], values: [256]}"),
            "to 255",
        ),
        (
            attr("type: tensor, default: {dtype: bool, shape: [2], values: []}"),
            "needs 2",
        ),
        (attr("description: x"), "needs 'type'"),
        (arg("type: T"), "neither a dtype nor a type attr"),
        (arg("type: list(float)"), "'count' or 'variadic: true'"),
        (attr("type: enum"), "under 'allowed'"),
        (arg("type: n"), "cannot give a dtype"),
        (arg("type: L, count: n"), "remove count"),
        (arg("type: bool, count: n, variadic: true"), "not both"),
        ("ops: [{name: A, attrs: [&a {name: a, type: int}, *a]}]", "declared twice"),
        ("ops: [{name: A, visibility: hiden}]", "did you mean 'hidden'"),
        (
            "{ops: [{name: A}], overrides: [{name: A, stateful: true}]}",
            "cannot change it",
        ),
        (signed("(x, k)"), "leaves out 'y'"),
        (signed("(x, y, y, k)"), "repeats 'y'"),
        (signed("(x, yy, k)"), "did you mean 'y'"),
        (signed("(x, y, k, T)"), "which the inputs determine"),
        (signed("(x, y, k, name)"), "follows by itself"),
        (signed("(x, y, k=1)"), "list names alone"),
        (signed("(x, k, y)"), "'k' has a default but 'y' after it has none"),
        (signed("(x, *, y, /, k)"), "the / must come before the *"),
        (signed("(/, x, y, k)"), "after at least one name"),
        (signed("(x, *, y, *, k)"), "only one *"),
        (signed("(x, y, k, *)"), "a name must follow"),
        (signed("(*x, y, k)"), "*x, which is not a list"),
        (signed("(x, y, **k)"), "list each attr"),
        (signed("(x, y, k) -> int"), "one list in brackets"),
        (signed("(x, k)", "order"), "the order of A leaves out"),
        (PAIR % "signature: [x, y, k]", "text such as"),
        (PAIR % "methods: [m, m]", "twice claims the method m"),
        (PAIR % "methods: [__init__]", "write it in the tensor class"),
        (PAIR % "methods: [__mul]", "did you mean '__mul__'"),
        (PAIR % "methods: [__neg__]", "cannot pass y"),
        ("ops: [{name: A, methods: [m]}]", "needs a first input"),
        (arg("type: L").replace("A,", "A, methods: [m],"), "that is a list"),
        (
            "ops: [&a {name: A, methods: [m], inputs: [{name: x, type: any}]}, {<<: *a, name: B}]",
            "A and B both claim the method m",
        ),
        (attr("type: int | list(int), default: a"), "fits a member of int | list(int)"),
        (attr("type: int | list(int), default: null"), "use 'optional: true'"),
        (attr("type: int | strng"), "did you mean 'string'"),
        (attr("type: int | null"), "did you mean 'none'"),
        (attr("type: int | int"), "names int twice"),
        (attr("type: none"), "belongs in a union"),
        (attr("type: list(int"), "brackets do not match"),
        (attr("type: pathlib.Path"), "write object(pathlib.Path)"),
        (attr("type: object(Path)"), "a class with its module"),
        (attr("type: 'object(os.system(1))'"), "a class with its module"),
        (attr("type: object(a.B), default: 1"), "an object cannot be a default"),
        (attr("type: number, default: 99999999999999999999"), "an int from"),
        (attr("type: type, allowed: [flaoting]"), "did you mean 'floating'"),
        (attr("type: type, default: floating"), "only in 'allowed'"),
        (attr("type: int, x_cost: 1"), "starts with 'x-'"),
        (arg("type: floating"), "list them in its 'allowed'"),
        (arg("type: any, variadic: true, tuple: true"), "'tuple' applies to an output"),
        (
            arg("type: any, tuple: true").replace("inputs", "outputs"),
            "that is a list of tensors",
        ),
        (arg("type: value(int)"), "only an output"),
        (arg("type: any, scalars: [str]"), "no Python number type"),
        (arg("type: value(itn)").replace("inputs", "outputs"), "did you mean 'int'"),
        (
            arg("type: any, scalars: [int]").replace("inputs", "outputs"),
            "applies to inputs",
        ),
        (
            arg("type: value(int), count: n").replace("inputs", "outputs"),
            "value(list(...))",
        ),
        ("dtypes: [half]", "already means float16"),
        (
            "{ops: [{name: A, overload: a}, {name: A, overload: b}], overrides: [{name: A}]}",
            "add 'overload'",
        ),
        ("- name: A", "a mapping with the key 'ops'"),
        ("ops:\n\t- name: A", "indent with spaces"),
        ("ops:\n\xa0\xa0- name: A", "no-break space"),
        ('ops: [{name: A, summary: "C:\\Users"}]', "use single quotes"),
        ("ops:\n  - name: A\n    summary: `x` doubled", "needs quotes"),
        ("module: a\nops:\xa0\n  - name: A", "no-break space"),
        ("```yaml\nops: []\n```", "Markdown code fence"),
        ("ops: [{name:A}]", "put a space after the colon"),
        ("ops: [{name: A, summary: größe}]".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_messages_name_the_cause(refusal, text, message):
    found = refusal(text)
    assert message in found
    assert re.match(r"ops.yaml:\d+:\d+: error: ", found)


def test_errors_of_all_files_and_stages_come_together(cli, tmp_path):
    (tmp_path / "a.yaml").write_text("ops: [")
    (tmp_path / "b.yaml").write_text(arg("type: T"))
    (tmp_path / "c.yaml").write_text("ops: [{name: Bb}, {name: bb}]")
    status, _, message = cli("generate", ".", "-o", "out")
    assert status == 2
    assert re.findall(r"(?m)^(\w).yaml\S* error", message) == ["a", "b", "c"]


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 1_000_000, "deeper than the limit"),
        (BOMB, "aliases expand to more than"),
        ("ops: &a [*a]", "recursive"),
        ("ops: !!python/object/apply:os.mkdir [ran]", "tag !!python"),
        (
            attr(
                "type: tensor, default: {dtype: bool, shape: [99999999999], values: []}"
            ),
            "limit",
        ),
        (attr(f"type: list(int), default: [{'1,' * 10**7}]"), "limit of 65,536"),
        (f"ops: [{{name: {'a' * 201}}}]", "at most 200"),
        ("#" * (64 * 2**20 + 1), "limit of 64 MiB"),
    ],
    ids=["depth", "aliases", "recursion", "tag", "tensor", "list", "name", "size"],
)
def test_limits(refusal, tmp_path, text, message):
    assert message in refusal(text.encode())
    assert not (tmp_path / "ran").exists()
