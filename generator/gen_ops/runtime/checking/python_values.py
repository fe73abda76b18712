"""Chooses a dtype for a value that is not yet one of the backend's tensors."""

from __future__ import annotations

import functools
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..specs.dtypes import ANY, FAMILY, can_hold, dtype_name
from ..specs.limits import number_fits
from ..specs.ops import AttrSpec

_LIST_TYPES = (list, tuple, range, deque)
_WIDENING = (ANY, "bool", "int32", "int64", "float32", "float64", "complex128")


@dataclass(frozen=True, slots=True, eq=False)
class Guess:
    """The dtype that a value suggests. An array's is firm; a Python number's is not."""

    firm: bool
    dtype: str


_UNKNOWN, _BOOL, _INT32, _INT64, _FLOAT32, _FLOAT64, _COMPLEX = (
    Guess(False, dtype) for dtype in _WIDENING
)
_STRING = Guess(False, "string")


@functools.cache  # guesses compare by identity, which is quick
def _firm(dtype: str) -> Guess:
    return Guess(True, dtype)


def guess(value: Any) -> Guess:
    """Looks through nested lists. An empty list or an unknown object suggests `any`."""
    kind = type(value)
    if kind is not int and kind is not float and hasattr(value, "dtype"):
        name = dtype_name(value.dtype)
        return _firm(name) if name else _UNKNOWN
    if isinstance(value, int):
        return (
            _BOOL if kind is bool else _INT32 if -(2**31) <= value < 2**31 else _INT64
        )
    if isinstance(value, float):
        is_huge = 3e38 < abs(value) < math.inf and not number_fits(value, "float32")
        return _FLOAT64 if is_huge else _FLOAT32
    if isinstance(value, (str, bytes)):
        return _STRING
    if isinstance(value, _LIST_TYPES) or _is_shape(value):
        return functools.reduce(_joined, dict.fromkeys(map(guess, value)), _UNKNOWN)
    return _COMPLEX if isinstance(value, complex) else _UNKNOWN


def _is_shape(value: Any) -> bool:
    """An engine's shape object, if its rank is known, is a list of ints."""
    return type(getattr(value, "rank", None)) is int and isinstance(value, Iterable)


def suggested_dtype(value: Any) -> str:
    """The dtype that a Python value or an array gets if nothing else fixes one."""
    return guess(value).dtype


def _joined(first: Guess, second: Guess) -> Guess:
    """For two items of one list, a guess that loses neither: `[True, 5]` is ints."""
    for wide, narrow in ((first, second), (second, first)):
        is_number = FAMILY.get(wide.dtype) in ("int", "float", "complex")
        holds = can_hold(wide.dtype, narrow.dtype) or narrow.dtype == "bool"
        if is_number and holds and not can_hold(narrow.dtype, wide.dtype):
            return wide
    return stronger(first, second)


def stronger(first: Guess, second: Guess) -> Guess:
    """Of two guesses for one dtype, the one that decides it."""
    if first.firm or second.firm:
        return first if first.firm else second
    return max(first, second, key=_width)


def _width(candidate: Guess) -> int:
    dtype = candidate.dtype
    return _WIDENING.index(dtype) if dtype in _WIDENING else 1


def choose(suggested: Guess, attr: AttrSpec, preference: str | None = None) -> str:
    """The dtype for a type attr that no tensor fixes. `preference` is the engine's."""
    if suggested.firm:
        return suggested.dtype
    source = suggested.dtype
    preferred = [
        dtype for dtype in (preference, attr.default) if isinstance(dtype, str)
    ]
    # The values are too large for a narrower dtype of their own family.
    if source in ("int64", "float64"):
        preferred = [
            d for d in preferred if FAMILY.get(d) != FAMILY[source] or "64" in d
        ]
    if source == ANY and not preferred and attr.allowed is None:
        return ANY
    for dtype in (
        *preferred,
        "float32" if source == ANY else source,
        *FAMILY,
        *(attr.allowed or ()),
    ):
        if (attr.allowed is None or dtype in attr.allowed) and can_hold(dtype, source):
            return dtype
    return source
