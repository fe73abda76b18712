"""Python's operators on values, with NumPy's results and without its promotion."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Callable, Sequence
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import onnx

from ...runtime import TensorValue
from ...runtime.toolkit import ANY, can_hold, dtype_family, suggested_dtype
from .nodes import add, call

if TYPE_CHECKING:
    from .structure import TensorLike, Value

_DATA = (numbers.Number, Sequence, AbstractSet, TensorValue)
_Binary: TypeAlias = Callable[["Value", "Value"], "Value"]


def is_operand(other: object) -> bool:
    return isinstance(other, (*_DATA, onnx.TensorProto)) or hasattr(other, "__array__")


def _is_int(value: Value) -> bool:
    return dtype_family(value.dtype) == "int"


def _through(dtype: str, function: _Binary, a: Value, b: Value) -> Value:
    """Computes in a wider dtype, for one that ONNX's op does not take."""
    wide = function(add("Cast", a, to=dtype), add("Cast", b, to=dtype))
    return add("Cast", wide, to=a.dtype)


def _op(name: str, for_bools: str | None = None) -> _Binary:
    return lambda a, b: add(
        for_bools if for_bools and a.dtype == "bool" else name, a, b
    )


def _ordering(name: str) -> _Binary:
    def compare(a: Value, b: Value) -> Value:
        if a.dtype == "bool":
            a, b = add("Cast", a, to="int32"), add("Cast", b, to="int32")
        return add(name, a, b)

    return compare


def _differs(a: Value, b: Value) -> Value:
    return add("Not", add("Equal", a, b))


def _divide(a: Value, b: Value) -> Value:
    if _is_int(a):
        raise TypeError(
            f"`/` would turn {a.dtype} into floats, and dtypes are never promoted; "
            "use `//`, or cast first"
        )
    return add("Div", a, b)


def _truncated_remainder(a: Value, b: Value) -> tuple[Value, Value]:
    """For floats: C's remainder, and where Python's is larger by `b`."""
    rest = add("Mod", a, b, fmod=1)
    return rest, ((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0))


def _modulo(a: Value, b: Value) -> Value:
    if dtype_family(a.dtype) != "float":
        return add("Mod", a, b)
    rest, is_short = _truncated_remainder(a, b)
    return add("Where", is_short, rest + b, rest)


def _floor_divide(a: Value, b: Value) -> Value:
    if a.dtype in ("float16", "bfloat16"):
        return _through("float32", _floor_divide, a, b)
    truncated = add("Div", a, b)
    if a.dtype.startswith("uint"):
        return truncated
    if _is_int(a):
        # The two remainders differ by `b` or not at all. `(a - a % b) / b` may overflow.
        return truncated - add("Div", a % b - (a - truncated * b), b)
    # Not the floor of `a / b`, which has been rounded: 1 // 0.1 is 9.
    rest, is_short = _truncated_remainder(a, b)
    nearly = (a - rest) / b - add("Cast", is_short, to=a.dtype)
    whole = add("Floor", nearly)
    whole += add("Cast", nearly - whole > 0.5, to=a.dtype)
    return add("Where", add("Equal", b, 0), truncated, whole)


def _power(a: Value, b: Value) -> Value:
    """Runtimes compute Pow in floats, which lose the digits of large ints."""
    if not _is_int(a):
        return add("Pow", a, b)
    if b._constant is not None:
        exponent = b._constant.array()
        if (exponent < 0).any():
            raise ValueError("`**` cannot raise ints to a negative power; cast first")
        if not exponent.shape and exponent > 0:
            return _multiplied_out(a, int(exponent))
    return _looped(a, b) if a.dtype == "int64" else _through("int64", _looped, a, b)


def _looped(base: Value, exponent: Value) -> Value:
    """Squares and multiplies, once for each bit of the largest exponent."""

    def body(_: Value, go: Value, result: Value, square: Value, bits: Value) -> Any:
        result = add("Where", bits % 2 == 1, result * square, result)
        bits = add("Div", bits, 2)
        largest = add("ReduceMax", add("Cast", bits, to="float32"), keepdims=0)
        return largest > 0, result, square * square, bits

    # Index 1 is out of range, so a negative exponent is an error, as it is in NumPy.
    index = add("Cast", base * 0 + exponent < 0, to="int64")
    ones = call("Gather", "", [np.int64([1]), index], {}, 1, "NoNegativePower")
    inputs = [None, True, ones, base, exponent]
    result = call("Loop", "", inputs, {"body": body}, 3, None)[0]
    return add("Reshape", result, add("Shape", ones))  # which a Loop would forget


