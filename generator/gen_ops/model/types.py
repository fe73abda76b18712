"""The types of inputs and outputs, as values. `str` prints one as YAML has it.

The types of attrs are in the runtime's vocabulary, since each call is checked by them.
"""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TypeAlias

from ..runtime.specs.attr_types import AttrType, parse_attr_type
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


@dataclass(frozen=True, slots=True)
class OrNone:
    """A tensor or None. For a list, that goes for each item."""

    tensor: DType | AnyDType | FromAttr | Unresolved

    def __str__(self) -> str:
        return f"{self.tensor} | none"


@dataclass(frozen=True, slots=True)
class ValueOf:
    """An output that is a Python value, not a tensor."""

    value: AttrType

    def __str__(self) -> str:
        return f"value({self.value})"


ArgType: TypeAlias = DType | AnyDType | FromAttr | Unresolved | OrNone | ValueOf

_VALUE = re.compile(r"value\s*\((.*)\)", re.DOTALL | re.IGNORECASE)
_OR_NONE = re.compile(r"(.*)\|\s*none|none\s*\|(.*)", re.DOTALL | re.IGNORECASE)

MISSING = Unresolved()
BROKEN = replace(KINDS["type_proto"], name="?")
"""The type of an attr whose own was missing or wrong, so that one error is not many."""


def parse_arg_type(
    text: str, type_attrs: Container[str] = (), own_dtypes: Container[str] = ()
) -> ArgType:
    """Raises ValueError for a wrong type inside `value(...)`."""
    if text not in type_attrs and not text.isidentifier():
        if value := _VALUE.fullmatch(text):
            return ValueOf(parse_attr_type(value[1]))
        if union := _OR_NONE.fullmatch(text):
            word = (union[1] or union[2] or "|").strip()
            return OrNone(_tensor_type(word, type_attrs, own_dtypes))
    return _tensor_type(text, type_attrs, own_dtypes)


def _tensor_type(
    text: str, type_attrs: Container[str], own_dtypes: Container[str]
) -> DType | AnyDType | FromAttr | Unresolved:
    """An attr that gives dtypes wins over a dtype of its name; no other attr does."""
    if text in type_attrs:
        return FromAttr(text)
    if text.lower() == ANY:
        return AnyDType()
    dtype = parse_dtype(text, own_dtypes)
    return Unresolved(text) if dtype is None else DType(dtype)
