"""Kernels for the bundled `nn_ops`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .engine import Array, kernel


@kernel("Relu")
def relu(x: Array) -> Any:
    return np.maximum(x, x.dtype.type(0))


@kernel("LeakyRelu")
def leaky_relu(x: Array, *, alpha: float) -> Any:
    return np.where(x > 0, x, x * x.dtype.type(alpha))


@kernel("LogSoftmax")
def log_softmax(logits: Array) -> Any:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@kernel("Softmax")
def softmax(logits: Array) -> Any:
    return np.exp(log_softmax(logits))


@kernel("SoftmaxCrossEntropyWithLogits")
def softmax_cross_entropy(logits: Array, labels: Array) -> Any:
    logs = log_softmax(logits)
    return -(labels * logs).sum(-1), np.exp(logs) - labels


@kernel("BiasAdd")
def bias_add(x: Array, bias: Array, *, data_format: str) -> Any:
    channels = 1 if data_format == "NCHW" else x.ndim - 1
    if x.ndim < 2 or bias.shape != (x.shape[channels],):
        raise ValueError(
            f"bias_add(): a bias of shape {bias.shape} does not fit {x.shape}"
        )
    return x + bias.reshape(-1, *[1] * (x.ndim - 1 - channels))


@kernel("TopKV2")
def top_k(x: Array, k: Array) -> Any:
    size = x.shape[-1]
    if not 0 <= k <= size:
        raise ValueError(f"top_k(): k must be from 0 to {size}, not {k}")
    # Sorting the mirror image puts the first of equal values first, without negating.
    order = size - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1][..., : int(k)]
    return np.take_along_axis(x, order, -1), order.astype(np.int32)


def _spatial(name: str, sizes: Sequence[int], data_format: str) -> list[int]:
    """The height and width among four sizes, whose other two must be 1."""
    by_axis = dict(zip(data_format, sizes))
    if len(sizes) != 4 or by_axis["N"] != 1 or by_axis["C"] != 1 or min(sizes) < 1:
        raise ValueError(
            f"{name} must be 4 positive ints, with 1 for batch and channels"
        )
    return [by_axis["H"], by_axis["W"]]


def _windows(
    x: Array, extents: Sequence[int], strides: Sequence[int], padding: str, fill: float
) -> Array:
    """Of NHWC images, the windows as [batch, row, column, channel, height, width]."""
    if padding == "SAME":
        margins = []
        for size, extent, stride in zip(x.shape[1:3], extents, strides):
            total = max((-(-size // stride) - 1) * stride + extent - size, 0)
            margins.append((total // 2, total - total // 2))
        x = np.pad(x, [(0, 0), *margins, (0, 0)], constant_values=fill)
    return sliding_window_view(x, tuple(extents), (1, 2))[
        :, :: strides[0], :: strides[1]
    ]


def _reorder(x: Array, source: str, target: str) -> Array:
    return x.transpose([source.index(axis) for axis in target])


@kernel("Conv2D")
def conv2d(
    x: Array,
    filters: Array,
    *,
    strides: Sequence[int],
    padding: str,
    data_format: str,
    dilations: Sequence[int],
) -> Any:
    steps = _spatial("conv2d(): strides", strides, data_format)
    gaps = _spatial("conv2d(): dilations", dilations, data_format)
    extents = [(size - 1) * gap + 1 for size, gap in zip(filters.shape, gaps)]
    windows = _windows(_reorder(x, data_format, "NHWC"), extents, steps, padding, 0)
    taps = windows[..., :: gaps[0], :: gaps[1]]
    return _reorder(
        np.tensordot(taps, filters, ((4, 5, 3), (0, 1, 2))), "NHWC", data_format
    )


@kernel("MaxPool")
def max_pool(
    x: Array, *, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> Any:
    extents = _spatial("max_pool(): window", ksize, "NHWC")
    steps = _spatial("max_pool(): strides", strides, "NHWC")
    return _windows(x, extents, steps, padding, -np.inf).max((4, 5))
