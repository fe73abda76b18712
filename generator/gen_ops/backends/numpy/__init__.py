"""Runs ops with NumPy. It has a kernel for each bundled op; `backend.register` adds more."""

from typing import Any, TypeAlias

from ...runtime.toolkit import DTypeLike
from .. import missing_engine

try:
    from numpy.typing import ArrayLike, NDArray
except ModuleNotFoundError as error:
    raise missing_engine(error, "numpy") from None

from . import array_kernels, control_kernels, math_kernels, nn_kernels  # noqa: F401
from .engine import backend

__all__ = ["DTypeLike", "Tensor", "TensorLike", "backend"]

Tensor: TypeAlias = NDArray[Any]
TensorLike: TypeAlias = ArrayLike
