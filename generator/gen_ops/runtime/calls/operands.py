"""Whether an operator of `TensorMethods` should handle its other operand."""

from __future__ import annotations

import functools
from collections.abc import Callable

from ..protocol.context import active_backend
from ..protocol.lookup import loaded_package_backend
from ..specs.ops import spec_of
from .dispatch import engine_of

_spec_of = functools.cache(spec_of)


def is_operand(function: Callable[..., object], value: object) -> bool:
    """If not, the operator returns NotImplemented, and Python asks the other class."""
    if isinstance(value, (int, float, complex)):
        return True
    spec = _spec_of(function)
    if engine_of(active_backend(), spec).dtype_of(value) is not None:
        return True
    # A Graph takes the engine's tensors too, as constants.
    own = loaded_package_backend(spec)
    return own is not None and own.dtype_of(value) is not None
