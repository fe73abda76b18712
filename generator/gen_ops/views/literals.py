"""Python source for values. Whatever a text holds, it stays inside its quotes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..runtime.kinds import TensorValue
from .layout import Brackets, Code

Spell = Callable[[str], str]
"""Gives a module's spelling of a builtin or imported name."""

INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u061c\u1680\u180e\u2000-\u200f\u2028-\u202f"
    "\u205f-\u206f\u3000\ud800-\udfff\ufeff\ufff9-\uffff]"
)
"""Listed rather than asked of Python, whose answer varies with its Unicode version."""


def escape_invisible(text: str) -> str:
    return INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def string(text: str) -> str:
    if text.isascii() and text.isidentifier():
        return f'"{text}"'
    quote = "'" if text.count('"') > text.count("'") else '"'
    text = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")
    return quote + escape_invisible(text).replace(quote, "\\" + quote) + quote


def _bytes(data: bytes) -> str:
    quoted = string(data.decode("latin-1"))
    return "b" + quoted.encode("ascii", "backslashreplace").decode()


def _float(value: float, spell: Spell) -> str:
    if math.isnan(value):
        return spell("nan")
    if math.isinf(value):
        return "-" * (value < 0) + spell("inf")
    return repr(value).replace("e+", "e")


def tuple_of(items: Sequence[Code]) -> Code:
    return f"({items[0]},)" if len(items) == 1 else Brackets("(", items, ")")


def literal(value: Any, spell: Spell = str) -> Code:
    if isinstance(value, str):
        return string(value)
    if isinstance(value, tuple):
        return tuple_of([literal(item, spell) for item in value])
    if isinstance(value, float):
        return _float(value, spell)
    if isinstance(value, bytes):
        return _bytes(value)
    if isinstance(value, complex):
        parts = _float(value.real, spell), _float(value.imag, spell)
        return Brackets(spell("complex") + "(", parts, ")")
    if isinstance(value, TensorValue):
        fields = [literal(v, spell) for v in (value.dtype, value.shape, value.values)]
        return Brackets(spell("TensorValue") + "(", fields, ")")
    return repr(value)


def makes_calls(value: Any) -> bool:
    """Whether a value's literal calls something, which a default should not do."""
    first = value[0] if isinstance(value, tuple) and value else value
    return isinstance(first, TensorValue)
