"""Helpers on the texts of definitions."""

from __future__ import annotations

import re
from collections.abc import Mapping

_QUOTED_NAME = re.compile(r"(?<!`)(``?)([^`\s]+)\1")
INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u061c\u1680\u180e\u2000-\u200f\u2028-\u202f"
    "\u205f-\u206f\u3000\ud800-\udfff\ufeff\ufff9-\uffff]"
)
"""Listed rather than asked of Python, whose answer varies with its Unicode version."""


def escape_invisible(text: str) -> str:
    return INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def rename_in_text(text: str, names: Mapping[str, str]) -> str:
    """Replaces names in backticks, all at once so that two can swap."""
    if not names or "`" not in text:
        return text
    return _QUOTED_NAME.sub(lambda m: m[1] + names.get(m[2], m[2]) + m[1], text)


def tidy(text: str) -> str:
    """Text without the trailing spaces and outer blank lines that editors add or drop."""
    if "\n" not in text:
        return text.strip()
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
