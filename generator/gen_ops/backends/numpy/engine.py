"""`Kernels` whose tensors are NumPy's arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...runtime import Kernels, Node, OpSpec
from ...runtime.toolkit import convert_scalars, dtype_name
from ..arrays import to_array
from .bundled import bundled


class NumpyBackend(Kernels):
    """The kernels that users register come before the bundled ones."""

    def dtype_of(self, value: Any) -> str | None:
        if not isinstance(value, (np.ndarray, np.generic)):
            return None
        return dtype_name(value.dtype) or value.dtype.name

    def convert(self, value: Any, dtype: str) -> Any:
        return to_array(value, dtype)

    def alias(self, tensor: Any) -> Any:
        return (
            tensor.view() if isinstance(tensor, np.ndarray) else super().alias(tensor)
        )

    def supports(self, spec: OpSpec) -> bool:
        return bundled.supports(spec) or super().supports(spec)

    def execute(self, node: Node) -> Any:
        if bundled.supports(node.spec) and not super().supports(node.spec):
            convert_scalars(node, self)
            result = bundled.execute(node)
        else:
            result = super().execute(node)
        # NumPy turns results of rank 0 into scalars; wrappers promise arrays.
        if isinstance(result, tuple):
            return tuple(map(_as_array, result))
        return _as_array(result)


def _as_array(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, np.generic) else value


backend = NumpyBackend()
