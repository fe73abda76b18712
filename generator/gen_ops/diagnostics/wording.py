"""Pieces of messages."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LISTED = 20
_FULL_SEARCHES = 5
_NEIGHBOURS = 4


def hint(
    word: str, choices: Iterable[str], synonyms: Mapping[str, str] | None = None
) -> str:
    """The end of a message about an unknown `word`: its near miss, or a short list."""
    return Hints(choices, synonyms)(word)


class Hints:
    """`hint` for many words, without comparing each of them with every choice."""

    def __init__(
        self, choices: Iterable[str], synonyms: Mapping[str, str] | None = None
    ) -> None:
        self._choices = list(choices)
        self._known = {**{c.lower(): c for c in self._choices}, **(synonyms or {})}
        self._asked = 0

    def __call__(self, word: str) -> str:
        import difflib  # slow, and a run with no mistake needs no hint

        word = word[:100].lower()
        self._asked += 1
        is_cheap = self._asked <= _FULL_SEARCHES or len(self._known) <= _LISTED
        candidates = self._known if is_cheap else self._neighbours(word)
        if close := difflib.get_close_matches(word, candidates, 1):
            return f"; did you mean {self._known[close[0]]!r}?"
        if 0 < len(self._choices) <= _LISTED:
            return f"; expected one of: {', '.join(self._choices)}"
        return ""

    @cached_property
    def _sorted(self) -> dict[int, list[str]]:
        return {step: sorted(w[::step] for w in self._known) for step in (1, -1)}

    def _neighbours(self, word: str) -> set[str]:
        """A slip leaves the start or the end of a word as it was."""
        found: set[str] = set()
        for step, words in self._sorted.items():
            index = bisect.bisect(words, word[::step])
            near = words[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
            found.update(other[::step] for other in near)
        return found


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listing(names: Sequence[str], most: int = 5) -> str:
    """Such as `a, b, c, d, e and 3 more`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
