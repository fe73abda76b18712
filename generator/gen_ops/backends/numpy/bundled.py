"""The kernels that come with gen-ops, which follow TensorFlow's ops of the same names.

Each takes by keyword every attr of TensorFlow's op that the inputs do not determine, with
TensorFlow's default, since a definition may leave the attr out.
"""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...runtime import Kernels, Node, OpSpec
from ...runtime.toolkit import flatten

Array: TypeAlias = NDArray[Any]
_Kernel: TypeAlias = Callable[..., Any]

_ROOT = __name__.rpartition(".backends.")[0]
_HALVES = ("float16", "bfloat16")


class _Bundled(Kernels):
    """Another op may share a kernel's name, so it warns of attrs that are new to it."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, set[str]] = {}
        self._strange: dict[OpSpec, list[str]] = {}
        self._warned: set[tuple[object, str, str]] = set()

    def kernel(self, op: str) -> Callable[[_Kernel], _Kernel]:
        def decorate(function: _Kernel) -> _Kernel:
            parameters = inspect.signature(function).parameters.values()
            keywords = [p for p in parameters if p.kind is p.KEYWORD_ONLY]
            self._known[op] = {p.name for p in keywords}
            defaulted = {p.name for p in keywords if p.default is not p.empty}
            self.register(op)(_with_defaults(function, defaulted))
            return function

        return decorate

    def execute(self, node: Node) -> Any:
        spec = node.spec
        if spec not in self._strange:
            self._strange[spec] = _strange_attrs(spec, self._known[spec.key])
        for name in self._strange[spec]:
            # By package, since each alias has a spec of its own.
            case = spec.package, spec.key, name
            if name in node.attrs and case not in self._warned:
                _warn(spec, name)
                self._warned.add(case)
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


def _strange_attrs(spec: OpSpec, known: set[str]) -> list[str]:
    unclaimed = known - spec.attr.keys()
    return [
        attr.name
        for attr in spec.attrs
        if attr.name not in known | spec.inferred
        and unclaimed.isdisjoint((attr.param, f"{attr.name}_"))
    ]


def _warn(spec: OpSpec, name: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{_ROOT}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(
        f"{spec.function}(): the bundled NumPy kernel for {spec.key} ignores the attr "
        f"{name!r}; if that matters, register a kernel of your own for this function",
        stacklevel=level + 1,  # past the wrapper too
    )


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
