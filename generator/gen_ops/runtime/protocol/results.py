"""Converts between an op's result and a list with one entry for each output."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..specs.ops import OpSpec
from .node import Node


def pack(spec: OpSpec, outputs: Sequence[Any]) -> Any:
    """Turns one entry per output into what a wrapper returns."""
    if spec.has_tuples:
        pairs = zip(spec.outputs, outputs)
        outputs = [tuple(o) if a.is_tuple and o is not None else o for a, o in pairs]
    if len(spec.outputs) > 1:
        return spec.result(*outputs) if spec.result else tuple(outputs)
    return outputs[0]


def unpack(node: Node, result: Any) -> list[Any]:
    """One entry per output, from what a kernel or backend returned."""
    declared = node.spec.outputs
    if len(declared) < 2:
        outputs = [result]
    elif isinstance(result, (tuple, list)) and len(result) == len(declared):
        outputs = list(result)
    else:
        names = ", ".join(arg.name for arg in declared)
        wanted = f"its {len(declared)} outputs ({names}) as a tuple"
        raise TypeError(_must_return(node.spec, wanted))
    for index, arg in enumerate(declared):
        if arg.is_list and outputs[index] is not None:
            outputs[index] = _list_from(node, index, outputs[index])
    return outputs


def _list_from(node: Node, index: int, tensors: Any) -> list[Any]:
    arg = node.spec.outputs[index]
    if not isinstance(tensors, Iterable):
        raise TypeError(_must_return(node.spec, f"a list for {arg.name}"))
    items = list(tensors)
    is_fixed = not arg.variadic or node.output_count is not None
    if is_fixed and len(items) != (length := len(node._dtypes_of(arg))):
        wanted = f"{length} tensors for {arg.name}, not {len(items)}"
        raise ValueError(_must_return(node.spec, wanted))
    return items


def _must_return(spec: OpSpec, wanted: str) -> str:
    return f"{spec.function}(): the implementation of {spec.key} must return {wanted}"
