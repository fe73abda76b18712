"""`Kernels` whose tensors are NumPy's arrays."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...runtime import Kernels, Node
from ...runtime.toolkit import dtype_name
from ..arrays import to_array

Array: TypeAlias = NDArray[Any]


class NumpyBackend(Kernels):
    def dtype_of(self, value: Any) -> str | None:
        if not isinstance(value, (np.ndarray, np.generic)):
            return None
        return dtype_name(value.dtype) or value.dtype.name

    def convert(self, value: Any, dtype: str) -> Any:
        return to_array(value, dtype)

    def execute(self, node: Node) -> Any:
        result = super().execute(node)
        # NumPy turns results of rank 0 into scalars; wrappers promise arrays.
        if isinstance(result, tuple):
            return tuple(map(_as_array, result))
        return _as_array(result)


def _as_array(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, np.generic) else value


backend = NumpyBackend()
kernel = backend.register
