"""The kernels that come with gen-ops, which follow TensorFlow's ops of the same names.

Each takes by keyword every attr of TensorFlow's op that the inputs do not determine, with
TensorFlow's default, since a definition may leave the attr out.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...runtime import AttrSpec, Kernels, Node
from ...runtime.toolkit import flatten

Array: TypeAlias = NDArray[Any]
_Kernel: TypeAlias = Callable[..., Any]

_HALVES = ("float16", "bfloat16")


class _Bundled(Kernels):
    def kernel(self, op: str) -> Callable[[_Kernel], _Kernel]:
        def decorate(function: _Kernel) -> _Kernel:
            parameters = inspect.signature(function).parameters.values()
            defaulted = {p.name for p in parameters if p.default is not p.empty}
            self.register(op)(_with_defaults(function, defaulted))
            return function

        return decorate

    def _may_ignore(self, attr: AttrSpec, node: Node) -> bool:
        """An attr that TensorFlow's op lacks marks another op, even at its default."""
        return False

    def execute(self, node: Node) -> Any:
        spec = node.spec
        try:
            return super().execute(node)
        except IndexError as error:
            shapes = ", ".join(str(x.shape) for x in flatten(spec.inputs, node.inputs))
            message = f"{spec.function}(): an axis or index does not suit inputs of shapes {shapes}"
            raise np.exceptions.AxisError(message) from error


def _with_defaults(function: _Kernel, defaulted: Collection[str]) -> _Kernel:
    """An optional attr that is not set arrives as None."""

    @functools.wraps(function)
    def call(*inputs: Any, **attrs: Any) -> Any:
        given = {k: v for k, v in attrs.items() if v is not None or k not in defaulted}
        return function(*inputs, **given)

    return call if defaulted else function


def unsupported(function: str, attr: str, value: object) -> NotImplementedError:
    return NotImplementedError(
        f"{function}(): the NumPy kernel does not implement {attr}={value!r}"
    )


def widened(function: _Kernel) -> _Kernel:
    """Computes 16-bit floats in 32 bits, or a long sum would stall or overflow."""

    @functools.wraps(function)
    def call(x: Array, *others: Array, **attrs: Any) -> Any:
        if x.itemsize != 2 or x.dtype.name not in _HALVES:
            return function(x, *others, **attrs)
        wide = (a.astype("float32") if a.dtype == x.dtype else a for a in (x, *others))
        result = function(*wide, **attrs)
        if isinstance(result, tuple):
            return tuple(
                r.astype(x.dtype) if r.dtype.kind == "f" else r for r in result
            )
        return result.astype(x.dtype)

    return call


def lowest(x: Array) -> Any:
    """What no element of such an array is below."""
    return np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf


def as_indices(indices: Array, function: str, attr: str, dtype: str) -> Array:
    narrow = indices.astype(dtype)
    if (narrow != indices).any():
        raise ValueError(f"{function}(): an index does not fit {attr}={dtype!r}")
    return narrow


bundled = _Bundled()
kernel = bundled.kernel
