"""Chooses a dtype for a value that is not yet one of the backend's tensors."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from ..specs.dtypes import ANY, FAMILY, can_hold, dtype_name
from ..specs.ops import AttrSpec

_WIDENING = (ANY, "int32", "int64", "float32", "complex128")


class Guess(NamedTuple):
    """The dtype that a value suggests. An array's is firm; a Python number's is not."""

    firm: bool
    dtype: str


_INT32, _INT64 = Guess(False, "int32"), Guess(False, "int64")
_SCALARS = {
    bool: Guess(False, "bool"),
    float: Guess(False, "float32"),
    complex: Guess(False, "complex128"),
    str: Guess(False, "string"),
    bytes: Guess(False, "string"),
}


def guess(value: Any) -> Guess:
    """Looks through nested lists. An empty list or an unknown object suggests `any`."""
    if type(value) in _SCALARS:
        return _SCALARS[type(value)]
    if isinstance(value, int):
        return _INT32 if -(2**31) <= value < 2**31 else _INT64
    if isinstance(value, (list, tuple, range)):
        return functools.reduce(
            stronger, dict.fromkeys(map(guess, value)), Guess(False, ANY)
        )
    name = dtype_name(getattr(value, "dtype", None))
    return Guess(name is not None, name or ANY)


def suggested_dtype(value: Any) -> str:
    """The dtype that a Python value or an array gets if nothing else fixes one."""
    return guess(value).dtype


def stronger(first: Guess, second: Guess) -> Guess:
    """Of two guesses for one dtype, the one that decides it."""
    if first.firm or second.firm:
        return first if first.firm else second
    return max(first, second, key=_width)


def _width(candidate: Guess) -> int:
    dtype = candidate.dtype
    return _WIDENING.index(dtype) if dtype in _WIDENING else 1


def choose(suggested: Guess, attr: AttrSpec | None, wish: str | None = None) -> str:
    """The dtype for a type attr that no tensor fixes."""
    if suggested.firm or attr is None:
        return suggested.dtype
    source = suggested.dtype
    preferred = [attr.default] if isinstance(attr.default, str) else []
    preferred = [wish, *preferred] if wish else preferred
    if source == "int64":  # too large for a narrower default
        preferred = []
    if source == ANY and not preferred and attr.allowed is None:
        return ANY
    for dtype in (*preferred, "float32" if source == ANY else source, *FAMILY):
        if (attr.allowed is None or dtype in attr.allowed) and can_hold(dtype, source):
            return dtype
    return source
