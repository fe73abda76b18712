"""Builds ONNX models: inside `with Model() as m:`, calls add nodes to `m`."""

from collections.abc import Sequence
from typing import TypeAlias

from ...runtime import toolkit
from .. import missing_engine

try:
    import onnx
    from numpy.typing import ArrayLike
except ModuleNotFoundError as error:
    raise missing_engine(error, "onnx") from None

from .model import Model, NoModel
from .structure import Value

__all__ = ["DTypeLike", "Model", "Tensor", "TensorLike", "Value", "backend"]

DTypeLike: TypeAlias = toolkit.DTypeLike | int
Tensor: TypeAlias = Value
# To mypy, a list of values and ints is a list of objects.
TensorLike: TypeAlias = Value | onnx.TensorProto | ArrayLike | Sequence[object]

backend = NoModel()
