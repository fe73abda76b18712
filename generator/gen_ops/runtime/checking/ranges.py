"""Whether numbers keep their values in a dtype, rounding to a float aside."""

from __future__ import annotations

from collections import deque
from typing import Any

from ..specs.dtypes import FAMILY, INTEGER_RANGES, dtype_name
from ..specs.kinds import TensorValue
from ..specs.limits import FLOAT_LIMITS, number_fits


def fits(value: Any, dtype: str) -> bool:
    """Whether a number, nested list or array keeps its values in a dtype.

    Rounding to a float is allowed, and what cannot be looked into passes.
    """
    if isinstance(value, (int, float, complex)) and not hasattr(value, "dtype"):
        return number_fits(value, dtype)
    if isinstance(value, (list, tuple, deque)):
        return all(fits(item, dtype) for item in value)
    if isinstance(value, range):
        return fits((*value[:1], *value[-1:]), dtype)
    if isinstance(value, TensorValue):
        return fits(value.values, dtype)
    source = dtype_name(getattr(value, "dtype", None))
    if source is None or source == dtype or not hasattr(value, "min"):
        return True
    return _array_fits(value, source, dtype)


def _array_fits(array: Any, source: str, dtype: str) -> bool:
    if 0 in array.shape:
        return True
    if not array.shape:
        return fits(array.item(), dtype)
    if source in INTEGER_RANGES:
        return fits((int(array.min()), int(array.max())), dtype)
    if source not in FLOAT_LIMITS:
        return True
    if FAMILY.get(dtype) not in (FAMILY[source], "complex"):
        return fits(array.tolist(), dtype)
    limit = FLOAT_LIMITS[dtype]
    if limit >= FLOAT_LIMITS[source] and "fn" not in dtype:
        return True
    for part in (array.real, array.imag) if FAMILY[source] == "complex" else (array,):
        # Only the numbers near the limit, and NaNs, are checked one by one.
        suspects = part[~(abs(part) < float(min(limit, FLOAT_LIMITS[source]) * 0.99))]
        if not fits(suspects.tolist(), dtype):
            return False
    return True
