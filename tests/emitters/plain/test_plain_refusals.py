"""What the plain style cannot honour is an error at its place, and nothing is written."""

import re
from pathlib import Path

import pytest
from helpers import write

PLAIN = "generate", "a.yaml", "-o", "ops.py", "--backend", "torch", "--style", "plain"
ONE = "inputs: [{name: x, type: any}]"


def refused(cli, text, *flags):
    write(Path("a.yaml"), text)
    status, _, message = cli(*PLAIN, *flags)
    assert status == 2 and not [*Path().glob("*.py")]
    return message


def attr(keys):
    return f"ops: [{{name: f, attrs: [{{name: k, {keys}}}]}}]"


@pytest.mark.parametrize(
    ("text", "at", "words"),
    [
        (f"ops: [{{name: f, {ONE}, methods: [g]}}]", "[g]", "'methods'"),
        ("{split: true, ops: [{name: f}]}", "true", "'split'"),
        ("ops: [{name: f, endpoints: [nn.f]}]", "nn.f", "one file"),
        (
            "ops: [{name: f, outputs: [{name: y, type: any, variadic: true}]}]",
            "true",
            "output_count: false",
        ),
        (
            "ops: [{name: f, inputs: [{name: x, type: string}]}]",
            "string",
            "PyTorch lacks",
        ),
        (
            "ops: [{name: f, inputs: [{name: x, type: T}], attrs: [{name: T, type: list(type)}]}]",
            "T}",
            "list(type)",
        ),
        (
            "ops: [{name: f, outputs: [{name: y, type: value(shape)}]}]",
            "value",
            "no result",
        ),
        (attr("type: func"), "func", "no attr of type func"),
        (attr("type: type, default: resource"), "resource", "no torch.resource"),
        (attr("type: type, allowed: [variant]"), "[variant", "none of these"),
        (
            attr("type: object(torch.layout) | string, default: strded"),
            "strded",
            "did you mean 'strided'",
        ),
        (attr("type: list(list(int)), allowed: [1]"), "[1]", "list of lists"),
    ],
)
def test_keys(cli, text, at, words):
    (line,) = re.findall(".*error.*", refused(cli, text))
    assert line.startswith(f"a.yaml:1:{text.index(at) + 1}: ") and words in line


def test_a_skipped_op_is_not_judged(cli):
    write(
        Path("a.yaml"),
        attr("type: func") + "\noverrides: [{name: f, visibility: skip}]",
    )
    assert cli(*PLAIN).status == 0


@pytest.mark.parametrize(
    "flag", ["--flat", "--standalone", "--node-names", "--dispatch"]
)
def test_the_options_of_a_package(cli, flag):
    assert f"plain cannot honour {flag}" in refused(cli, "ops: []", flag)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--backend", "numpy"], "it works with torch"),
        (["-o", "package"], "must end in .py"),
        (["--module", "a-b"], "--module takes"),
        (["--style", "chain", "--ops-from", "a:b"], "chain cannot honour --ops-from"),
        *(
            (["--ops-from", value], "takes MODULE:NAME")
            for value in (
                "ops",
                "a:",
                ":b",
                "a/b:c",
                "a.py:c",
                "a:b.c",
                "a:class",
                "a:b;c",
            )
        ),
    ],
)
def test_wrong_options(cli, flags, words):
    assert words in refused(cli, "ops: [{name: f}]", *flags)


def test_a_setting_has_its_place(cli):
    write(Path("pyproject.toml"), "[tool.gen-ops]\nflat = true")
    assert refused(cli, "ops: []").startswith("pyproject.toml:2:")


TWINS = "ops: [{name: add, domain: a}, {name: add, domain: _C}]\n"


def test_ops_from_serves_one_namespace(cli):
    text = TWINS.replace("add, domain: a", "sub, domain: a")
    assert "one namespace" in refused(cli, text, "--ops-from", "a:b")


def test_the_override_that_a_clash_shows_settles_it(cli):
    override = re.search("overrides: .*", refused(cli, TWINS))[0]
    write(Path("a.yaml"), TWINS + override)
    assert cli(*PLAIN).status == 0
    assert re.findall(r"def (\w+)", Path("ops.py").read_text()) == ["add", "c_add"]
