"""Checks the types of attrs, since each engine would let some wrong ones pass."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import Any

from .specs import Attr, Op

_PLAIN_TYPES = {"int": int, "float": float, "bool": bool, "string": str}
_NOUNS = {
    "int": "an int",
    "float": "a float",
    "bool": "a bool",
    "string": "a string",
    "ints": "a list of ints",
    "floats": "a list of floats",
    "type": "a dtype",
}

Converter = Callable[[tuple[Any, ...]], tuple[Any, ...]]


def converter(
    op: Op, to_dtype: Callable[[Any], Any], symbolic: tuple[type, ...] = ()
) -> Converter:
    """A function that makes plain values of a call's attrs. `symbolic` numbers pass."""
    plain_types: list[Any] = [_PLAIN_TYPES.get(attr.kind) for attr in op.attrs]

    def convert_one(attr: Attr, value: Any) -> Any:
        try:
            if attr.kind == "type" and value is not None:
                return to_dtype(value)
            if attr.kind in ("ints", "floats"):
                return _items(attr.kind[:-1], value, symbolic)
            return _scalar(attr.kind, value, symbolic)
        except TypeError:
            wanted = _NOUNS[attr.kind]
            message = f"{op.name}: {attr.name} must be {wanted}, not {value!r}"
            raise TypeError(message) from None
        except OverflowError:
            message = f"{op.name}: {attr.name} does not fit in 64 bits: {value!r}"
            raise ValueError(message) from None

    def convert(values: tuple[Any, ...]) -> tuple[Any, ...]:
        for value, plain in zip(values, plain_types):
            if type(value) is not plain or (plain is int and value.bit_length() > 63):
                return tuple(map(convert_one, op.attrs, values))
        return values

    return convert


def _items(kind: str, value: Any, symbolic: tuple[type, ...]) -> tuple[Any, ...]:
    is_list = isinstance(value, Sequence) or hasattr(value, "__array__")
    if not is_list or isinstance(value, (str, bytes)):
        raise TypeError
    return tuple([_scalar(kind, item, symbolic) for item in value])


def _scalar(kind: str, value: Any, symbolic: tuple[type, ...]) -> Any:
    # NumPy's bool is no number, and has this name.
    if type(value).__name__ in ("bool", "bool_"):
        if kind == "bool":
            return bool(value)
    elif kind == "string" and isinstance(value, str):
        return str.__str__(value)
    elif kind in ("int", "float") and isinstance(value, symbolic):
        return value
    elif kind == "float" and isinstance(value, numbers.Real):
        return float(value)
    elif kind == "int" and isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise OverflowError
        return int(value)
    raise TypeError
