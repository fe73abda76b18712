"""Wraps Markdown's paragraphs and leaves its other blocks as they are."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# A line that might not be a paragraph's. Most texts have none, and need no parser.
_DOUBTFUL = re.compile(
    r"^(?!\Z|\n|[^\W\d_]|`(?!``)|[(\"'\[]|\d+[^\d.)\n])|\|", re.MULTILINE
)
# Markdown would run such a line on, but its author placed it by hand.
_PLACED = re.compile(r"\s|[|<]|\$\$|\d+[.)]\s|.* \| ")
# A word that would start a list, heading or quotation if it began a line.
_MARKER = re.compile(r"([-*+#=]+|\d+[.)])(\s|$)|[>|]|```|~~~")


@functools.lru_cache(maxsize=16)
def _tokens(text: str) -> list[Token]:
    from .commonmark import parser

    # The parser would count a carriage return as a line of its own.
    return parser(inline=False).parse(text.replace("\r", " "))


def parsed_paragraph_lines(text: str) -> set[int]:
    """The numbers of the lines in paragraphs that no list or quotation holds."""
    spans = (t.map for t in _tokens(text) if t.type == "paragraph_open" and not t.level)
    return {number for span in spans if span for number in range(*span)}


def paragraph_lines(text: str) -> set[int]:
    if _DOUBTFUL.search(text):
        return parsed_paragraph_lines(text)
    return {number for number, line in enumerate(text.split("\n")) if line}


def blocks(text: str) -> Iterator[tuple[bool, list[str]]]:
    """Runs of lines, each with whether it may be refilled."""
    in_paragraphs = paragraph_lines(text)
    run: list[str] = []
    is_placed = False  # from such a line to the end of its paragraph
    for number, line in enumerate(text.split("\n")):
        is_placed = number in in_paragraphs and (is_placed or bool(_PLACED.match(line)))
        is_prose = number in in_paragraphs and not is_placed
        if is_prose:
            run.append(line)
        if run and (not is_prose or line.endswith((":", "\\"))):
            yield True, run
            run = []
        if not is_prose:
            yield False, [line]
    if run:
        yield True, run


def closed(text: str) -> str:
    """Ends a code block that is left open, and would swallow the sections after it."""
    if "```" not in text and "~~~" not in text:
        return text
    last = _tokens(f"{text}\n\nend")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def joined(words: Sequence[str]) -> str:
    """Such as `a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def starts_with_paragraph(text: str) -> bool:
    # What follows a blank line cannot change what the first block is.
    first = text.partition("\n\n")[0]
    return _is_one_plain_line(first) or next(blocks(first))[0]


def is_paragraph(text: str) -> bool:
    return _is_one_plain_line(text) or all(is_prose for is_prose, _ in blocks(text))


def _is_one_plain_line(text: str) -> bool:
    return text[:1].isalpha() and "\n" not in text and "|" not in text


def _fill(text: str, room: int, width: int) -> list[str]:
    lines = []
    start = 0
    while len(text) - start > room:
        end = text.rfind(" ", start + 1, start + max(room, 0) + 1)
        while end > 0 and _MARKER.match(text, end + 1):
            end = text.rfind(" ", start + 1, end)
        if end < 0:  # a word longer than the line stays whole
            end = text.find(" ", start + max(room, 1))
        if end < 0:
            break
        lines.append(text[start:end].rstrip())
        start, room = end + 1, width
        while text[start] == " ":
            start += 1
    return [*lines, text[start:]]


def wrap(text: str, width: int, first_width: int) -> list[str]:
    """A paragraph is refilled only if one of its lines is too long."""
    lines = text.split("\n")
    if len(lines[0]) <= first_width and max(map(len, lines)) <= width:
        return lines  # which spares most texts the parser
    lines = []
    for is_prose, block in blocks(text):
        room = width if lines else first_width
        if is_prose and (len(block[0]) > room or max(map(len, block)) > width):
            block = _fill(" ".join(block), room, width)
        lines += block
    return lines
