"""Python values as NumPy arrays, for the backends whose engines take those."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime import TensorValue
from ..runtime.toolkit import ANY, suggested_dtype


def numpy_dtype(dtype: str) -> np.dtype[Any]:
    return np.dtype(object if dtype == "string" else dtype)


def to_array(value: Any, dtype: str = ANY) -> NDArray[Any]:
    """A new array. Refuses to change an integer's value, as a plain cast would."""
    if isinstance(value, TensorValue):
        value = np.array(value.values, numpy_dtype(value.dtype)).reshape(value.shape)
    if dtype == ANY:
        dtype = suggested_dtype(value)
    source = np.array(value, object if dtype == "string" else None)
    if source.dtype.kind in "OSU" and dtype != "string":
        raise TypeError("it is not an array of numbers")
    if dtype == "string" and not all(isinstance(v, (str, bytes)) for v in source.flat):
        raise TypeError("it is not an array of strings")
    array = source if dtype == ANY else source.astype(numpy_dtype(dtype), copy=False)
    if array is not source and "int" in dtype and not np.array_equal(array, source):
        raise ValueError("a value does not fit")
    return array
