"""Kernels for the bundled `nn_ops`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .bundled import Array, as_indices, kernel, lowest, unsupported, widened


@kernel("Relu")
def relu(x: Array) -> Any:
    return np.maximum(x, x.dtype.type(0))


@kernel("LeakyRelu")
def leaky_relu(x: Array, *, alpha: float = 0.2) -> Any:
    return np.where(x > 0, x, x * x.dtype.type(alpha))


@kernel("LogSoftmax")
@widened
def log_softmax(logits: Array) -> Any:
    shifted = logits - logits.max(-1, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@kernel("Softmax")
@widened
def softmax(logits: Array) -> Any:
    return np.exp(log_softmax(logits))


@kernel("SoftmaxCrossEntropyWithLogits")
@widened
def softmax_cross_entropy(logits: Array, labels: Array) -> Any:
    logits, labels = np.broadcast_arrays(logits, labels)
    logs = log_softmax(logits)
    return -(labels * logs).sum(-1), np.exp(logs) - labels


def _choice(function: str, attr: str, value: str | bytes, *choices: str) -> str:
    text = value.decode() if isinstance(value, bytes) else value
    if text not in choices:
        raise unsupported(function, attr, text)
    return text


def _layout(function: str, data_format: str) -> str:
    return _choice(function, "data_format", data_format, "NHWC", "NCHW")


@kernel("BiasAdd")
def bias_add(x: Array, bias: Array, *, data_format: str = "NHWC") -> Any:
    channels = 1 if _layout("bias_add", data_format) == "NCHW" else x.ndim - 1
    if x.ndim < 2 or bias.shape != (x.shape[channels],):
        raise ValueError(
            f"bias_add(): a bias of shape {bias.shape} does not fit {x.shape}"
        )
    return x + bias.reshape(-1, *[1] * (x.ndim - 1 - channels))


@kernel("TopKV2")
@widened
def top_k(
    x: Array,
    k: Array,
    *,
    sorted: bool = True,  # if not, any order will do
    index_type: str = "int32",
) -> Any:
    size = x.shape[-1]
    if not 0 <= int(k) <= size:
        raise ValueError(f"top_k(): k must be from 0 to {size}, not {k}")
    # Sorting the mirror image puts the first of equal values first, without negating.
    order = size - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1][..., : int(k)]
    indices = as_indices(order, "top_k", "index_type", index_type)
    return np.take_along_axis(x, order, -1), indices


def _spatial(name: str, sizes: Sequence[int], data_format: str) -> list[int]:
    """The height and width among four sizes, whose other two must be 1."""
    by_axis = dict(zip(data_format, sizes))
    if len(sizes) != 4 or by_axis["N"] != 1 or by_axis["C"] != 1 or min(sizes) < 1:
        raise ValueError(
            f"{name} must be 4 positive ints, with 1 for batch and channels"
        )
    return [by_axis["H"], by_axis["W"]]


def _margins(
    function: str, padding: str, explicit: Sequence[int], layout: str
) -> list[tuple[int, int]] | None:
    """What goes before and after the rows and the columns; None if it is `SAME`."""
    padding = _choice(function, "padding", padding, "SAME", "VALID", "EXPLICIT")
    if padding != "EXPLICIT":
        if explicit:
            raise ValueError(
                f"{function}(): explicit_paddings needs padding='EXPLICIT'"
            )
        return None if padding == "SAME" else [(0, 0), (0, 0)]
    pairs = dict(zip(layout, zip(explicit[::2], explicit[1::2])))
    if len(explicit) != 8 or min(explicit) < 0 or any(pairs["N"] + pairs["C"]):
        raise ValueError(
            f"{function}(): explicit_paddings must be 8 ints, none negative, "
            "with 0 for batch and channels"
        )
    return [pairs["H"], pairs["W"]]


def _windows(
    x: Array,
    extents: Sequence[int],
    strides: Sequence[int],
    margins: list[tuple[int, int]] | None,
    fill: float,
) -> Array:
    """Of NHWC images, the windows as [batch, row, column, channel, height, width]."""
    if margins is None:
        margins = []
        for size, extent, stride in zip(x.shape[1:3], extents, strides):
            total = max((-(-size // stride) - 1) * stride + extent - size, 0)
            margins.append((total // 2, total - total // 2))
    if any(map(any, margins)):
        x = np.pad(x, [(0, 0), *margins, (0, 0)], constant_values=fill)
    return sliding_window_view(x, tuple(extents), (1, 2))[
        :, :: strides[0], :: strides[1]
    ]


def _reorder(x: Array, source: str, target: str) -> Array:
    return x.transpose([source.index(axis) for axis in target])


@kernel("Conv2D")
@widened
def conv2d(
    x: Array,
    filters: Array,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    use_cudnn_on_gpu: bool = True,  # there is no GPU here
) -> Any:
    layout = _layout("conv2d", data_format)
    steps = _spatial("conv2d(): strides", strides, layout)
    gaps = _spatial("conv2d(): dilations", dilations, layout)
    margins = _margins("conv2d", padding, explicit_paddings, layout)
    extents = [(size - 1) * gap + 1 for size, gap in zip(filters.shape, gaps)]
    windows = _windows(_reorder(x, layout, "NHWC"), extents, steps, margins, 0)
    taps = windows[..., :: gaps[0], :: gaps[1]]
    # Filters with fewer channels than the images each see one group of channels.
    groups = max(taps.shape[3] // max(filters.shape[2], 1), 1)
    parts = [
        np.tensordot(group, own, ((4, 5, 3), (0, 1, 2)))
        for group, own in zip(np.split(taps, groups, 3), np.split(filters, groups, 3))
    ]
    return _reorder(np.concatenate(parts, 3), "NHWC", layout)


@kernel("MaxPool")
@widened
def max_pool(
    x: Array,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = "NHWC",
) -> Any:
    layout = _layout("max_pool", data_format)
    by_axis = dict(zip(layout, ksize))
    if by_axis.get("N") == 1 and by_axis.get("C", 1) > 1:  # pooling across channels
        raise unsupported("max_pool", "ksize", list(ksize))
    extents = _spatial("max_pool(): window", ksize, layout)
    steps = _spatial("max_pool(): strides", strides, layout)
    margins = _margins("max_pool", padding, explicit_paddings, layout)
    windows = _windows(_reorder(x, layout, "NHWC"), extents, steps, margins, lowest(x))
    return _reorder(windows.max((4, 5)), "NHWC", layout)
