"""The types of attrs, as values. `str` prints one as `parse_attr_type` reads it."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from typing import TypeAlias

from .kinds import KINDS, Kind

_LIST = re.compile(r"list\s*\((.*)\)", re.DOTALL)
_SPELLINGS = {**KINDS, "graph": KINDS["func"]}


@dataclass(frozen=True, slots=True)
class ListOf:
    item: AttrType

    def __str__(self) -> str:
        return f"list({self.item})"


AttrType: TypeAlias = Kind | ListOf


@functools.lru_cache(maxsize=1024)
def parse_attr_type(text: str) -> AttrType:
    """Reads any spelling of a type. The ValueError holds the word that is none."""
    listed = _LIST.fullmatch(text.strip().lower())
    word = (listed[1] if listed else text).strip().lower()
    if word not in _SPELLINGS:
        raise ValueError(word)
    return ListOf(_SPELLINGS[word]) if listed else _SPELLINGS[word]


def kind_of(attr_type: AttrType) -> Kind:
    """The kind of a value, or of each item of a list."""
    return kind_of(attr_type.item) if isinstance(attr_type, ListOf) else attr_type
