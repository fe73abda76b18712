"""The texts that skip the Markdown parser are read as it would read them."""

import itertools

import pytest

from gen_ops.languages import prose
from gen_ops.languages.commonmark import parser

LINES = ("a", "", "```", "```c", " ```", "~~~", "- a", "$$", ">>> a")


def texts():
    return map("\n".join, itertools.product(LINES, repeat=4))


@pytest.mark.slow
def test_only_an_open_code_block_is_closed():
    for text in texts():
        is_open = parser(inline=False).parse(f"{text}\n\nend")[-1].type == "fence"
        assert (prose.closed(text) != text) == is_open, text


@pytest.mark.slow
def test_the_paragraphs_around_code_blocks():
    for text in texts():
        assert prose.paragraph_lines(text) == prose.parsed_paragraph_lines(text), text
