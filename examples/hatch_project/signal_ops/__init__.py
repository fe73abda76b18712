"""Filters for lists of samples."""

from .generated.filters import moving_average

__all__ = ["moving_average"]
