"""Wraps Markdown's paragraphs and leaves its other blocks as they are."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# The start of a line that might not be a paragraph's.
_DOUBTFUL = re.compile(r"\n(?!\Z|\n|[^\W\d_]|`(?!``)|[(\"'\[]|\d+[^\d.)\n])")
# A code block in its usual form, which ends at the first line that could end it.
_FENCED = re.compile(r"^```\w*\n(?:(?!.*```).*\n)*+```$", re.MULTILINE)
# Only a block that starts so could hold what looks like one.
_OPENS_CODE = re.compile(r"```|~~~|\$\$|>>>")
# Markdown would run such a line on, but its author placed it by hand.
_PLACED = re.compile(r"\s|[|<]|\$\$|\d+[.)]\s|.* \| ")
# A word that would start a list, heading or quotation if it began a line.
_MARKER = re.compile(r"([-*+#=]+|\d+[.)])(\s|$)|[>|]|```|~~~")


@functools.lru_cache(maxsize=16)
def _tokens(text: str) -> list[Token]:
    """Those of `text` and of one more paragraph, which an open code block swallows."""
    from .commonmark import parser

    # The parser would count a carriage return as a line of its own.
    return parser(inline=False).parse(text.replace("\r", " ") + "\n\nend")


def _is_plain(text: str) -> bool:
    """Whether each line is prose or empty. Most texts are so, and need no parser."""
    return "|" not in text and not _DOUBTFUL.search("\n" + text)


def _without_fenced(text: str) -> str:
    """With empty lines for its code blocks. That is right if the rest opens no code."""
    if "```" not in text:
        return text
    return _FENCED.sub(lambda match: "\n" * match[0].count("\n"), text)


def parsed_paragraph_lines(text: str) -> set[int]:
    """The numbers of the lines in paragraphs that no list or quotation holds."""
    spans = (t.map for t in _tokens(text) if t.type == "paragraph_open" and not t.level)
    last = text.count("\n")
    return {n for span in spans if span for n in range(*span) if n <= last}


def paragraph_lines(text: str) -> set[int]:
    rest = _without_fenced(text)
    if not _is_plain(rest):
        return parsed_paragraph_lines(text)
    return {number for number, line in enumerate(rest.split("\n")) if line}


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
    has_fence = "```" in text or "~~~" in text
    if not has_fence or not _OPENS_CODE.search(_without_fenced(text)):
        return text
    last = _tokens(text)[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def joined(words: Sequence[str]) -> str:
    """Such as `a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def starts_with_paragraph(text: str) -> bool:
    # What follows a blank line cannot change what the first block is.
    first = text.partition("\n\n")[0]
    if _is_plain(first):
        return first[:1] not in ("", "\n")
    return next(blocks(first))[0]


def is_paragraph(text: str) -> bool:
    if "" in text.split("\n"):
        return False
    return _is_plain(text) or all(is_prose for is_prose, _ in blocks(text))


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
    fits = len(text) <= width or max(map(len, lines)) <= width
    if fits and len(lines[0]) <= first_width:
        return lines  # which spares most texts the parser
    lines = []
    for is_prose, block in blocks(text):
        room = width if lines else first_width
        if is_prose and (len(block[0]) > room or max(map(len, block)) > width):
            block = _fill(" ".join(block), room, width)
        lines += block
    return lines
