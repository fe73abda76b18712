"""Kernels for the bundled `math_ops`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import numpy_dtype
from .engine import Array, kernel


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *inputs: function(*inputs)


_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "AddV2": np.add,
    "Equal": np.equal,
    "Exp": np.exp,
    "Greater": np.greater,
    "Inv": np.reciprocal,
    "Less": np.less,
    "Log": np.log,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Pow": np.power,
    "RealDiv": np.divide,
    "Reciprocal": np.reciprocal,
    "SelectV2": np.where,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Tanh": np.tanh,
}
for _op, _function in _ELEMENTWISE.items():
    kernel(_op)(_elementwise(_function))


@kernel("Sigmoid")
def sigmoid(x: Array) -> Any:
    small = np.exp(-np.abs(x))  # cannot overflow
    return np.where(x >= 0, 1, small) / (1 + small)


@kernel("SquaredDifference")
def squared_difference(x: Array, y: Array) -> Any:
    return np.square(x - y)


@kernel("AddN")
def add_n(inputs: list[Array]) -> Any:
    if len({array.shape for array in inputs}) > 1:
        raise ValueError("add_n(): all inputs must have one shape")
    return functools.reduce(np.add, inputs)


@kernel("MatMul")
def mat_mul(a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Any:
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError(
            f"mat_mul(): needs two matrices, not shapes {a.shape}, {b.shape}"
        )
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


@kernel("Cast")
def cast(x: Array, *, DstT: str) -> Any:
    if DstT == "string" and x.dtype.kind not in "OSU":
        raise TypeError("cast(): numbers cannot be cast to strings")
    return x.astype(numpy_dtype(DstT))


def _axes(axis: Array) -> tuple[int, ...]:
    return tuple(axis.reshape(-1).tolist())


@kernel("Sum")
def sum_(x: Array, axis: Array, *, keep_dims: bool) -> Any:
    return x.sum(_axes(axis), dtype=x.dtype, keepdims=keep_dims)


@kernel("Mean")
def mean(x: Array, axis: Array, *, keep_dims: bool) -> Any:
    return x.mean(_axes(axis), keepdims=keep_dims)


@kernel("Max")
def max_(x: Array, axis: Array, *, keep_dims: bool) -> Any:
    lowest = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
    return x.max(_axes(axis), keepdims=keep_dims, initial=lowest)


@kernel("ArgMax")
def arg_max(x: Array, axis: Array, *, output_type: str) -> Any:
    return x.argmax(int(axis)).astype(output_type)


@kernel("Cumsum")
def cumsum(x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Any:
    step = -1 if reverse else 1
    rows = np.moveaxis(x, int(axis), 0)[::step]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])
    return np.moveaxis(rows.cumsum(0, dtype=x.dtype)[::step], 0, int(axis))
