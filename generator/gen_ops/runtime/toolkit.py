"""Helpers for writing a backend. The built-in ones use these and `gen_ops.runtime` only."""

from .calls.deprecation import deprecation_decorator
from .calls.direct import direct_unless
from .calls.tracebacks import shorten_traceback
from .checking.attrs import must_be
from .checking.conversion import convert_scalars
from .checking.python_values import suggested_dtype
from .checking.ranges import fits
from .protocol.backend import Chain, with_python_types
from .protocol.context import is_diverted
from .protocol.loading import require_loaded
from .protocol.node import flatten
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
    "direct_unless",
    "dtype_family",
    "dtype_name",
    "fits",
    "flatten",
    "is_diverted",
    "must_be",
    "require_loaded",
    "shorten_traceback",
    "suggested_dtype",
    "with_python_types",
]
