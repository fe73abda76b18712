"""Whatever the input: a result or an error with a place, never a traceback."""

import re
from html.parser import HTMLParser

import pytest
import strategies
from helpers import CASES, ROOT, emitted
from hypothesis import given
from hypothesis import strategies as st

from gen_ops import GenOpsError
from gen_ops.compare import Analysis, compare
from gen_ops.diagnostics import Source
from gen_ops.languages import markdown, prose
from gen_ops.project.analysis import analyse
from gen_ops.project.settings import Target
from gen_ops.runtime.specs.dtypes import parse_dtype

FILES = [
    *sorted(CASES.glob("awkward/*")),
    ROOT / "opdefs/control_ops.yaml",
    CASES / "signatures.yaml",
]
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
PIECES = b"[ ] { } : , - ? &a *a <<: !!binary !x | > ' \" # null ~ -1 .nan [] {} \t \n \xff \0 --- list(type) shape tensor T N / * ( ) | none number value(int) object(a.B) floating x-a __mul__".split(
    b" "
)


@st.composite
def mutations(draw):
    original = draw(st.sampled_from(FILES)).read_bytes()
    tokens = TOKEN.findall(re.sub(rb"(?m)(^| )# .*", b"", original))
    words = st.sampled_from(sorted(set(tokens))) | st.sampled_from(PIECES)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(tokens)))
        tokens[start : start + draw(st.integers(0, 2))] = draw(
            st.lists(words, max_size=2)
        )
    return Source("ops.yaml", original), Source("ops.yaml", b"".join(tokens))


@pytest.mark.slow
@given(mutations())
def test_mutated_definitions(pair):
    try:
        sides = analyse(Target(), *([source] for source in pair))
        old, new = (Analysis(side.defined, side.library, side.api) for side in sides)
    except GenOpsError as error:
        assert all(problem.place.line for problem in error.problems)
        assert str(error).startswith("ops.yaml:")
        return
    code, pages = (
        emitted(pair[1], style, "tensorflow") for style in ("chain", "reference")
    )
    for name, text in code.items():
        compile(text, name, "exec")
    assert "index.md" in pages
    assert compare(new, new) == [] and all(c.message for c in compare(old, new))


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


@pytest.mark.slow
@given(
    joined(
        "seq(",
        "map(",
        "tensor(",
        "optional(",
        ")",
        ",",
        " ",
        "DT_",
        "half",
        "int64",
        "\n",
    )
)
def test_type_expressions(text):
    name = parse_dtype(text)
    assert name is None or parse_dtype(name) == name


@given(
    joined(
        "op {",
        "}",
        "summary: ",
        "<<END",
        "<<",
        "END",
        "\n",
        "\nEND\n",
        '"',
        "\\",
        "#",
        "é",
        "\r",
    )
)
def test_any_text_proto(text):
    pytest.importorskip("tensorflow")
    from gen_ops.backends.tensorflow.internals import ApiDefs
    from gen_ops.engines.tensorflow.text_protos import parse_text

    try:
        assert len(parse_text(Source("a", text.encode()), ApiDefs()).op) <= text.count(
            "op {"
        )
    except GenOpsError as error:
        assert str(error).startswith("a:")


@given(strategies.texts.filter(lambda text: "\r" not in text and "END" not in text))
def test_a_heredoc_holds_any_text(text):
    pytest.importorskip("tensorflow")
    from gen_ops.backends.tensorflow.internals import ApiDefs
    from gen_ops.engines.tensorflow.text_protos import parse_text

    source = Source("a", f"op {{\n  summary: <<END\n{text}\nEND\n}}".encode())
    assert parse_text(source, ApiDefs()).op[0].summary == text


@given(
    joined(
        "<x>",
        "<!--",
        "`",
        "``",
        "```",
        "~~~",
        "\\",
        "\n",
        "\n\n",
        "    ",
        " ",
        "- ",
        "> ",
        "|",
        "[a](b)",
        "[",
        "]",
        "a",
        "$$",
        ">>> ",
        "#",
    )
)
def test_markdown_lets_no_tag_through(text):
    render = pytest.importorskip("markdown").markdown
    page = (
        f"{markdown.block(text)}\n\n| h |\n| - |\n| {markdown.cell(text)} |\n\n## end"
    )
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attrs: tags.append(tag)
    parser.feed(render(page, extensions=["tables", "fenced_code"]))
    assert {"x", "a"}.isdisjoint(tags) and tags[-1] == "h2"
    assert tags[::-1].index("td") == tags[::-1].index("tr") - 1


@given(
    joined(
        "a",
        "1",
        "12",
        ".",
        ")",
        " ",
        "\n",
        "\n\n",
        "`",
        "``",
        "(",
        "[",
        "]:",
        '"',
        "|",
        "-",
        "=",
        "é",
        "$$",
        "<a>",
        "\t",
    )
)
def test_text_that_skips_the_parser_is_read_as_the_parser_would(text):
    assert prose.paragraph_lines(text) == prose.parsed_paragraph_lines(text)
