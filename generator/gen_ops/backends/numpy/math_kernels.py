"""Kernels for the bundled `math_ops`."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...runtime.toolkit import dtype_family
from ..arrays import numpy_dtype
from .bundled import Array, as_indices, kernel, lowest, unsupported, widened


def _elementwise(function: np.ufunc) -> Callable[..., Any]:
    # A ufunc would write its result into one input too many.
    if function.nin == 1:
        return lambda x: function(x)
    return lambda x, y: function(x, y)


_ELEMENTWISE: dict[str, np.ufunc] = {
    "Abs": np.abs,
    "AddV2": np.add,
    "Exp": np.exp,
    "Greater": np.greater,
    "Less": np.less,
    "Log": np.log,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Pow": np.power,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Tanh": np.tanh,
}
for _op, _function in _ELEMENTWISE.items():
    kernel(_op)(_elementwise(_function))


def _refuse_integers(function: str, x: Array) -> None:
    """The op allows them, but TensorFlow has no kernel to say how they would round."""
    if x.dtype.kind in "iu":
        raise unsupported(function, "T", x.dtype.name)


@kernel("RealDiv")
def divide(x: Array, y: Array) -> Any:
    _refuse_integers("divide", x)
    return np.divide(x, y)


@kernel("Inv")
@kernel("Reciprocal")
def reciprocal(x: Array) -> Any:
    _refuse_integers("reciprocal", x)
    return np.reciprocal(x)


@kernel("SelectV2")
def where(condition: Array, x: Array, y: Array) -> Any:
    return np.where(condition, x, y)


def _encoded(x: Array) -> Array:
    """A string is the same whether it is given as text or as bytes."""
    if x.dtype.kind not in "OSUT":
        return x
    items = [v.encode() if isinstance(v, str) else v for v in x.ravel().tolist()]
    return np.array(items, object).reshape(x.shape)


@kernel("Equal")
def equal(x: Array, y: Array, *, incompatible_shape_error: bool = True) -> Any:
    sizes = zip(x.shape[::-1], y.shape[::-1])
    if not incompatible_shape_error and any(1 != a != b != 1 for a, b in sizes):
        return np.False_
    return np.equal(_encoded(x), _encoded(y))


@kernel("Sigmoid")
@widened
def sigmoid(x: Array) -> Any:
    is_positive = x.real >= 0
    small = np.exp(np.where(is_positive, -x, x))  # cannot overflow
    return np.where(is_positive, 1, small) / (1 + small)


@kernel("SquaredDifference")
def squared_difference(x: Array, y: Array) -> Any:
    difference = x - y
    return difference * (difference.conj() if x.dtype.kind == "c" else difference)


@kernel("AddN")
def add_n(inputs: list[Array]) -> Any:
    if len({array.shape for array in inputs}) > 1:
        raise ValueError("add_n(): all inputs must have one shape")
    return functools.reduce(np.add, inputs)


@kernel("MatMul")
@widened
def mat_mul(
    a: Array,
    b: Array,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    grad_a: bool = False,  # these two only tell a compiler what the product is for
    grad_b: bool = False,
) -> Any:
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError(
            f"mat_mul(): needs two matrices, not shapes {a.shape}, {b.shape}"
        )
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


@kernel("Cast")
def cast(x: Array, *, DstT: str, Truncate: bool = False) -> Any:
    if DstT == "string" and x.dtype.kind not in "OSU":
        raise TypeError("cast(): numbers cannot be cast to strings")
    dtype, family = numpy_dtype(DstT), dtype_family(DstT)
    if x.dtype.kind == "c" and family != "complex":
        x = x.real
    if Truncate and family in ("float", "complex") and not np.can_cast(x.dtype, dtype):
        raise unsupported("cast", "Truncate", Truncate)
    return x.astype(dtype)


def _axes(axis: Array) -> tuple[int, ...]:
    return tuple(axis.reshape(-1).tolist())


@kernel("Sum")
@widened
def sum_(x: Array, axis: Array, *, keep_dims: bool = False) -> Any:
    return x.sum(_axes(axis), dtype=x.dtype, keepdims=keep_dims)


@kernel("Mean")
@widened
def mean(x: Array, axis: Array, *, keep_dims: bool = False) -> Any:
    if x.dtype.kind == "c" and not x.size:  # only a real mean of nothing is NaN
        return x.sum(_axes(axis), keepdims=keep_dims)
    if x.dtype.kind not in "iu":
        return x.mean(_axes(axis), keepdims=keep_dims)
    total = x.sum(_axes(axis), dtype=f"{x.dtype.kind}8", keepdims=keep_dims)
    count = total.dtype.type(math.prod(x.shape[a] for a in _axes(axis)) or 1)
    return ((total - np.fmod(total, count)) // count).astype(x.dtype)  # towards zero


@kernel("Max")
@widened
def max_(x: Array, axis: Array, *, keep_dims: bool = False) -> Any:
    return x.max(_axes(axis), keepdims=keep_dims, initial=lowest(x))


@kernel("ArgMax")
def arg_max(x: Array, axis: Array, *, output_type: str = "int64") -> Any:
    return as_indices(x.argmax(int(axis)), "argmax", "output_type", output_type)


@kernel("Cumsum")
@widened
def cumsum(
    x: Array, axis: Array, *, exclusive: bool = False, reverse: bool = False
) -> Any:
    step = -1 if reverse else 1
    rows = np.moveaxis(x, int(axis), 0)[::step]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])
    return np.moveaxis(rows.cumsum(0, dtype=x.dtype)[::step], 0, int(axis))
