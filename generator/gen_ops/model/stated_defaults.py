"""Finds where an attr's description states a default, as engines' docs often do."""

from __future__ import annotations

import functools
import math
import re
from typing import Any

_VALUE = (
    r"""`[^`]*`|"[^"]*"|'[^']*'|\[[^][]*\]|[-+]?\w+(?:\.\d\w*)?(?:(?<=\de)[-+]\d+)?"""
)
_DEFAULT_IS = (
    r"\bdefaults?(?:\s+(?:value|format))?(?:\s+(?:is|to|of)|\s*[:=])?"
    rf"\s+(?P<after>{_VALUE})"
)
_STATEMENT = re.compile(
    rf"{_DEFAULT_IS}|(?P<before>{_VALUE})(?P<mark>\s*\((?:the\s+)?default\)|\s+by\s+default)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    rf"(?:^|(?<=[.!?]\s))(?:the\s+)?{_DEFAULT_IS}(?:\.(?:\s+|$)|$)", re.IGNORECASE
)


def states_default(text: str, default: Any) -> bool:
    if "efault" not in text:
        return False
    return any(_means(value, default) for value in _stated(text))


@functools.lru_cache(maxsize=256)
def _stated(text: str) -> list[str]:
    """The search is slow, and an engine's ops repeat their texts."""
    return [m["after"] or m["before"] for m in _STATEMENT.finditer(text)]


def without_default(text: str, default: Any) -> str:
    """Without the sentences and marks that only say that this is the default."""

    def without_mark(match: re.Match[str]) -> str:
        is_mark = "(" in (match["mark"] or "") and _means(match["before"], default)
        return match["before"] if is_mark else match[0]

    text = _SENTENCE.sub(lambda m: "" if _means(m["after"], default) else m[0], text)
    return _STATEMENT.sub(without_mark, text).rstrip()


def _means(written: str, value: Any) -> bool:
    word = written.strip("`").strip("\"'")
    if isinstance(value, str):
        return word == value
    if isinstance(value, tuple):
        items = re.findall(r"[^][(),\s]+", word)
        is_list = word.startswith(("[", "(")) and len(items) == len(value)
        return is_list and all(map(_means, items, value))
    if not isinstance(value, (int, float)):
        return False
    try:
        number = float({"true": "1", "false": "0"}.get(word.lower(), word))
    except ValueError:
        return False
    # Engines store a float in 32 bits, and their docs give it in full.
    return math.isclose(number, value, rel_tol=1e-6 if isinstance(value, float) else 0)
