"""Ref inputs for an engine whose tensors cannot change."""

from __future__ import annotations

from dataclasses import replace

from ..diagnostics import Problems
from ..model import Arg, Op
from ..model.names import claim
from ..rules import rules_of


def with_new_values(op: Op) -> Op:
    """The op that leaves each ref input as it is, and returns its new value first."""
    taken = {arg.name for arg in (*op.inputs, *op.outputs)}
    new_values = [
        Arg(
            name=claim(f"new_{arg.name}", taken),
            type=arg.type,
            differentiable=arg.differentiable,
            count=arg.count,
            variadic=arg.variadic,
            description=f"The new value of `{arg.name}`, which stays as it is.",
            places=arg.places,
        )
        for arg in op.inputs
        if arg.ref
    ]
    rules = rules_of(op, (), Problems()) if new_values else None
    # An input that a wrapper should allocate stays as it is, and is refused later.
    if not new_values or (rules and any(rule.is_allocated for rule in rules.inputs)):
        return op
    inputs = tuple(replace(a, ref=False, like=None) if a.ref else a for a in op.inputs)
    return replace(op, inputs=inputs, outputs=(*new_values, *op.outputs))
