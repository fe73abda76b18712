"""Compares each call of a known op with its schema."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence

from ..diagnostics import Problems
from .names import scoped_calls
from .op_calls import Catalogue, Refusal, bindings
from .python_files import PythonFile

NO_CALLS = "if the code imports its namespace, say from where with --ops-from"


def check_calls(
    file: PythonFile, catalogues: Sequence[Catalogue], problems: Problems
) -> int:
    """Returns how many calls it checked."""
    count = 0
    for call, scope in scoped_calls(file.tree)[1]:
        named = [(c, callee) for c in catalogues if (callee := c.callee(call, scope))]
        known = [(c, callee) for c, callee in named if c.knows(callee.namespace)]
        overloads = {op.key: op for c, callee in known for op in c.overloads(callee)}
        if not overloads:
            for catalogue, callee in known[:1]:
                problems.warn(file.place(call), catalogue.absence(callee))
            continue
        count += 1
        try:
            fits = bindings(call, list(overloads.values()))
        except Refusal as refusal:
            problems.error(file.place(call), str(refusal))
            continue
        swaps = [list(_swaps(arguments)) for _, arguments in fits]
        for first, second in swaps[0] if all(swaps) else ():
            problems.warn(
                file.place(call),
                f"{first!r} and {second!r} look swapped: {fits[0][0].key} gets each in "
                "the other's place",
            )
    return count


def _swaps(arguments: Mapping[str, ast.expr]) -> Iterator[tuple[str, str]]:
    """Pairs of arguments whose values each have the other one's name."""
    called = {name: _name_of(value) for name, value in arguments.items()}
    for first, second in itertools.combinations(called, 2):
        if (called[first], called[second]) == (second, first):
            yield first, second


def _name_of(value: ast.expr) -> str | None:
    match value:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return None
