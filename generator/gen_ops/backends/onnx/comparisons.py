"""Makes the nodes of `==` and `!=`, once their result is used."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeGuard

from .nodes import add
from .structure import Comparison

if TYPE_CHECKING:
    from .draft import Draft


def is_pending(value: object) -> TypeGuard[Comparison]:
    return isinstance(value, Comparison) and value._operands is not None


def make(comparison: Comparison, draft: Draft) -> None:
    """Its operands first, and without recursion, as comparisons may be chained."""
    stack = [comparison]
    while stack:
        operands = stack[-1]._operands
        if operands is None:
            stack.pop()
        elif waiting := list(filter(is_pending, operands)):
            stack += waiting
        else:
            _call_ops(stack.pop(), *operands, draft)


def _call_ops(
    comparison: Comparison, left: object, right: object, draft: Draft
) -> None:
    """In the graph and scope where it was written, and as from that line."""
    draft.visible(comparison, "a comparison")
    first, outer = len(draft.steps), draft.awaited
    with draft.inside(comparison._body, comparison._prefix):
        draft.awaited = "Not" if comparison._is_negated else "Equal", comparison
        try:
            equal = add("Equal", left, right)
            if comparison._is_negated:
                add("Not", equal)
        finally:
            draft.awaited = outer
    for step in draft.steps[first:]:
        step.file, step.line = comparison._place
    comparison._operands = None
