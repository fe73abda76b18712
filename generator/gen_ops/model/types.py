"""The types of inputs and outputs, as values. `str` prints one as YAML has it.

The types of attrs are in the runtime's vocabulary, since each call is checked by them.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TypeAlias

from ..runtime.specs.dtypes import ANY, parse_dtype
from ..runtime.specs.kinds import KINDS


@dataclass(frozen=True, slots=True)
class DType:
    """A tensor of one dtype, by its canonical name."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class AnyDType:
    """A tensor whose dtype is left to the engine."""

    def __str__(self) -> str:
        return ANY


@dataclass(frozen=True, slots=True)
class FromAttr:
    """A tensor whose dtype a `type` attr gives, or a list by a `list(type)` attr."""

    attr: str

    def __str__(self) -> str:
        return self.attr


@dataclass(frozen=True, slots=True)
class Unresolved:
    """A word that names no type, or none if it was missing. Checking refuses it."""

    word: str = ""

    def __str__(self) -> str:
        return self.word


ArgType: TypeAlias = DType | AnyDType | FromAttr | Unresolved

MISSING = Unresolved()
BROKEN = replace(KINDS["type_proto"], name="?")
"""The type of an attr whose own was missing or wrong, so that one error is not many."""


def parse_arg_type(text: str, type_attrs: Container[str] = ()) -> ArgType:
    """An attr that gives dtypes wins over a dtype of its name; no other attr does."""
    if text in type_attrs:
        return FromAttr(text)
    if text.lower() == ANY:
        return AnyDType()
    dtype = parse_dtype(text)
    return Unresolved(text) if dtype is None else DType(dtype)
