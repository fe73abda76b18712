"""Joins a list of values and numbers, such as `[n, -1, 64]`, into one vector."""

import itertools
from collections.abc import Sequence
from typing import Any

from ....runtime.toolkit import ANY, dtype_family, suggested_dtype
from ..schema.dtypes import type_proto
from .builder import GraphBuilder
from .handle import Handle, holds_values, unwrap
from .nodes import add
from .value import Value


def to_value(data: Any, dtype: str, builder: GraphBuilder) -> Handle:
    """Makes a vector of a list that has values in it, and a constant of any other data."""
    is_sizes = isinstance(data, (list, tuple)) and dtype == "int64"
    if is_sizes and any(item is None or isinstance(item, str) for item in data):
        raise TypeError("for a size that is not fixed, use ops.shape(x)[axis]")
    if not holds_values(data):
        return Value(builder, builder.add_constant(data, dtype), data)
    with builder.active():
        return _joined(data, suggested_dtype(data) if dtype == ANY else dtype, builder)


def _joined(items: Sequence[Any], dtype: str, builder: GraphBuilder) -> Handle:
    if any(isinstance(item, (list, tuple)) for item in items):
        raise TypeError("a list with values in it must be flat; use the Concat op")
    parts = []
    for is_tensor, run in itertools.groupby(items, _is_tensor):
        for item in run if is_tensor else [list(run)]:
            if isinstance(item, Handle):
                parts.append(_as_part(item, dtype))
            else:
                constant = to_value(item, dtype, builder)
                parts.append(_as_part(constant, dtype) if is_tensor else constant)
    if len(parts) == 1:
        return parts[0]
    vector = add("Concat", *parts, axis=0)
    # Split counts its outputs by the declared length of its sizes.
    value = unwrap(vector)
    value.declared = type_proto(dtype, builder.shapes.info_of(value).shape)
    return vector


def _is_tensor(item: Any) -> bool:
    return isinstance(item, Handle) or getattr(item, "ndim", 0) > 0


def _as_part(value: Handle, dtype: str) -> Handle:
    """Makes a vector of a scalar. A vector of ints gives the list all of its items."""
    if value.dtype not in (dtype, ANY):
        raise TypeError(f"{value.name!r} is {value.dtype}; cast it first")
    shape, is_int = value.shape, dtype_family(dtype) == "int"
    if shape is None:
        return add("Reshape", value, [-1 if is_int else 1])
    if not shape:
        return add("Unsqueeze", value, [0])
    if len(shape) > 1 or not is_int:
        raise TypeError(
            f"{value.name!r} has the shape {shape}, and is not one number or a vector "
            "of ints; use the Concat op"
        )
    return value
