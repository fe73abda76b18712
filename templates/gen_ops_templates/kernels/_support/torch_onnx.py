"""Gives `torch.onnx.export` the node that the library's onnxruntime adapter runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from . import torch_internals as internals
from .specs import DTYPES, Op, packed
from .torch_tracing import TorchChecker, name_of, outputs_of

_ONNX_DTYPES = dict(zip(DTYPES, (9, 3, 5, 6, 7, 2, 10, 16, 1, 11, 14, 15)))


class _Checker(TorchChecker):
    def chosen_size(self, at_most: Any) -> Any:
        """A symbol that says only that the size varies. Nothing reads its value."""
        return _as_size(torch.zeros((), dtype=torch.int64))


def export_node(op: Op, inputs: Sequence[Any], attrs: Sequence[Any]) -> Any:
    attrs = [tuple(value) if isinstance(value, list) else value for value in attrs]
    for attr, value in zip(op.attrs, attrs):
        items = value if isinstance(value, tuple) else (value,)
        if any(isinstance(item, (torch.SymInt, torch.SymFloat)) for item in items):
            raise NotImplementedError(
                f"{op.name}: {attr.name} depends on a dynamic size, but ONNX stores an "
                "attr as a constant; give a fixed number, or make that size static"
            )
    named = {
        attr.name: _constant(attr.kind, value)
        for attr, value in zip(op.attrs, attrs)
        # PyTorch cannot export an empty list, but the library knows the default.
        if not (value == attr.default == ())
    }
    refs = [inputs[index] for index in op.refs]
    outputs = outputs_of(_Checker, op, [*inputs, *attrs])
    results = torch.onnx.ops.symbolic_multi_out(
        op.key,
        inputs,
        named,
        dtypes=[*(x.dtype for x in refs), *(getattr(torch, y.dtype) for y in outputs)],
        shapes=[*(x.shape for x in refs), *(y.shape or () for y in outputs)],
        version=1,
    )
    for x, new_value in zip(refs, results):
        x.copy_(new_value)
    return packed(_with_true_sizes(op, results[len(refs) :]))


def _constant(kind: str, value: Any) -> Any:
    if kind == "type":
        return _ONNX_DTYPES[name_of(value)]
    return int(value) if kind == "bool" else value


def _as_size(scalar: torch.Tensor) -> Any:
    size = scalar.item()
    internals.check(size >= 0, lambda: "a size cannot be negative")
    return size


def _with_true_sizes(op: Op, outputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Ties each size that the kernel chose to the output's shape when the model runs."""
    node, sizes, results = torch.onnx.ops.symbolic, dict[int, Any](), []
    for spec, y in zip(op.outputs, outputs):
        if found := op.chosen_axis(spec, y.ndim):
            index, axis = found
            if index not in sizes:
                shape = node("Shape", [y], dtype=torch.int64, shape=[y.ndim])
                sizes[index] = _as_size(shape[axis])
            true_shape = *y.shape[:axis], sizes[index], *y.shape[axis + 1 :]
            y = node("Identity", [y], dtype=y.dtype, shape=true_shape)
        results.append(y)
    return results
