"""Imports TensorFlow's OpDefs, with any ApiDefs laid over them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...errors import Problems, plural
from ..common import Module, Tell, check_patterns, chosen, convert_all
from .api_defs import apply_api_defs
from .op_defs import convert, fields_without_key
from .op_lists import read_op_lists


def import_modules(
    sources: Sequence[Path],
    api_defs: Sequence[Path],
    only: Sequence[str],
    problems: Problems,
    tell: Tell,
) -> list[Module]:
    op_lists = read_op_lists(sources, problems, tell)
    everything = [op_def for op_defs in op_lists.values() for op_def in op_defs]
    names = [op_def.name for op_def in everything]
    check_patterns(only, names, problems)
    converted = {
        m: convert_all(op_defs, convert, only, problems)
        for m, op_defs in op_lists.items()
    }

    kept = (op_def for op_def in everything if chosen(op_def.name, only))
    dropped = Counter(field for op_def in kept for field in fields_without_key(op_def))
    if dropped:
        listed = ", ".join(
            f"{name} ({plural(n, 'op')})" for name, n in sorted(dropped.items())
        )
        problems.warn(None, f"left out fields that do not affect wrappers: {listed}")

    ops = {op.name: op for module in converted.values() for op in module}
    for folder in api_defs:
        tell(f"applying {folder}")
        apply_api_defs(folder, ops, frozenset(names), only, problems)
    return [
        Module(name, "", [ops[op.name] for op in module])
        for name, module in converted.items()
    ]
