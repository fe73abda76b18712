"""An error about an imported op shows an override, and that override mends it."""

import re
from pathlib import Path

import pytest
from helpers import write

from gen_ops.diagnostics import IMPORTED_HEADER

NOTE = "opdefs/lab.yaml: note: an import wrote this file, so do not edit it"
PLAIN = "-o out.py --backend torch --style plain"
CPP = "-o out --backend tensorflow --language cpp"
ORDERED = (
    "{name: f, order: '(k, a, b, *, c)', attrs: [{name: k, type: int%s}, "
    "{name: a, type: int}, {name: b, type: int}, {name: c, type: int}]}"
)


def imported(text, name="lab"):
    write(Path(f"opdefs/{name}.yaml"), f"{IMPORTED_HEADER}\n{text}")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("ops: [{name: TopK}, {name: top_k}]", "-o out"),
        ("ops: [{name: TopK}, {name: top_k}]", CPP),
        ("ops: [{name: f, domain: a}, {name: f, domain: b, overload: ''}]", PLAIN),
        ("ops: [{name: A, endpoints: [TopK, top_k]}]", "-o out"),
        ("ops: [{name: A, endpoints: [lab.b.c]}, {name: B}]", "-o out"),
        ("ops: [{name: A, endpoints: [b.c]}, {name: B}]", "-o out --flat"),
        ("ops: [{name: A, endpoints: [b.c]}, {name: C}]", "-o out --flat"),
        ("ops: [{name: A, endpoints: [b.c]}]", PLAIN),
        ("{module: _engine, ops: [{name: A}]}", "-o out"),
        (f"{{module: {'é' * 150}, ops: [{{name: A}}]}}", "-o out"),
        ("{module: a, ops: [{name: A}]}\n---\n{module: A, ops: [{name: B}]}", "-o out"),
        (f"ops: [{ORDERED % ', default: 1'}]", "-o out"),
        ("ops: [{name: A, attrs: [{name: k, type: int | string}]}]", CPP),
        ("ops: [{name: f, attrs: [{name: k, type: func}]}]", PLAIN),
        ("ops: [{name: f, inputs: [{name: x, type: resource}]}]", PLAIN),
    ],
)
def test_the_override_that_is_shown_mends_the_error(cli, text, flags):
    imported(text)
    command = "generate", "opdefs", *flags.split()
    status, _, message = cli(*command)
    assert status == 2 and message.count(NOTE) == 1
    write(Path("opdefs/overrides.yaml"), re.search("overrides: .*", message)[0])
    status, _, message = cli(*command)
    assert status == 0, message


def test_a_renaming_keeps_the_other_endpoints(cli):
    endpoints = "{name: old, deprecated: true}, a, {name: b.cD, exact: true}"
    imported(f"ops: [{{name: A}}, {{name: B, endpoints: [{endpoints}]}}]")
    shown = f"overrides: [{{name: B, endpoints: [{endpoints.replace('a,', 'a_2,')}]}}]"
    assert shown in cli("generate", "opdefs", "-o", "out").err


def test_a_default_that_breaks_the_order_shows_a_signature(cli):
    imported(f"ops: [{ORDERED % ''}]")
    own = "overrides: [{name: f, attrs: [{name: k, default: 1}]}]"
    write(Path("opdefs/own.yaml"), own)
    shown = 'overrides: [{name: f, signature: "(k, *, a, b, c)"}]'
    assert shown in cli("generate", "opdefs", "-o", "out").err


@pytest.mark.parametrize(
    "own", ["overrides: [{name: A, endpoints: [b]}]", "ops: [{name: B}]"]
)
def test_a_clash_is_reported_in_the_file_that_may_be_edited(cli, own):
    imported("ops: [{name: A}, {name: B}]")
    write(Path("opdefs/a.yaml"), own)
    message = cli("generate", "opdefs", "-o", "out").err
    assert message.startswith("opdefs/a.yaml:1:") and NOTE not in message


def test_an_op_that_two_imports_wrote(cli):
    imported("ops: [{name: A}]")
    imported("ops: [{name: A}]", "old")
    assert "'A' is imported twice" in cli("generate", "opdefs", "-o", "out").err


def test_a_real_import_is_known_under_a_licence_and_with_crlf(cli):
    write(Path("a.txt"), "a::f() -> ()\nb::f() -> ()")
    assert cli("import", "torch", "a.txt", "-o", "opdefs").status == 0
    file = Path("opdefs/b.yaml")
    file.write_bytes((b"# Mine\n\n" + file.read_bytes()).replace(b"\n", b"\r\n"))
    assert "b.yaml: note: an import" in cli("generate", "opdefs", *PLAIN.split()).err


def test_a_file_that_only_quotes_the_header_is_the_users(refusal):
    text = f"ops: [{{name: TopK}}, {{name: top_k}}]\n{IMPORTED_HEADER}"
    assert "an import wrote" not in refusal(text)
