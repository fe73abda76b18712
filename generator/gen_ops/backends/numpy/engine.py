"""`Kernels` whose tensors are NumPy's arrays."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from ...runtime import AttrSpec, Kernels, Node, OpSpec
from ...runtime.toolkit import convert_scalars, dtype_name, with_python_types
from ..arrays import to_array
from .bundled import bundled

_PYTHON_TYPES: dict[type, str] = {
    kind: np.dtype(kind).name for kind in (int, float, complex)
}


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

    def version_of(self, tensor: Any) -> object:
        """NumPy does not count writes, so this is a checksum."""
        is_writable = isinstance(tensor, np.ndarray) and tensor.flags.writeable
        return zlib.crc32(tensor.tobytes()) if is_writable else None

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        return with_python_types(attr, value, _PYTHON_TYPES)

    def load_library(self, path: str) -> None:
        """NumPy has no op libraries. Another engine loads them when it runs these ops."""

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
