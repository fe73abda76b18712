"""An op's own `Args:` and `Returns:` sections go to its members."""

import inspect
import json

import pytest

OP = """
ops:
  - name: Cut
    description: {text}
    inputs: [{{name: text, type: string}}]
    outputs: {outputs}
    attrs: [{{name: at, type: int, rename_to: position}}]
"""
ONE = "[{name: head, type: string}]"
TWO = "[{name: head, type: string}, {name: tail, type: string}]"


@pytest.fixture
def doc(build):
    def call(text, outputs=ONE, more=""):
        yaml = OP.format(text=json.dumps(text), outputs=outputs) + more
        return inspect.getdoc(build(yaml).cut)

    return call


@pytest.mark.parametrize(
    "text",
    [
        "Intro.\n\nArgs:\n  text: The text.\n  at: Where\n    to cut.\n\nReturns:\n  head: The start.\n  tail: The end.",
        "  Intro.\n\n  Arguments:\n    * `text`: The text.\n    * at (int): Where\n      to cut.\n    * name: A name.\n  Returns:\n    - first: The start.\n    - tail: The end.",
        "Intro.\nArgs:\ntext: The text.\nposition: Where\n  to cut.\nReturns:\ntail: The end.\nhead: The start.",
    ],
)
def test_each_section_stands_once(doc, text):
    found = " ".join(doc(text, TWO).split())
    assert found == (
        "Intro. Args: text: The text. Of dtype `string`. "
        "position: Where to cut. Returns: "
        "head: The start. Of dtype `string`. tail: The end. Of dtype `string`."
    )


@pytest.mark.parametrize("text", ["Returns: The start.", "Returns:\n\n  The start."])
def test_one_result_takes_the_whole_section(doc, text):
    found = doc(text)
    assert found.count("Returns:") == 1 and "Returns:\n    The start." in found


def test_what_describes_no_member_is_kept(doc):
    found = doc(
        "Args:\n  gone: Was here.\n\nReturns:\n  A pair.\n\nRaises:\n  Often.", TWO
    )
    assert "- `gone`: Was here.\n\nIt returns: A pair.\n\nRaises:\n  Often." in found
    assert found.count("Args:") == found.count("Returns:") == 1


@pytest.mark.parametrize(
    "text",
    ["```\nArgs:\n  text: Code.\n```", "Like so:\n\n    Args:\n      text: Code."],
)
def test_code_is_left_alone(doc, text):
    assert text in doc(text)


def test_an_override_replaces_a_sections_entry(doc):
    more = "overrides: [{name: Cut, inputs: [{name: text, description: Mine.}]}]"
    found = doc("Args:\n  text: Theirs.", more=more)
    assert "text: Mine." in found and "Theirs" not in found
