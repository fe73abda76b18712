"""Kernels for the bundled `array_ops`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import to_array
from .bundled import Array, kernel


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
def shape_of(x: Array, *, out_type: str = "int32") -> Any:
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
def squeeze(x: Array, *, squeeze_dims: tuple[int, ...] = ()) -> Any:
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
def stack(values: list[Array], *, axis: int = 0) -> Any:
    return np.stack(values, axis)


@kernel("Unpack")
def unstack(value: Array, *, num: int, axis: int = 0) -> Any:
    if value.shape[axis] != num:
        raise ValueError(
            f"unstack(): axis {axis} has size {value.shape[axis]}, not {num}"
        )
    rows = np.moveaxis(value, axis, 0)
    return [rows[index, ...] for index in range(num)]


@kernel("GatherV2")
def gather(params: Array, indices: Array, axis: Array, *, batch_dims: int = 0) -> Any:
    size = params.shape[int(axis)]
    if ((indices < 0) | (indices >= size)).any():
        raise ValueError(f"gather(): indices must be from 0 to {size - 1}")
    at = int(axis) % params.ndim
    rank = batch_dims + indices.ndim if batch_dims < 0 else batch_dims
    batch = params.shape[:rank]
    if not 0 <= rank <= at or indices.shape[:rank] != batch:
        raise ValueError(
            f"gather(): batch_dims={batch_dims} does not fit axis {at} of shape "
            f"{params.shape}, with indices of shape {indices.shape}"
        )
    shape = params.shape[:at] + indices.shape[rank:] + params.shape[at + 1 :]
    result = np.empty(shape, params.dtype)
    for index in np.ndindex(batch):
        result[index] = params[index].take(indices[index], at - rank)
    return result


@kernel("OneHot")
def one_hot(
    indices: Array, depth: Array, on: Array, off: Array, *, axis: int = -1
) -> Any:
    hot = np.expand_dims(indices, -1) == np.arange(int(depth))
    return np.moveaxis(np.where(hot, on, off), -1, axis)


@kernel("Pad")
def pad(x: Array, paddings: Array) -> Any:
    if not x.ndim:
        return x.copy()
    zero = np.zeros((), x.dtype)
    if x.dtype.kind == "O":
        zero[()] = b"" if x.size and isinstance(x.flat[0], bytes) else ""
    return np.pad(x, paddings.tolist(), constant_values=zero)
