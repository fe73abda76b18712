"""Python source for values. Whatever a text holds, it stays inside its quotes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...model import TensorValue, escape_invisible, plain_items
from .layout import Brackets, Code, around

Spell = Callable[[str], str]
"""Gives a module's spelling of a builtin or imported name."""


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
        return f"-{spell('inf')}" if value < 0 else spell("inf")
    return repr(value).replace("e+", "e")


def tuple_of(items: Sequence[Code]) -> Code:
    return f"({items[0]},)" if len(items) == 1 else Brackets("(", items, ")")


def literal(value: Any, spell: Spell = str) -> Code:
    if isinstance(value, str):
        return string(value)
    if isinstance(value, tuple):
        return tuple_of([literal(item, spell) for item in value])
    if isinstance(value, list):
        return Brackets("[", [literal(item, spell) for item in value], "]")
    if isinstance(value, Mapping):
        rows = [
            around(f"{string(key)}: ", literal(v, spell)) for key, v in value.items()
        ]
        return Brackets("{", rows, "}")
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
    return any(isinstance(item, TensorValue) for item in plain_items(value))
