"""Each mistake in a rule is found when generating, at its line and column."""

import re
from pathlib import Path

import pytest
from helpers import write

OP = """\
ops:
  - name: f
    inputs:
      - {name: out, type: any, ref: true}
      - {name: tmp, type: any, ref: true}
      - {name: x, type: any, shape: [rows, cols]}
      - {name: maybe, type: any | none}
      - {name: many, type: any, variadic: true}
    outputs: [{name: y, type: any}, {name: count, type: value(int)}, {name: tmp, type: any}]
    attrs:
      - {name: block, type: int, rename_to: size}
      - {name: eps, type: float}
      - {name: flag, type: bool}
      - {name: dims, type: list(int)}
      - {name: mode, type: string}
      - {name: limit, type: int | none}
overrides:
"""
REST = "x, maybe, many, block, eps, flag, dims, mode, limit"


def errors(cli, *overrides, backend="torch"):
    """Each as its line among the overrides, its column and its message."""
    text = OP + "".join(f"  - {{name: f, {keys}}}\n" for keys in overrides)
    write(Path("a.yaml"), text)
    status, _, message = cli("generate", "a.yaml", "-o", "out", "--backend", backend)
    assert status == 2 and not Path("out").exists()
    found = re.findall(r"(?m)^a.yaml:(\d+):(\d+): error: (.*)", message)
    lines = text.split("\n")
    return [(lines[int(n) - 1][int(column) - 1 :], words) for n, column, words in found]


def given(name, keys):
    return f"inputs: [{{name: {name}, {keys}}}]"


def output(keys):
    return f"outputs: [{{name: y, {keys}}}]"


def check(text):
    return f"checks: ['{text}']"


