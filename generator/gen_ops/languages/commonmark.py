"""The parser for users' Markdown."""

from __future__ import annotations

import functools
import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_WEB_ADDRESS = re.compile("https?://")


def _verbatim(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    """Op docs hold `>>>` examples and `$$` formulas, which are code to us."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]].strip()

    is_example = line(start).startswith(">>> ")
    if state.is_code_block(start) or not (is_example or line(start) == "$$"):
        return False
    closing = "" if is_example else "$$"
    end = next((n for n in range(start + 1, stop) if line(n) == closing), stop)
    if not is_example and end == stop:
        return False
    if not silent:
        token = state.push("code_block", "code", 0)
        token.info = "python" if is_example else ""
        token.content = state.getLines(start if is_example else start + 1, end, 0, True)
        state.line = end if is_example else end + 1
        token.map = [start, state.line]
    return True


@functools.cache
def parser(*, inline: bool) -> MarkdownIt:
    """HTML, entities and references stay text, as do links that lead off the web."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.disable(["entity", "image", "reference"])
    markdown.validateLink = lambda url: bool(_WEB_ADDRESS.match(url))  # type: ignore[method-assign]
    interrupts = ["paragraph", "list"]
    markdown.block.ruler.before("table", "verbatim", _verbatim, {"alt": interrupts})
    if not inline:
        markdown.core.ruler.disable(["inline", "text_join"])
    return markdown
