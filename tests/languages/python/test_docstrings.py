import inspect
import logging

import griffe
from helpers import CASES, import_generated

import gen_ops_lib
from gen_ops.runtime import wrappers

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
            docstring = griffe.Docstring(function.__doc__)
            sections = docstring.parse("google", warn_missing_types=False)
        (documented,) = [s.value for s in sections if s.kind.value == "parameters"]
        assert [p.name for p in documented] == list(
            inspect.signature(function).parameters
        )
    assert not caplog.records


def test_an_open_code_block_does_not_swallow_the_sections(build):
    ops = build('ops: [{name: A, description: "```\\ncode"}]')
    assert "```\ncode\n```\n\nArgs:" in inspect.getdoc(ops.a)
