"""Mends the texts that TensorFlow cuts out of a `.Doc()` string."""

from __future__ import annotations

import re
import textwrap

from ...model import tidy

_FULL_LINE = 50
"""A shorter line was not wrapped, but ended on purpose."""
_DANGLING = re.compile(
    r"(,|\b(a|an|and|as|by|for|from|in|into|is|of|on|or|that|the|to|with))$"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z`])")
_WRAPPED_LINES = re.compile(r"(?:(?!\w+:$)[\w`'\"(].*(?:\n|\Z))+", re.MULTILINE)


def summary_and_description(summary: str, description: str) -> tuple[str, str]:
    """TensorFlow takes the first line for the summary, even in mid-sentence.

    It also keeps the indentation that the whole text had in the C++ file.
    """
    if summary[:1].isspace():
        summary, _, description = textwrap.dedent(
            f"{summary}\n{description}"
        ).partition("\n")
    summary, description = tidy(summary), tidy(description)
    rest = _WRAPPED_LINES.match(description)
    if not rest or not _runs_on(summary, description):
        return summary, description
    first, *others = _SENTENCE_END.split(" ".join([summary, *rest[0].splitlines()]), 1)
    after = description[rest.end() :]
    return first, tidy("\n".join([*others, after]))


def _runs_on(summary: str, description: str) -> bool:
    if not summary or summary[-1] in ".!?:" or "\n" in summary:
        return False
    is_wrapped = len(summary) >= _FULL_LINE and description[0].islower()
    return is_wrapped or _DANGLING.search(summary) is not None
