"""What is known of a value before the model runs, and how ONNX is told of it."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

from ...runtime.toolkit import ANY, dtype_family
from ..arrays import numpy_dtype
from .constants import Constant
from .protos import Size, dtype_of_type, shape_of_type, type_proto

Sizes = tuple[Size, ...]

# Enough for shapes, Split's sizes and Resize's scales, and too few for most weights.
MOST_ITEMS = {"int": 256, "float": 8}


class Fact(NamedTuple):
    """`items` are the contents of a scalar or a short vector, as far as they are known."""

    dtype: str = ANY
    shape: Sizes | None = None
    items: tuple[Any, ...] | None = None

    @property
    def numbers(self) -> tuple[Any, ...] | None:
        """The items, if none is a symbol or unknown."""
        return (
            self.items if self.items is not None and are_numbers(self.items) else None
        )


def are_numbers(items: Iterable[Any]) -> bool:
    return all(isinstance(item, (int, float)) for item in items)


def of_type(proto: onnx.TypeProto) -> Fact:
    return Fact(dtype_of_type(proto), shape_of_type(proto))


def of_constant(constant: Constant) -> Fact:
    dtype, shape = constant.dtype, constant.shape
    most = MOST_ITEMS.get(dtype_family(dtype) or "", -1)
    if len(shape) > 1 or math.prod(shape) > most or constant.is_large:
        return Fact(dtype, shape)
    return Fact(dtype, shape, tuple(constant.array().ravel().tolist()))


def with_only(symbols: Container[object], fact: Fact) -> Fact:
    """Any other symbol becomes an unknown size."""
    if fact.shape is None:
        return fact
    kept = [s if isinstance(s, int) or s in symbols else None for s in fact.shape]
    return Fact(fact.dtype, tuple(kept))


def merged(first: Sizes | None, second: Sizes | None) -> Sizes | None:
    """The first shape, with what only the second knows."""
    if first is None or second is None or len(first) != len(second):
        return second if first is None else first
    return tuple([b if a is None else a for a, b in zip(first, second)])


def supply(graph: onnx.GraphProto, name: str, fact: Fact) -> None:
    """Gives a graph that is made only for ONNX to read a value like this."""
    if fact.numbers is None:
        graph.input.add(name=name, type=type_proto(fact.dtype, fact.shape))
    else:
        array = np.array(fact.numbers, numpy_dtype(fact.dtype))
        graph.initializer.append(
            numpy_helper.from_array(array if fact.shape else array[0, ...], name)
        )
