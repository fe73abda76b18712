"""Makes the nodes of `==` and `!=`, once their result is used."""

from __future__ import annotations

from typing import TypeGuard

from ...runtime import NodeBuilder
from .draft import Draft
from .own_ops import EQUAL, NOT
from .structure import Comparison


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
    """By ordinary calls, so that dtypes are checked and a tape sees them."""
    draft.visible(comparison, "a comparison")
    with draft.inside(comparison._body):
        last = NodeBuilder(EQUAL).Input(left).Input(right)
        if comparison._is_negated:
            last = NodeBuilder(NOT).Input(last.Finalize())
        draft.awaited = comparison
        try:
            last.Finalize()
        finally:
            draft.awaited = None
    comparison._operands = None
