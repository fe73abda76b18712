"""What is known of a value before the model runs."""

import math
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import numpy as np
import onnx

from ....runtime.toolkit import ANY, dtype_family
from ...arrays import numpy_dtype
from ..graph.constants import Constant
from ..schema.dtypes import Shape, dtype_of_type, shape_of_type, type_proto

# Enough for shapes, Split's sizes and Resize's scales, and too few for most weights.
MOST_ITEMS = {"int": 256, "float": 8}


class ValueInfo(NamedTuple):
    """A dtype and a shape. A scalar or a short vector may also have known `items`."""

    dtype: str = ANY
    shape: Shape | None = None
    items: tuple[Any, ...] | None = None

    @property
    def numbers(self) -> tuple[Any, ...] | None:
        """The items, if none of them is a symbol or unknown."""
        return self.items if are_numbers(self.items or ()) else None


def are_numbers(items: Iterable[Any]) -> bool:
    return all(isinstance(item, (int, float)) for item in items)


def of_type(proto: onnx.TypeProto) -> ValueInfo:
    return ValueInfo(dtype_of_type(proto), shape_of_type(proto))


def of_constant(constant: Constant) -> ValueInfo:
    dtype, shape = constant.dtype, constant.shape
    most = MOST_ITEMS.get(dtype_family(dtype) or "", -1)
    if len(shape) > 1 or math.prod(shape) > most or constant.is_large:
        return ValueInfo(dtype, shape)
    return ValueInfo(dtype, shape, tuple(constant.array().ravel().tolist()))


def keep_symbols(info: ValueInfo, symbols: Container[object]) -> ValueInfo:
    """Turns each symbol that is not one of `symbols` into an unknown size."""
    if info.shape is None:
        return info
    kept = [s if isinstance(s, int) or s in symbols else None for s in info.shape]
    return ValueInfo(info.dtype, tuple(kept))


def merged(first: Shape | None, second: Shape | None) -> Shape | None:
    """The first shape, with its unknown sizes filled in from the second."""
    if first is None or second is None or len(first) != len(second):
        return second if first is None else first
    return tuple([b if a is None else a for a, b in zip(first, second)])


def add_input(graph: onnx.GraphProto, name: str, info: ValueInfo) -> None:
    """Adds a stand-in for a value: an initializer if its items are known, else an input."""
    if info.numbers is None:
        graph.input.add(name=name, type=type_proto(info.dtype, info.shape))
    else:
        array = np.array(info.numbers, numpy_dtype(info.dtype))
        array = array if info.shape else array.reshape(())
        graph.initializer.append(onnx.numpy_helper.from_array(array, name))
