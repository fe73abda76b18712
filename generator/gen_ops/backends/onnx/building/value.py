"""The value that users hold, with Python's operators."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Callable, Sequence
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, cast

import onnx
from numpy.typing import ArrayLike

from ....runtime import TensorValue
from ....runtime.toolkit import ANY, can_hold, suggested_dtype
from . import arithmetic, indexing
from .arithmetic import Binary, op, ordering
from .handle import Handle, as_operand, builder_of

_DATA = (numbers.Number, Sequence, AbstractSet, TensorValue, onnx.TensorProto)
_Method: TypeAlias = Callable[[Any, "TensorLike"], "Value"]


def _dtype_of(value: Handle, symbol: str) -> str:
    if value.dtype == ANY:
        raise TypeError(
            f"`{symbol}` needs the dtype of {value.name!r}; "
            "state it with Model.declare(value, dtype, shape)"
        )
    return value.dtype


def _as_value(symbol: str, data: Any, like: Handle) -> Handle:
    try:
        if not can_hold(like.dtype, suggested_dtype(data)):
            raise TypeError("dtypes are never promoted; cast the value first")
        return as_operand(data, like.dtype, like)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        wanted = f"must be {like.dtype} data, not {reprlib.repr(data)}"
        raise kind(f"`{symbol}`: the other operand {wanted}: {error}") from None


def _binary(symbol: str, function: Binary, is_reflected: bool = False) -> _Method:
    def method(self: Handle, other: Any) -> Any:
        if not hasattr(other, "__array__") and not isinstance(other, _DATA):
            return NotImplemented
        dtype = _dtype_of(self, symbol)
        with builder_of(self).active():
            if not isinstance(other, Handle):
                other = _as_value(symbol, other, self)
            if _dtype_of(other, symbol) != dtype:
                raise TypeError(
                    f"`{symbol}` has operands of {dtype} and {other.dtype}, and dtypes "
                    "are never promoted; cast one of them"
                )
            return function(other, self) if is_reflected else function(self, other)

    return method


def _both_ways(symbol: str, function: Binary) -> tuple[_Method, _Method]:
    return _binary(symbol, function), _binary(symbol, function, is_reflected=True)


def _unary(symbol: str, function: Callable[[Handle], Any]) -> Callable[[Any], Value]:
    def method(self: Handle) -> Any:
        _dtype_of(self, symbol)
        with builder_of(self).active():
            return function(self)

    return method


class Value(Handle):
    """A tensor, sequence or optional in a `Model`. Its `dtype` is `any` until known."""

    __slots__ = ()
    __array_ufunc__ = None  # so that NumPy leaves `array + value` to the value
    __iter__ = None  # or Python would iterate by index, forever if a size is unknown
    __hash__ = object.__hash__

    __add__, __radd__ = _both_ways("+", op("Add", for_bools="Or"))
    __sub__, __rsub__ = _both_ways("-", op("Sub"))
    __mul__, __rmul__ = _both_ways("*", op("Mul", for_bools="And"))
    __truediv__, __rtruediv__ = _both_ways("/", arithmetic.divide)
    __floordiv__, __rfloordiv__ = _both_ways("//", arithmetic.floor_divide)
    __mod__, __rmod__ = _both_ways("%", arithmetic.modulo)
    __pow__, __rpow__ = _both_ways("**", arithmetic.power)
    __matmul__, __rmatmul__ = _both_ways("@", arithmetic.matrix_product)
    __and__, __rand__ = _both_ways("&", op("BitwiseAnd", for_bools="And"))
    __or__, __ror__ = _both_ways("|", op("BitwiseOr", for_bools="Or"))
    __lt__ = _binary("<", ordering("Less"))
    __le__ = _binary("<=", ordering("LessOrEqual"))
    __gt__ = _binary(">", ordering("Greater"))
    __ge__ = _binary(">=", ordering("GreaterOrEqual"))
    __eq__ = _binary("==", op("Equal"))  # type: ignore[assignment]
    __ne__ = _binary("!=", arithmetic.not_equal)  # type: ignore[assignment]
    __neg__ = _unary("-", arithmetic.negate)
    __invert__ = _unary("~", arithmetic.invert)

    def __getitem__(self, index: indexing.Item | tuple[indexing.Item, ...]) -> Value:
        items = index if isinstance(index, tuple) else (index,)
        return cast(Value, indexing.take(self, items))

    if not TYPE_CHECKING:  # or type checkers would take `array + value` for an array

        def __array__(self, *args: object, **kwargs: object) -> NoReturn:
            raise TypeError(f"{self.name!r} is a model's value and holds no data")

    def __bool__(self) -> bool:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`, `and`, `or`, `not` or "
            "`in`; use an If op, or `&`, `|` and `~`, or `is` to compare objects"
        )

    def __copy__(self) -> Value:
        return self  # tapes, sets and dicts know a value by its identity

    def __repr__(self) -> str:
        return f"<onnx Value {self.name!r}: {self.dtype}>"


# To mypy, a list of values and ints is a list of objects.
TensorLike: TypeAlias = Value | onnx.TensorProto | ArrayLike | Sequence[object]