def _multiplied_out(base: Value, exponent: int) -> Value:
    if exponent == 1:
        return base
    root = _multiplied_out(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root


def _matrix_product(a: Value, b: Value) -> Value:
    if a.dtype in ("int8", "int16", "uint8", "uint16"):
        return _through("int32", _op("MatMul"), a, b)
    return add("MatMul", a, b)


def _negate(value: Value) -> Value:
    is_unsigned = value.dtype.startswith("uint")
    return add("Sub", 0, value) if is_unsigned else add("Neg", value)


def _invert(value: Value) -> Value:
    if not _is_int(value):
        return add("Not", value)
    # BitwiseNot would need opset 18.
    return add("Sub", ~np.zeros((), value.dtype), value)


def _dtype_of(value: Value, symbol: str) -> str:
    if value.dtype == ANY:
        raise TypeError(
            f"`{symbol}` needs the dtype of {value.name!r}; "
            "state it with Model.declare(value, dtype, shape)"
        )
    return value.dtype


def refuse_stacking(data: object) -> None:
    """A list joins the vectors in it, where NumPy's operators would stack them."""
    items = data if isinstance(data, (list, tuple)) else ()
    has_values = any(isinstance(item, Operators) for item in items)
    if has_values and all(getattr(item, "shape", ()) for item in items):
        raise TypeError("a list of tensors is not one tensor; use the Concat op")


def _as_value(symbol: str, data: Any, like: Value) -> Value:
    dtype = like.dtype
    try:
        refuse_stacking(data)
        if not can_hold(dtype, suggested_dtype(data)):
            raise TypeError("dtypes are never promoted; cast the value first")
        return like._body.draft.backend.convert(data, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        problem = f"the other operand must be {dtype} data, not {reprlib.repr(data)}"
        raise kind(f"`{symbol}`: {problem}: {error}") from None


def _binary(
    symbol: str, function: _Binary, is_reflected: bool = False
) -> Callable[[Any, TensorLike], Value]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, Operators) and not is_operand(other):
            return NotImplemented
        dtype = _dtype_of(self, symbol)
        with self._body.draft.active():
            if not isinstance(other, Operators):
                other = _as_value(symbol, other, self)
            if _dtype_of(other, symbol) != dtype:
                raise TypeError(
                    f"`{symbol}` has operands of {dtype} and {other.dtype}, and dtypes "
                    "are never promoted; cast one of them"
                )
            return function(other, self) if is_reflected else function(self, other)

    return method


def _both_ways(
    symbol: str, function: _Binary
) -> tuple[Callable[[Any, TensorLike], Value], Callable[[Any, TensorLike], Value]]:
    return _binary(symbol, function), _binary(symbol, function, is_reflected=True)


def _unary(symbol: str, function: Callable[[Any], Any]) -> Callable[[Any], Value]:
    def method(self: Any) -> Any:
        _dtype_of(self, symbol)
        with self._body.draft.active():
            return function(self)

    return method


class Operators:
    """The part of `Value` that does arithmetic."""

    __slots__ = ()

    __array_ufunc__ = None  # so that NumPy leaves `array + value` to the value

    __add__, __radd__ = _both_ways("+", _op("Add", for_bools="Or"))
    __sub__, __rsub__ = _both_ways("-", _op("Sub"))
    __mul__, __rmul__ = _both_ways("*", _op("Mul", for_bools="And"))
    __truediv__, __rtruediv__ = _both_ways("/", _divide)
    __floordiv__, __rfloordiv__ = _both_ways("//", _floor_divide)
    __mod__, __rmod__ = _both_ways("%", _modulo)
    __pow__, __rpow__ = _both_ways("**", _power)
    __matmul__, __rmatmul__ = _both_ways("@", _matrix_product)
    __and__, __rand__ = _both_ways("&", _op("BitwiseAnd", for_bools="And"))
    __or__, __ror__ = _both_ways("|", _op("BitwiseOr", for_bools="Or"))
    __lt__ = _binary("<", _ordering("Less"))
    __le__ = _binary("<=", _ordering("LessOrEqual"))
    __gt__ = _binary(">", _ordering("Greater"))
    __ge__ = _binary(">=", _ordering("GreaterOrEqual"))
    __eq__ = _binary("==", _op("Equal"))  # type: ignore[assignment]
    __ne__ = _binary("!=", _differs)  # type: ignore[assignment]
    __hash__ = object.__hash__
    __neg__ = _unary("-", _negate)
    __invert__ = _unary("~", _invert)
