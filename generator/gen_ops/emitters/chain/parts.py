"""Spreads the functions of a large module over private files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...api.functions import Function

_MOST_IN_A_FILE = 100
_FEWEST_IN_A_FILE = 12


def parts_of(functions: Sequence[Function]) -> dict[str, list[Function]]:
    """Groups functions by the start of their names, so that a new op changes few files."""
    if len(functions) <= _MOST_IN_A_FILE:
        return {}
    # An op's functions share a result class, and so do names that differ only in `_`.
    keys: dict[str, str] = {}
    for function in functions:
        keys.setdefault(
            function.op.key, re.sub("[^a-z0-9]", "", function.written.lower())
        )
    keyed = [(keys[function.op.key], function) for function in functions]
    return {f"_part_{prefix}".rstrip("_"): part for prefix, part in _divided(keyed, "")}


def _divided(
    keyed: list[tuple[str, Function]], prefix: str
) -> Iterator[tuple[str, list[Function]]]:
    groups: dict[str, list[tuple[str, Function]]] = {}
    if len(keyed) > _MOST_IN_A_FILE:
        for key, function in keyed:
            groups.setdefault(key[: len(prefix) + 1], []).append((key, function))
    moved = [p for p in groups if p != prefix and len(groups[p]) >= _FEWEST_IN_A_FILE]
    if rest := [
        function for key, function in keyed if not key.startswith(tuple(moved))
    ]:
        yield prefix, rest
    for longer in moved:
        yield from _divided(groups[longer], longer)
