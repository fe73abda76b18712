"""Python values as NumPy arrays, for the backends whose engines take those."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime import TensorValue
from ..runtime.toolkit import ANY, fits, suggested_dtype


def numpy_dtype(dtype: str) -> np.dtype[Any]:
    return np.dtype(object if dtype == "string" else dtype)


def to_array(value: Any, dtype: str = ANY) -> NDArray[Any]:
    """A new array. Refuses to change a value, as a plain cast would, except by rounding."""
    if isinstance(value, TensorValue):
        value = np.array(value.values, numpy_dtype(value.dtype)).reshape(value.shape)
    if dtype == ANY:
        dtype = suggested_dtype(value)
    source = np.array(value, object if dtype == "string" else None)
    if dtype == "string":
        if not all(isinstance(item, (str, bytes)) for item in source.flat):
            raise TypeError("it is not an array of strings")
        return source
    # NumPy holds large Python ints as objects, or as floats that have lost digits.
    is_inexact = source.dtype.kind == "O" or (
        source.dtype.kind == "f" and "int" in dtype
    )
    if is_inexact and not hasattr(value, "dtype"):
        items = np.array(value, object)
        if all(
            isinstance(item, (int, float, complex, np.number, np.bool_))
            for item in items.flat
        ):
            if not fits(items.tolist(), dtype):
                raise ValueError("a value does not fit")
            return items.astype(numpy_dtype(dtype))
    if source.dtype.kind in "OSU":
        raise TypeError("it is not an array of numbers")
    if dtype != ANY and not fits(source.item() if source.size == 1 else source, dtype):
        raise ValueError("a value does not fit")
    return source if dtype == ANY else source.astype(numpy_dtype(dtype), copy=False)
