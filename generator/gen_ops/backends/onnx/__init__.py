"""Builds ONNX models: inside `with Model() as m:`, calls add nodes to `m`."""

from typing import TypeAlias

from ...runtime import toolkit
from .. import missing_engine

try:
    import onnx  # noqa: F401
except ModuleNotFoundError as error:
    raise missing_engine(error, "onnx") from None

from .building.value import TensorLike, Value
from .model import Model, NoModel

__all__ = ["DTypeLike", "Model", "Tensor", "TensorLike", "Value", "backend"]

DTypeLike: TypeAlias = toolkit.DTypeLike | int
Tensor: TypeAlias = Value

backend = NoModel()
