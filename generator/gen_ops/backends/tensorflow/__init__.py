"""Runs ops on TensorFlow: eagerly, in a `tf.function` or in a `tf.Graph`."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ...runtime import toolkit
from .. import missing_engine

try:
    import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]
    from numpy.typing import ArrayLike
except ModuleNotFoundError as error:
    raise missing_engine(error, "tensorflow") from None

from .engine import TensorFlowBackend
from .internals import TensorProto, TensorShapeProto

__all__ = [
    "DTypeLike",
    "FunctionLike",
    "Operation",
    "ShapeLike",
    "Tensor",
    "TensorLike",
    "TensorProto",
    "backend",
]

DTypeLike: TypeAlias = toolkit.DTypeLike | int
FunctionLike: TypeAlias = (
    Callable[..., object] | str | bytes | tf.compat.v1.NameAttrList
)
Operation: TypeAlias = tf.Operation
ShapeLike: TypeAlias = (
    Sequence[int | None] | tf.TensorShape | TensorShapeProto | int | None
)
Tensor: TypeAlias = tf.Tensor
TensorLike: TypeAlias = tf.Tensor | tf.Variable | ArrayLike | Sequence[Any]

backend = TensorFlowBackend()
