"""Which numbers a dtype can hold."""

from __future__ import annotations

import math

from .dtypes import FAMILY, INTEGER_RANGES

_FLOAT32_LIMIT = 2**128 - 2**103
_FLOAT64_LIMIT = 2**1024 - 2**970
# The least magnitude that no longer rounds to the dtype's largest number.
FLOAT_LIMITS: dict[str, float] = {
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
    if dtype not in FLOAT_LIMITS:
        return dtype != "bool" or number in (0, 1)
    if number.imag and FAMILY[dtype] != "complex":
        return False
    return _part_fits(number.real, dtype) and _part_fits(number.imag, dtype)


def _part_fits(part: float, dtype: str) -> bool:
    size = abs(part)
    if size == math.inf:
        return "fn" not in dtype  # which marks a dtype of finite numbers
    if size < FLOAT_LIMITS[dtype]:
        return True
    is_nan = isinstance(part, float) and math.isnan(part)
    return is_nan and not dtype.startswith(("float4", "float6_"))
