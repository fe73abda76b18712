"""The nodes that give NumPy's result for each operator. Operands have the same dtype."""

from collections.abc import Callable

import numpy as np

from ....runtime.toolkit import dtype_family
from .handle import Handle, as_operand, unwrap
from .nodes import add, call

Binary = Callable[[Handle, Handle], Handle]


def _is_int(value: Handle) -> bool:
    return dtype_family(value.dtype) == "int"


def _widened(dtype: str, function: Binary, a: Handle, b: Handle) -> Handle:
    """Computes in a wider dtype, and casts the result back."""
    wide = function(add("Cast", a, to=dtype), add("Cast", b, to=dtype))
    return add("Cast", wide, to=a.dtype)


def op(name: str, for_bools: str | None = None) -> Binary:
    return lambda a, b: add((for_bools or name) if a.dtype == "bool" else name, a, b)


def ordering(name: str) -> Binary:
    def compare(a: Handle, b: Handle) -> Handle:
        if a.dtype == "bool":
            a, b = add("Cast", a, to="int32"), add("Cast", b, to="int32")
        return add(name, a, b)

    return compare


def not_equal(a: Handle, b: Handle) -> Handle:
    return add("Not", add("Equal", a, b))


def divide(a: Handle, b: Handle) -> Handle:
    if _is_int(a):
        raise TypeError(
            f"`/` would turn {a.dtype} into floats, and dtypes are never promoted; "
            "use `//`, or cast first"
        )
    return add("Div", a, b)


def _c_remainder(a: Handle, b: Handle) -> tuple[Handle, Handle]:
    """C's remainder of floats, and a mask of where Python's is that plus `b`."""
    rest = add("Mod", a, b, fmod=1)
    below = add("And", add("Less", rest, 0), add("Greater", b, 0))
    above = add("And", add("Greater", rest, 0), add("Less", b, 0))
    return rest, add("Or", below, above)


def modulo(a: Handle, b: Handle) -> Handle:
    if dtype_family(a.dtype) != "float":
        return add("Mod", a, b)
    rest, differs = _c_remainder(a, b)
    return add("Where", differs, add("Add", rest, b), rest)


def floor_divide(a: Handle, b: Handle) -> Handle:
    if a.dtype in ("float16", "bfloat16"):
        return _widened("float32", floor_divide, a, b)
    quotient = add("Div", a, b)
    if a.dtype.startswith("uint"):
        return quotient
    if _is_int(a):
        # Python's remainder exceeds C's by `b` where the quotient is one too large.
        # The plainer `(a - a % b) / b` may overflow.
        excess = add("Sub", add("Mod", a, b), add("Sub", a, add("Mul", quotient, b)))
        return add("Sub", quotient, add("Div", excess, b))
    # The floor of `a / b` would be wrong, as that has been rounded: 1 // 0.1 is 9.
    rest, differs = _c_remainder(a, b)
    truncated = add("Div", add("Sub", a, rest), b)
    nearly = add("Sub", truncated, add("Cast", differs, to=a.dtype))
    whole = add("Floor", nearly)
    rounds_up = add("Greater", add("Sub", nearly, whole), 0.5)
    whole = add("Add", whole, add("Cast", rounds_up, to=a.dtype))
    return add("Where", add("Equal", b, 0), quotient, whole)


def power(a: Handle, b: Handle) -> Handle:
    """Multiplies ints out, because runtimes compute Pow in floats and lose digits."""
    if not _is_int(a):
        return add("Pow", a, b)
    if constant := unwrap(b).constant:
        exponent = constant.array()
        if (exponent < 0).any():
            raise ValueError("`**` cannot raise ints to a negative power; cast first")
        if not exponent.shape and exponent > 0:
            return _fixed_power(a, int(exponent))
    return _widened("int64", _looped_power, a, b)


def _fixed_power(base: Handle, exponent: int) -> Handle:
    if exponent == 1:
        return base
    root = _fixed_power(base, exponent // 2)
    square = add("Mul", root, root)
    return add("Mul", square, base) if exponent % 2 else square


def _looped_power(base: Handle, exponent: Handle) -> Handle:
    """Squares and multiplies, once for each bit of the largest exponent."""

    def body(*inputs: Handle) -> list[Handle]:
        _, _, result, square, bits = inputs
        is_odd = add("Equal", add("Mod", bits, 2), 1)
        result = add("Where", is_odd, add("Mul", result, square), result)
        bits = add("Div", bits, 2)
        largest = add("ReduceMax", add("Cast", bits, to="float32"), keepdims=0)
        return [add("Greater", largest, 0), result, add("Mul", square, square), bits]

    # Index 1 is out of range, so a negative exponent is an error, as it is in NumPy.
    broadcast = add("Add", add("Mul", base, 0), exponent)
    index = add("Cast", add("Less", broadcast, 0), to="int64")
    one = as_operand([1], "int64", base)
    ones = call("Gather", [one, index], {}, name="NoNegativePower")
    results = call(
        "Loop", [None, True, ones, base, exponent], {"body": body}, outputs=3
    )
    return add("Reshape", results[0], add("Shape", ones))  # a Loop hides the sizes


def matrix_product(a: Handle, b: Handle) -> Handle:
    if a.dtype in ("int8", "int16", "uint8", "uint16"):
        return _widened("int32", op("MatMul"), a, b)
    return add("MatMul", a, b)


def negate(value: Handle) -> Handle:
    return add("Sub", 0, value) if value.dtype.startswith("uint") else add("Neg", value)


def invert(value: Handle) -> Handle:
    if not _is_int(value):
        return add("Not", value)
    all_ones = int(~np.zeros((), value.dtype))
    return add("Sub", all_ones, value)  # BitwiseNot needs opset 18
