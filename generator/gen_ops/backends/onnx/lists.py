"""Vectors made of values and numbers: `[n, -1, 64]`, or one int where ONNX wants several."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from ...runtime.toolkit import ANY, dtype_family, suggested_dtype
from .draft import Draft
from .nodes import add
from .protos import type_proto
from .structure import Value


def holds_values(data: object) -> bool:
    if isinstance(data, (list, tuple)):
        return any(isinstance(item, Value) or holds_values(item) for item in data)
    return False


def refuse_symbols(data: object, dtype: str) -> None:
    """It is an easy slip to put `x.shape[0]` in a list."""
    items = data if isinstance(data, (list, tuple)) and dtype == "int64" else ()
    if any(item is None or isinstance(item, str) for item in items):
        raise TypeError("for a size that is not fixed, use ops.shape(x)[axis]")


def joined(items: Sequence[Any], dtype: str, draft: Draft) -> Value:
    """One vector of the items. A vector of ints among them gives all its own."""
    if any(isinstance(item, (list, tuple)) for item in items):
        raise TypeError("a list with values in it must be flat; use the Concat op")
    if dtype == ANY:
        dtype = suggested_dtype(items)
    parts: list[Value] = []
    with draft.active():
        for is_tensor, run in itertools.groupby(items, _is_tensor):
            if is_tensor:
                parts += [_part(item, dtype, draft) for item in run]
            else:
                parts.append(draft.constant(list(run), dtype))
        if len(parts) == 1:
            return parts[0]
        vector = add("Concat", *parts, axis=0)
    # Split counts its outputs by the stated length of its sizes.
    vector._stated = type_proto(dtype, draft.shapes.fact_of(vector).shape)
    return vector


def _is_tensor(item: Any) -> bool:
    return isinstance(item, Value) or getattr(item, "ndim", 0) > 0


def _part(item: Any, dtype: str, draft: Draft) -> Value:
    value = item if isinstance(item, Value) else draft.constant(item, dtype)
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


def as_vector(value: Value, draft: Draft) -> Value:
    """A scalar as a vector of one; anything else as it is."""
    if value._constant is not None and value._stated is None:
        is_scalar = not value._constant.shape
        return draft.constant(value._constant.array()[None]) if is_scalar else value
    if draft.shapes.fact_of(value).shape != ():
        return value
    with draft.backend:
        return add("Reshape", value, [1])
