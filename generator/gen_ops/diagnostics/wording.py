"""Pieces of messages."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def hint(
    word: str, choices: Iterable[str], synonyms: Mapping[str, str] | None = None
) -> str:
    """The end of a message about an unknown `word`: its near miss, or a short list."""
    choices = list(choices)
    known = {**{choice.lower(): choice for choice in choices}, **(synonyms or {})}
    close = difflib.get_close_matches(word[:100].lower(), known, 1)
    if close:
        return f"; did you mean {known[close[0]]!r}?"
    return f"; expected one of: {', '.join(choices)}" if 0 < len(choices) <= 20 else ""


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