@pytest.mark.parametrize(
    ("keys", "at", "words"),
    [
        (check("rows > 0 and colls > 0"), "colls", "did you mean 'cols'"),
        ("checks: [min(rows, blok) > 0]", "blok", "did you mean 'block'"),
        (output('shape: "[rows, 2 * zzz]"'), "zzz", "nothing gives this size"),
        (given("maybe", "shape: [rows, p]"), "p]", "nothing gives this size"),
        (given("x", "shape: [2 * p]"), "p]", "nothing gives this size"),
        (
            f"signature: '(tmp, {REST})', " + given("out", "like: x, shape: [p]"),
            "p]",
            "nothing gives",
        ),
        (output("like: x, shape: [_, cols]"), "_,", "nothing gives this size"),
        (output("like: x, shape: [..., cols]"), "...", "no required input has ..."),
        (given("x", "shape: [..., n, ...]"), "...]", "only one ..."),
        (given("x", "shape: [-1]"), "-1", "for any size, write _"),
        (given("x", "shape: [null]"), "null", "for any size, write _"),
        (given("x", "shape: n"), "n}", "a list of sizes"),
        (given("x", "shape: [[n]]"), "[n]]", "an expression"),
        (given("x", "shape: [size]"), "size]", "did you mean 'block'"),
        (given("x", "shape: [out]"), "out]", "is a tensor"),
        (given("x", "shape: [eps]"), "eps", "a number, where an int"),
        (given("x", "shape: [limit]"), "limit", "may be None"),
        (given("x", "shape: [dims]"), "dims", "as in dims[0]"),
        (given("many", "shape: [n]"), "[n]", "applies to one tensor"),
        ("outputs: [{name: count, like: x}]", "x}", "applies to one tensor"),
        (check("rows"), "rows", "compare it"),
        (check("flag + 1 > 0"), "flag", "a condition, where a number"),
        (check("mode == 1"), "mode", "is string"),
        (check("rows[0] > 1"), "rows", "no items"),
        (check("rows % 0 == 1"), "0 ==", "divides by zero"),
        (check("rows / 2 > 1"), "rows /", "write //"),
        (check("rows ** 2 > 1"), "rows **", "not allowed"),
        (check("eps < 0.5"), "0.5", "not allowed"),
        (check("rows in (1, 2)"), "rows", "not allowed"),
        (check("x.shape[0] > 1"), "x.shape", "name the size"),
        (check("dims[rows] > 1"), "dims", "must be an int"),
        (check("é > 0 or abs(rows) > 1"), "abs", "unknown function 'abs'"),
        (check("cdiv(rows, 2) > 1"), "cdiv", "did you mean 'ceil_div'"),
        (check("ceil_div(rows) > 1"), "ceil_div", "two arguments"),
        (check("rows = 1"), "= 1", "write =="),
        (check("_ > 1"), "_ >", "whole item"),
        (check(f"rows < {2**63}"), "92", "64 bits"),
        (
            check("-" * 30 + "rows > 0"),
            "-" * 11 + "rows",
            "deeper than the limit of 20",
        ),
        (check("rows + " * 40 + "1 > 0"), "rows", "longer than the limit of 200"),
        (given("out", "like: xx"), "xx", "did you mean 'x'"),
        (given("out", "like: maybe"), "maybe}", "may be None"),
        (given("out", "like: many"), "many}", "is a list"),
        (given("out", "like: out"), "out}", "a cycle: out is like out"),
        (
            "inputs: [{name: out, like: tmp}, {name: tmp, like: out}]",
            "tmp}",
            "a cycle: out is like tmp is like out",
        ),
        (given("x", "like: out"), "out}", "inputs that the op writes to"),
        (given("out", "like: x, fill: 0"), "0}", "that the function allocates"),
        (given("out", "dtype: int8"), "int8", "that the function allocates"),
        (
            f"signature: '(tmp, {REST}, out)', " + given("out", "default: null"),
            "null",
            "to allocate it, give it 'like'",
        ),
        (given("maybe", "default: 0"), "0}", "the only default"),
        (output("like: x, fill: 0"), "0}", "that the function allocates"),
        (output("like: x, dtype: flot32"), "flot32", "did you mean 'float32'"),
        (output("like: x, dtype: block"), "block", "holds no dtype"),
        (output("like: x, dtype: string"), "string", "PyTorch has no dtype string"),
        (output("like: x, dtype: long"), "long", "did you mean 'int64'"),
        (
            f"signature: '(tmp, {REST})', "
            + given("out", "like: x, dtype: uint8, fill: 300"),
            "300",
            "uint8 cannot hold 300",
        ),
        (
            f"signature: '(out, tmp, {REST.replace('dims, ', '')})', "
            "attrs: [{name: dims, default: [1]}], " + check("dims[1] > 0"),
            "dims[1]",
            "always [1]",
        ),
        ("returns: [y, z]", "z]", "no input or output"),
        ("returns: [y, y]", "y]", "repeats"),
        ("returns: tmp", "tmp", "both an input and an output"),
        (f"signature: '(tmp, {REST})'", "'(", "leaves out 'out'"),
        (f"signature: '(out, tmp, k, {REST})'", "'(", "names 'k'"),
    ],
)
def test_one_mistake(cli, keys, at, words):
    ((rest_of_line, message),) = errors(cli, keys)
    assert rest_of_line.startswith(at) and words in message


@pytest.mark.parametrize(
    "code",
    ['__import__("os").mkdir("ran")', "[0 for a in ()]", "(lambda: 1)()", 'f"{1}"'],
)
def test_no_rule_runs_code(cli, code):
    ((_, message),) = errors(cli, check(code))
    assert "not allowed" in message and not Path("ran").exists()


def test_an_outputs_rule_cannot_add_a_parameter(cli):
    signature = f"signature: '(tmp, k, kind, {REST})'"
    allocated = given("out", "like: x, shape: [2 * k], dtype: kind")
    found = errors(
        cli, signature, allocated, output("like: x, shape: [k], dtype: kind")
    )
    assert [(line[:4], words[:33]) for line, words in found] == [
        ("k], ", "a fake kernel would not see 'k': "),
        ("kind", "a fake kernel would not see 'kind"),
    ]


def test_all_mistakes_come_at_once(cli):
    found = errors(
        cli, "checks: [a > 0, rows / 2]", output("shape: [b], like: c"), "returns: d"
    )
    assert [line[0] for line, _ in found] == list("arbcd")


@pytest.mark.parametrize("backend", ["numpy", "tensorflow", "onnx"])
def test_other_backends_refuse_what_would_change_the_call(cli, backend):
    keys = f"signature: '(tmp, {REST})'", given("out", "like: x"), "returns: out"
    found = errors(cli, *keys, backend=backend)
    assert [re.search("can (.*);", words)[1] for _, words in found] == [
        "add or leave out 'out'",
        "allocate 'out'",
        "honour 'returns'",
    ]
