"""The terms in which `format.py` describes the YAML format."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..diagnostics import hint
from .nodes import Node


class Scalar(NamedTuple):
    read: Callable[[Node], Any]
    schema: Mapping[str, Any]


class Many(NamedTuple):
    item: Scalar | Record


class Key(NamedTuple):
    form: Scalar | Many
    doc: str
    engine_fact: bool = False
    """Overrides cannot change it."""
    mistaken_for: tuple[str, ...] = ()
    """What other tools call it."""


@dataclass(frozen=True)
class Record:
    title: str
    keys: Mapping[str, Key]
    required: tuple[str, ...] = ("name",)
    shorthand: bool = False
    """A bare name may stand for the whole record."""
    fixed: frozenset[str] = field(default_factory=frozenset)
    """Keys that exist only in the record that this one overrides."""

    def hint(self, word: str) -> str:
        others = {
            old: name for name, key in self.keys.items() for old in key.mistaken_for
        }
        return hint(word, self.keys, others)

    def override(self, title: str, **changes: Key) -> Record:
        fixed = frozenset(name for name, key in self.keys.items() if key.engine_fact)
        kept = {name: key for name, key in self.keys.items() if name not in fixed}
        return Record(title, {**kept, **changes}, fixed=fixed - set(changes))
