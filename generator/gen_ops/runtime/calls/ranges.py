"""Whether numbers keep their values in a dtype, rounding to a float aside."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

from ..specs.dtypes import FAMILY, INTEGER_RANGES, dtype_name
from ..specs.kinds import TensorValue

_FLOAT32_LIMIT = 2**128 - 2**103
_FLOAT64_LIMIT = 2**1024 - 2**970
# The least magnitude that no longer rounds to the dtype's largest number.
_FLOAT_LIMITS: dict[str, float] = {
    "complex128": _FLOAT64_LIMIT,
    "complex64": _FLOAT32_LIMIT,
    "float64": _FLOAT64_LIMIT,
    "float32": _FLOAT32_LIMIT,
    "float16": 65520,
    "bfloat16": 2**128 - 2**119,
    "float8_e4m3fn": 464,
    "float8_e4m3fnuz": 248,
    "float8_e4m3b11fnuz": 31,
    "float8_e5m2": 61440,
    "float8_e5m2fnuz": 61440,
    "float8_e8m0fnu": 3 * 2**126,
    "float6_e2m3fn": 7.75,
    "float6_e3m2fn": 30,
    "float4_e2m1fn": 7,
}


def number_fits(number: complex, dtype: str) -> bool:
    if dtype in INTEGER_RANGES:
        low, high = INTEGER_RANGES[dtype]
        return not number.imag and low <= number.real <= high and not number.real % 1
    if dtype not in _FLOAT_LIMITS:
        return dtype != "bool" or number in (0, 1)
    if number.imag and FAMILY[dtype] != "complex":
        return False
    return _part_fits(number.real, dtype) and _part_fits(number.imag, dtype)


def _part_fits(part: float, dtype: str) -> bool:
    size = abs(part)
    if size == math.inf:
        return "fn" not in dtype  # which marks a dtype of finite numbers
    if size < _FLOAT_LIMITS[dtype]:
        return True
    is_nan = isinstance(part, float) and math.isnan(part)
    return is_nan and not dtype.startswith(("float4", "float6_"))


def fits(value: Any, dtype: str) -> bool:
    """For a number, a nested list or an array. What cannot be looked into passes."""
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
    if source not in _FLOAT_LIMITS:
        return True
    if FAMILY.get(dtype) not in (FAMILY[source], "complex"):
        return fits(array.tolist(), dtype)
    limit = _FLOAT_LIMITS[dtype]
    if limit >= _FLOAT_LIMITS[source] and "fn" not in dtype:
        return True
    for part in (array.real, array.imag) if FAMILY[source] == "complex" else (array,):
        # The array picks out the few numbers that are worth a look.
        suspects = part[~(abs(part) < float(min(limit, _FLOAT_LIMITS[source]) * 0.99))]
        if not fits(suspects.tolist(), dtype):
            return False
    return True
