"""Runs ops on PyTorch, through `torch.ops`."""

from typing import TypeAlias

from .. import missing_engine

try:
    import torch
except ModuleNotFoundError as error:
    raise missing_engine(error, "torch") from None

from .engine import backend

__all__ = ["DTypeLike", "Tensor", "TensorLike", "backend"]

DTypeLike: TypeAlias = torch.dtype | str
Tensor: TypeAlias = torch.Tensor
TensorLike: TypeAlias = torch.Tensor
