"""Wraps Markdown's paragraphs and leaves its other blocks as they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))")
_NOT_PROSE = re.compile(r"\s|[-*+#]+\s|\d+[.)]\s|[|><]|\$\$|[-=]{3,}|.* \| ")
# A word that would start a list, heading or quotation if it began a line.
_MARKER = re.compile(r"([-*+#=]+|\d+[.)])(\s|$)|[>|]|```|~~~")


def _fence_after(line: str, fence: str | None) -> str | None:
    """The fence that is open after `line`, given the one that was open before it."""
    if fence:
        return None if line.strip().startswith(fence) else fence
    opening = FENCE.match(line)
    return opening[1] if opening else None


def blocks(text: str) -> Iterator[tuple[bool, list[str]]]:
    """Runs of lines, each with whether it is a plain paragraph."""
    paragraph: list[str] = []
    fence = None
    in_block = False  # a list, table or example runs on to the next blank line
    for line in text.split("\n"):
        before, fence = fence, _fence_after(line, fence)
        if before or fence:
            in_block = False
        elif not line or _NOT_PROSE.match(line):
            in_block = bool(line)
        elif not in_block:
            paragraph.append(line)
            if line.endswith((":", "\\")):
                yield True, paragraph
                paragraph = []
            continue
        if paragraph:
            yield True, paragraph
            paragraph = []
        yield False, [line]
    if paragraph:
        yield True, paragraph


def closed(text: str) -> str:
    """Ends a code block that is left open, and would swallow the sections after it."""
    fence = None
    for line in text.split("\n") if "```" in text else ():
        fence = _fence_after(line, fence)
    return f"{text}\n{fence}" if fence else text


def is_paragraph(text: str) -> bool:
    return all(is_prose for is_prose, _ in blocks(text))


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
    if len(text) <= first_width:
        return text.split("\n")
    lines: list[str] = []
    for is_prose, block in blocks(text):
        room = width if lines else first_width
        if is_prose and (len(block[0]) > room or max(map(len, block)) > width):
            block = _fill(" ".join(block), room, width)
        lines += block
    return lines
