"""Spreads the functions of a large module over private files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .entries import Entry

_MOST_IN_A_FILE = 100
_FEWEST_IN_A_FILE = 12


def parts_of(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """By the start of their names, so that a new op changes few files."""
    if len(entries) <= _MOST_IN_A_FILE:
        return {}
    # An op's entries share a result class, and so do names that differ only in `_`.
    keys: dict[str, str] = {}
    for entry in entries:
        keys.setdefault(entry.op.key, re.sub("[^a-z0-9]", "", entry.written.lower()))
    keyed = [(keys[entry.op.key], entry) for entry in entries]
    return {f"_part_{prefix}".rstrip("_"): part for prefix, part in _divided(keyed, "")}


def _divided(
    keyed: list[tuple[str, Entry]], prefix: str
) -> Iterator[tuple[str, list[Entry]]]:
    groups: dict[str, list[tuple[str, Entry]]] = {}
    for pair in keyed if len(keyed) > _MOST_IN_A_FILE else ():
        groups.setdefault(pair[0][: len(prefix) + 1], []).append(pair)
    moved = [p for p in groups if p != prefix and len(groups[p]) >= _FEWEST_IN_A_FILE]
    if rest := [entry for key, entry in keyed if not key.startswith(tuple(moved))]:
        yield prefix, rest
    for longer in moved:
        yield from _divided(groups[longer], longer)
