"""Runs ops on TensorFlow: eagerly, in a `tf.function` or in a `tf.Graph`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ...runtime.toolkit import DTypeLike
from .. import missing_engine

try:
    import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]
    from numpy.typing import ArrayLike
except ModuleNotFoundError as error:
    raise missing_engine(error, "tensorflow") from None

from .engine import TensorFlowBackend

__all__ = ["DTypeLike", "Operation", "Tensor", "TensorLike", "backend"]

Operation: TypeAlias = tf.Operation
Tensor: TypeAlias = tf.Tensor
TensorLike: TypeAlias = tf.Tensor | tf.Variable | ArrayLike | Sequence[Any]

backend = TensorFlowBackend()
