"""A small array engine: its own tensor class, with NumPy doing the arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import xp
from numpy.typing import ArrayLike, NDArray

from gen_ops.runtime import Backend, Node


class Tensor(xp.TensorMethods):
    """Every operator comes from the generated mixin."""

    __slots__ = ("array",)
    __array_ufunc__ = None  # so that `numpy_scalar * tensor` is ours to answer

    def __init__(self, data: Any) -> None:
        self.array: NDArray[Any] = np.asarray(data)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.array.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.array, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Tensor({self.array.tolist()})"


TensorLike: TypeAlias = Tensor | ArrayLike


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: np.dtype[Any]


def finfo(type: Any) -> FloatInfo:
    info = np.finfo(np.result_type(type))
    limits = info.eps, info.max, info.min, info.smallest_normal
    eps, high, low, smallest = map(float, limits)
    return FloatInfo(info.bits, eps, high, low, smallest, info.dtype)


def iinfo(type: Any) -> IntegerInfo:
    info = np.iinfo(np.result_type(type))
    return IntegerInfo(info.bits, info.max, info.min, info.dtype)


def sort(x: Any, **options: Any) -> Any:
    return np.take_along_axis(x, argsort(x, **options), options["axis"])


def argsort(x: Any, axis: int, descending: bool, stable: bool) -> Any:
    if not descending:
        return np.argsort(x, axis, stable=stable)
    # Sorting the mirror image keeps equal values in their order.
    mirrored = np.argsort(np.flip(x, axis), axis, stable=stable)
    return x.shape[axis] - 1 - np.flip(mirrored, axis)


def diff(x: Any, prepend: Any, append: Any, axis: int, n: int) -> Any:
    parts = [part for part in (prepend, x, append) if part is not None]
    return np.diff(np.concat(parts, axis), n, axis)


def isdtype(dtype: str, kind: Any) -> bool:
    """A dtype comes as its name, and so does a kind of dtypes."""
    kinds = kind if isinstance(kind, tuple) else (kind,)
    is_name = {k: k != "bool" and k in np.sctypeDict for k in kinds}
    return np.isdtype(
        np.dtype(dtype), tuple(np.dtype(k) if is_name[k] else k for k in kinds)
    )


# An op that is not here is NumPy's function of its name.
OWN: dict[str, Callable[..., Any]] = {
    "arange": lambda start, stop=None, **rest: np.arange(
        *((0, start) if stop is None else (start, stop)), **rest
    ),
    "argsort": argsort,
    "asarray": lambda obj, **rest: np.asarray(obj, **rest),
    "astype": lambda x, dtype, copy, device=None: x.astype(dtype, copy=copy),
    "broadcast_arrays": lambda arrays: np.broadcast_arrays(*arrays),
    "broadcast_shapes": lambda shapes: np.broadcast_shapes(*shapes),
    "can_cast": lambda to, **source: np.can_cast(np.result_type(source["from"]), to),
    "diff": diff,
    "eye": lambda n_rows, n_cols=None, **rest: np.eye(n_rows, n_cols, **rest),
    "finfo": finfo,
    "from_dlpack": lambda x, **rest: np.from_dlpack(x, **rest),
    "getitem": lambda x, key: x[key],
    "iinfo": iinfo,
    "isdtype": isdtype,
    "meshgrid": lambda arrays, indexing: np.meshgrid(*arrays, indexing=indexing),
    "result_type": lambda arrays_and_dtypes: np.result_type(*arrays_and_dtypes),
    "searchsorted": lambda x1, x2, sorter, side: np.searchsorted(x1, x2, side, sorter),
    "sort": sort,
    "tile": lambda x, repetitions: np.tile(x, repetitions),
    "to_bool": bool,
    "to_float": float,
    "to_int": int,
    "unique_values": np.unique,
}


def unwrapped(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)(map(unwrapped, value))
    return value.array if isinstance(value, Tensor) else value


class Tiny(Backend):
    def dtype_of(self, value: Any) -> str | None:
        return value.dtype.name if isinstance(value, Tensor) else None

    def convert(self, value: Any, dtype: str) -> Tensor:
        # No op here ties two inputs to one dtype, so NumPy's own choice will do.
        return Tensor(value)

    def execute(self, node: Node) -> Any:
        function = OWN.get(node.op) or getattr(np, node.op)
        attrs = {k: v for k, v in node.attrs.items() if k not in node.spec.inferred}
        result = function(
            *unwrapped(node.inputs), **{k: unwrapped(v) for k, v in attrs.items()}
        )
        first, *others = node.spec.outputs
        if first.is_value:
            return result
        if first.is_list or others:
            return [Tensor(part) for part in result]
        return Tensor(result)


backend = Tiny()
