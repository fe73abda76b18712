"""Kernels for the bundled `array_ops`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import to_array
from .engine import Array, kernel


@kernel("Const")
def const(*, value: Any, dtype: str) -> Any:
    return to_array(value, dtype)


@kernel("Identity")
def identity(x: Array) -> Any:
    return x.copy()


@kernel("EnsureShape")
def ensure_shape(x: Array, *, shape: tuple[int | None, ...] | None) -> Any:
    if shape is not None and (
        len(shape) != x.ndim
        or any(want not in (None, got) for want, got in zip(shape, x.shape))
    ):
        raise ValueError(f"ensure_shape(): expected shape {shape}, not {x.shape}")
    return x.view()


@kernel("Shape")
def shape_of(x: Array, *, out_type: str) -> Any:
    return np.array(x.shape, out_type)


@kernel("Reshape")
def reshape(x: Array, shape: Array) -> Any:
    return x.reshape(shape.tolist())


@kernel("Transpose")
def transpose(x: Array, perm: Array) -> Any:
    return x.transpose(perm.tolist())


@kernel("ExpandDims")
def expand_dims(x: Array, axis: Array) -> Any:
    return np.expand_dims(x, axis.item())


@kernel("Squeeze")
def squeeze(x: Array, *, squeeze_dims: tuple[int, ...]) -> Any:
    return x.squeeze(squeeze_dims or None)


@kernel("Fill")
def fill(shape: Array, value: Array) -> Any:
    return np.full(shape.tolist(), value)


@kernel("ConcatV2")
def concat(values: list[Array], axis: Array) -> Any:
    return np.concatenate(values, int(axis))


@kernel("Split")
def split(axis: Array, value: Array, *, num_split: int) -> Any:
    return np.split(value, num_split, int(axis))


@kernel("Pack")
def stack(values: list[Array], *, axis: int) -> Any:
    return np.stack(values, axis)


@kernel("Unpack")
def unstack(value: Array, *, num: int, axis: int) -> Any:
    if value.shape[axis] != num:
        raise ValueError(
            f"unstack(): axis {axis} has size {value.shape[axis]}, not {num}"
        )
    return [np.asarray(row) for row in np.moveaxis(value, axis, 0)]


@kernel("GatherV2")
def gather(params: Array, indices: Array, axis: Array) -> Any:
    size = params.shape[int(axis)]
    if ((indices < 0) | (indices >= size)).any():
        raise ValueError(f"gather(): indices must be from 0 to {size - 1}")
    return params.take(indices, int(axis))


@kernel("OneHot")
def one_hot(indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Any:
    hot = np.expand_dims(indices, -1) == np.arange(int(depth))
    return np.moveaxis(np.where(hot, on, off), -1, axis)


@kernel("Pad")
def pad(x: Array, paddings: Array) -> Any:
    return np.pad(x, paddings.tolist()) if x.ndim else x.copy()
