"""Helpers for writing a backend. The built-in ones use these and `gen_ops.runtime` only."""

from .calls.backend import Chain
from .calls.checks import must_be
from .calls.conversion import convert_scalars
from .calls.deprecation import deprecation_decorator
from .calls.direct import direct_in_order
from .calls.node import flatten
from .calls.python_values import suggested_dtype
from .calls.ranges import fits
from .calls.tracebacks import shorten_traceback
from .recordings.recording import UniqueNames
from .specs.dtypes import ANY, DTypeLike, can_hold, dtype_family, dtype_name
from .specs.ops import Package

__all__ = [
    "ANY",
    "Chain",
    "DTypeLike",
    "Package",
    "UniqueNames",
    "can_hold",
    "convert_scalars",
    "deprecation_decorator",
    "direct_in_order",
    "dtype_family",
    "dtype_name",
    "fits",
    "flatten",
    "must_be",
    "shorten_traceback",
    "suggested_dtype",
]
