import inspect
import json
import logging

import griffe
import pytest
from helpers import CASES, import_generated

import gen_ops_lib
from gen_ops.runtime import spec_of, wrappers

KEPT = [
    "- " + "a list item " * 9 + "ends",
    "|" + " a cell |" * 12,
    "```\n" + "code(line) " * 10 + "end\n```",
    "    " + "indented code " * 8 + "ends",
]


def test_paragraphs_are_wrapped_and_other_blocks_kept(build):
    text = "\n\n".join(["word " * 60, *KEPT]).replace("\n", "\n      ")
    ops = build(f"ops:\n  - name: A\n    description: |\n      {text}")
    docstring = inspect.getdoc(ops.a)
    assert all(block in docstring for block in KEPT)
    wrapped = [line for line in docstring.split("\n") if line.startswith("word")]
    assert len(wrapped) == 4 and max(map(len, wrapped)) <= 84


def test_docstrings_parse_as_google_style(tmp_path, caplog):
    awkward = import_generated(CASES / "awkward", tmp_path)
    for function in (*wrappers(gen_ops_lib).values(), *wrappers(awkward).values()):
        with caplog.at_level(logging.WARNING):
            docstring = griffe.Docstring(function.__doc__ or "")
            sections = docstring.parse("google", warn_missing_types=False)
        found = [s.value for s in sections if s.kind.value == "parameters"]
        assert len(found) == ("Args:" in docstring.value)
        documented = [p.name for section in found for p in section]
        parameters = inspect.signature(function).parameters
        assert documented == [name for name in parameters if name in documented]
        # A parameter has an entry only if there is something to say, such as its dtype.
        spec = spec_of(function)
        typed = {arg.param for arg in spec.inputs if arg.type in ("float32", "int32")}
        assert typed <= set(documented)
    assert not caplog.records


def test_an_open_code_block_does_not_swallow_the_sections(build):
    attrs = "attrs: [{name: k, type: int, description: A count.}]"
    ops = build(f'ops: [{{name: A, description: "```\\ncode", {attrs}}}]')
    assert "```\ncode\n```\n\nArgs:" in inspect.getdoc(ops.a)


def attr_doc(build, type_, default, text, override=""):
    attr = f"{{name: k, type: {type_}, default: {default}, description: {json.dumps(text)}}}"
    ops = build(f"ops: [{{name: A, attrs: [{attr}]}}]\n{override}", node_names=False)
    return " ".join(inspect.getdoc(ops.a).partition("k: ")[2].split())


@pytest.mark.parametrize(
    ("type_", "default", "text", "added"),
    [
        ("bool", "false", "Sorts. Defaults to `False`.", ""),
        ("bool", "true", "If true (default), sorts.", ""),
        ("int", "1", "It is true by default.", ""),
        ("float", "0.00001", "The default value is 1e-5.", ""),
        ("string", "NHWC", 'With the default format "NHWC", rows come first.', ""),
        ("list(int)", "[1, 1]", "Defaults to [1, 1].", ""),
        ("int", "1", "Default is 0; 1 sorts.", " Defaults to `1`."),
        ("int", "1", "Default is 1.5 times that.", " Defaults to `1`."),
        ("string", "''", "Otherwise, a default one is used.", ' Defaults to `""`.'),
    ],
)
def test_a_default_is_said_once(build, type_, default, text, added):
    assert attr_doc(build, type_, default, text) == text + added


def test_an_overridden_default_replaces_the_one_in_the_text(build):
    override = "overrides: [{name: A, attrs: [{name: k, default: 2}]}]"
    text = "Default is 1. With 1 (default), rows. Defaults to `1`."
    assert attr_doc(build, "int", 1, text, override) == "With 1, rows. Defaults to `2`."


def test_a_single_result_has_no_label(build):
    ops = build("ops: [{name: A, outputs: [{name: y, type: int32}]}]")
    assert inspect.getdoc(ops.a).endswith("Returns:\n    Of dtype `int32`.")


def test_a_long_list_of_dtypes_stands_once(build):
    allowed = "float32", "int8", "float64", "int16"
    attrs = f"attrs: [{{name: T, type: type, allowed: [{', '.join(allowed)}]}}]"
    ops = build(f"ops: [{{name: A, {attrs}}}, {{name: B, {attrs}}}]")
    assert inspect.getsource(ops).count('"int16"') == 1
    assert (
        spec_of(ops.a).attr["T"].allowed == spec_of(ops.b).attr["T"].allowed == allowed
    )
