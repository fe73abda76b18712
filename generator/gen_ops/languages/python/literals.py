"""Python source for values. Whatever a text holds, it stays inside its quotes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...model import TensorValue, escape_invisible, plain_items
from .layout import Brackets, Code, around

_WORD = re.compile(r"[^ ]+ *| +")

Spell = Callable[[str], str]
"""Gives a module's spelling of a builtin or imported name."""


@dataclass(frozen=True, slots=True)
class ModuleConstant:
    """A value that code names by its module, such as `torch.int64`."""

    module: str
    name: str


def string(text: str) -> str:
    if text.isascii() and text.isidentifier():
        return f'"{text}"'
    quote = "'" if text.count('"') > text.count("'") else '"'
    text = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")
    return quote + escape_invisible(text).replace(quote, "\\" + quote) + quote


class Field(NamedTuple):
    """What an f-string has in braces. It must hold no quote and no backslash."""

    code: str


def f_string(parts: Sequence[str | Field], width: int) -> str:
    """Several strings side by side, if one would be wider than `width`."""
    lines: list[list[str | Field]] = [[]]
    for part in parts:
        for word in _WORD.findall(part) if isinstance(part, str) else [part]:
            if lines[-1] and len(_one_f_string([*lines[-1], word])) > width:
                lines.append([])
            lines[-1].append(word)
    return " ".join(map(_one_f_string, lines))


def _one_f_string(parts: Sequence[str | Field]) -> str:
    if all(isinstance(part, str) for part in parts):
        return string("".join(map(str, parts)))
    return "f" + string(
        "".join(
            (
                f"{{{part.code}}}"
                if isinstance(part, Field)
                else part.replace("{", "{{").replace("}", "}}")
            )
            for part in parts
        )
    )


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
    if isinstance(value, ModuleConstant):
        return f"{spell(value.module)}.{value.name}"
    return "..." if value is ... else repr(value)


def makes_calls(value: Any) -> bool:
    """Whether a value's literal calls something, which a default should not do."""
    return any(isinstance(item, TensorValue) for item in plain_items(value))
