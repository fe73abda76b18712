"""Whether an operator of `TensorMethods` should handle its other operand."""

from __future__ import annotations

from collections.abc import Callable

from ..checking.python_values import suggested_dtype
from ..protocol.context import active_backend
from ..protocol.lookup import loaded_package_backend
from ..specs.dtypes import ANY
from ..specs.ops import spec_of
from .dispatch import engine_of


def is_operand(
    function: Callable[..., object], value: object, tensor: object = None
) -> bool:
    """If not, the operator of `tensor` returns NotImplemented, and Python asks `value`."""
    if isinstance(value, (int, float, complex)):
        return True
    spec = spec_of(function)
    engine = engine_of(active_backend(), spec)
    # A Graph takes the tensors of the package's engine too, as constants.
    for backend in (engine, loaded_package_backend(spec)):
        if backend is not None and backend.dtype_of(value) is not None:
            return True
    if getattr(value, "ndim", 0):  # another library's array has its own operators
        return False
    dtype = suggested_dtype(value)
    return engine.dtype_of(tensor) == dtype if dtype == "string" else dtype != ANY
