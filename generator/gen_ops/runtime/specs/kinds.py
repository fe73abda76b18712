"""The table of attr kinds: what each accepts, and how it is annotated and written."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import Any

from .dtypes import dtype_name
from .portable import Portable


@dataclass(frozen=True, slots=True)
class TensorValue(Portable):
    """An immutable tensor that belongs to no engine; `values` are in row-major order."""

    _portable_name = "gen_ops.TensorValue"

    dtype: str
    shape: tuple[int, ...]
    values: tuple[Any, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Kind:
    """An attr type that is not made of others."""

    name: str
    noun: str
    accept: Callable[[Any], Any]
    """Returns the value as backends get it, or raises TypeError."""
    annotation: str
    """Names in braces are spelt by the module that uses them."""
    written_as: str | None = None
    """The YAML form of a value; None if definitions cannot hold one."""
    enumerable: bool = False
    exact_type: type | None = None
    """Values of just this type need no conversion."""

    def __repr__(self) -> str:
        return self.name


def as_items(value: Any) -> Iterable[Any]:
    """The items of a list-like value. Text and unordered collections are refused."""
    if isinstance(value, (str, bytes, Mapping, AbstractSet)):
        raise TypeError
    return iter(value)  # type: ignore[no-any-return]


def one_of(values: Iterable[object]) -> str:
    """The allowed values of an attr, for a message."""
    shown = [repr(value) for value in values]
    return shown[0] if len(shown) == 1 else "one of " + ", ".join(shown)


def _is_bool(value: Any) -> bool:
    if isinstance(value, bool):
        return True
    dtype = dtype_name(getattr(value, "dtype", None))
    return dtype == "bool" and getattr(value, "shape", None) == ()


def _string(value: Any) -> str | bytes:
    if isinstance(value, str):
        # Not str(value), which gives an enum member's name rather than its text.
        return str.__str__(value)
    if isinstance(value, bytes):
        return bytes(value)
    raise TypeError


def _int(value: Any) -> int:
    if _is_bool(value):
        raise TypeError
    return int(operator.index(value))


def _float(value: Any) -> float:
    if _is_bool(value) or not isinstance(value, numbers.Real):
        raise TypeError
    return float(value)


def _complex(value: Any) -> complex:
    if _is_bool(value) or not isinstance(value, numbers.Complex):
        raise TypeError
    return complex(value)


def _number(value: Any) -> Any:
    """An array library's scalar becomes the Python number of its sort."""
    if type(value) in (bool, int, float, complex):
        return value
    if _is_bool(value):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else _complex(value)


def _none(value: Any) -> None:
    if value is not None:
        raise TypeError


def _bool(value: Any) -> bool:
    if not _is_bool(value):
        raise TypeError
    return bool(value)


def _type(value: Any) -> str:
    name = dtype_name(value)
    if name is None:
        raise ValueError if isinstance(value, str) else TypeError
    return name


def _shape(value: Any) -> tuple[int | None, ...] | None:
    # An engine's shape object may stand for an unknown rank.
    if value is None or getattr(value, "rank", 0) is None:
        return None
    sizes = [-1 if size is None else _int(size) for size in as_items(value)]
    if any(size < -1 for size in sizes):
        raise ValueError
    return tuple(None if size == -1 else size for size in sizes)


def _data(value: Any) -> Any:
    if value is None or callable(value) or isinstance(value, (Mapping, AbstractSet)):
        raise TypeError
    return value


def _func(value: Any) -> Any:
    # Engines also describe a function by an object that has its name.
    if not callable(value) and not isinstance(getattr(value, "name", None), str):
        raise TypeError
    return value


_TABLE = (
    Kind("string", "a string", _string, "{str}", "text", True, str),
    Kind("int", "an int", _int, "{int}", "integer", True, int),
    Kind("float", "a float", _float, "{float}", "number", True, float),
    Kind("bool", "a bool", _bool, "{bool}", "flag", False, bool),
    Kind(
        "complex", "a complex number", _complex, "{complex}", "complex", False, complex
    ),
    Kind("number", "a number", _number, "{int} | {float} | {complex}", "any number"),
    Kind("type", "a dtype", _type, "{DTypeLike}", "dtype", True),
    Kind("shape", "a shape", _shape, "{ShapeLike}", "shape"),
    Kind("tensor", "a tensor", _data, "{TensorLike} | {TensorValue}", "tensor"),
    Kind("func", "a function", _func, "{Callable}[..., {object}]"),
    Kind("sparse_tensor", "a sparse tensor", _data, "{object}"),
    Kind("type_proto", "a type description", _data, "{object}"),
)
KINDS = {kind.name: kind for kind in _TABLE}
NONE = Kind("none", "None", _none, "None", "null", False, type(None))
"""Not in the table, as it stands only in a union."""
