"""`examples/array_api`, against the standard's strict implementation."""

import importlib
import inspect
import operator
import sys

import array_api_strict as strict
import numpy as np
import pytest
from helpers import assert_lints_clean, copy_example, python, run

FUNCTIONS = sorted(
    name
    for name in strict.__all__
    if inspect.isfunction(getattr(strict, name))
    and "array_api" not in name
    and name[0] != "_"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = copy_example("array_api", tmp_path_factory.mktemp("example"))
    run("gen-ops", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def xp(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("xp")


F = np.array([[0.75, 0.25, 0.5], [0.5, 0.125, 0.25]])
G = np.array([0.5, -2.0, 3.0], "float32")
I = np.array([[3, 0, 3], [1, 2, 1]], "int16")
J = np.array([1, 2, 1])
B, C = I > 1, F + 2j
F32, I8 = np.dtype("float32"), np.dtype("int8")


def call(*args, **kwargs):
    return args, kwargs


# Functions, and the calls that each of them is compared on.
TABLE = {
    "abs negative positive sign square round isfinite isinf isnan": [
        call(G),
        call(I),
        call(C),
    ],
    "acos asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2 reciprocal sin sinh sqrt tan tanh": [
        call(F),
        call(C),
    ],
    "acosh": [call(F + 1)],
    "ceil floor trunc": [call(G), call(I)],
    "signbit": [call(G)],
    "conj imag real": [call(C)],
    "bitwise_invert": [call(I), call(B)],
    "logical_not": [call(B)],
    "add subtract multiply pow equal not_equal": [
        call(F, G),
        call(I, J),
        call(G, 2),
        call(2, I),
        call(C, 1j),
    ],
    "floor_divide remainder maximum minimum greater greater_equal less less_equal": [
        call(F, G),
        call(I, 2),
        call(0.5, G),
    ],
    "atan2 copysign divide hypot logaddexp nextafter": [call(F, G), call(G, 0.5)],
    "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift": [
        call(I, J),
        call(I, 1),
    ],
    "logical_and logical_or logical_xor": [call(B, B[0]), call(B, True)],
    "clip": [call(F), call(F, 0.3), call(I, max=2), call(F, F[0], 0.8)],
    "asarray": [
        call([[1, 2]]),
        call(0.1),
        call([True]),
        call([1, 2], dtype=F32),
        call(G, copy=True),
    ],
    "from_dlpack": [call(G)],
    "arange": [call(3), call(1, 2, 0.25), call(1, stop=7, step=2, dtype=I8)],
    "linspace": [call(0, 1, 5), call(0, 1j, num=4, endpoint=False)],
    "eye": [call(2), call(2, 3, k=1, dtype=I8)],
    "empty": [call(0), call((2, 0), dtype=I8)],
    "ones zeros": [call(2), call(shape=(2, 1), dtype=I8)],
    "empty_like": [call(F[:0]), call(F[:0], dtype=I8)],
    "ones_like zeros_like": [call(I), call(I, dtype=F32)],
    "full": [call(2, 7), call((1, 2), True), call(2, 0.5, dtype=F32)],
    "full_like": [call(I, 7), call(G, fill_value=0.5)],
    "meshgrid": [call(J, J[:2]), call(J, J[:2], indexing="ij")],
    "tril triu": [call(F), call(I, k=1)],
    "astype": [call(F * 9, I8), call(I, F32, copy=False)],
    "broadcast_arrays": [call(F, J), call()],
    "broadcast_shapes": [call((2, 1), (3,)), call()],
    "broadcast_to": [call(G, (2, 3))],
    "can_cast": [call(I8, np.dtype("int16")), call(I, I8)],
    "finfo": [call(F32), call(F)],
    "iinfo": [call(I8), call(I)],
    "isdtype": [call(F32, "real floating"), call(I8, ("bool", I8)), call(I8, F32)],
    "result_type": [call(I, I8), call(F32, 1.0), call(G, F)],
    "take": [call(G, J), call(F, J, axis=1)],
    "take_along_axis": [call(F, np.array([[2], [0]])), call(F, J[None] - 1, axis=0)],
    "matmul": [call(F, F.T), call(F, G)],
    "tensordot": [call(F, F), call(F, G, axes=1), call(F, F, axes=([0], [0]))],
    "matrix_transpose": [call(F)],
    "vecdot": [call(F, G), call(C, C), call(F, F, axis=-2)],
    "concat": [call([F, F]), call((I, I), axis=1), call([F, G], axis=None)],
    "stack": [call([G, F[0]]), call((I, I), axis=-1)],
    "expand_dims": [call(G, 0), call(G, axis=(0, 2))],
    "squeeze": [call(F[None], 0), call(F[None, :1], axis=(0, 1))],
    "flip": [call(F), call(F, axis=1), call(F, axis=(0,))],
    "moveaxis": [call(F, 0, 1), call(F[None], (0, 1), (2, 0))],
    "permute_dims": [call(F, (1, 0))],
    "repeat": [call(F, 2), call(F, J, axis=1)],
    "reshape": [call(F, (-1,)), call(F, shape=(3, 2), copy=True)],
    "roll": [call(F, 1), call(F, (1, 2), axis=(0, 1))],
    "tile": [call(G, (2, 2))],
    "unstack": [call(F), call(I, axis=1)],
    "argmax argmin": [call(F), call(I, axis=1, keepdims=True)],
    "all any count_nonzero max min prod sum": [
        call(I),
        call(F, axis=0),
        call(I, axis=(0, 1), keepdims=True),
    ],
    "mean": [call(C), call(F, axis=1)],
    "std var": [call(G), call(F, axis=1, correction=1)],
    "cumulative_sum cumulative_prod": [
        call(G),
        call(I, axis=1, dtype=I8, include_initial=True),
    ],
    "diff": [call(F), call(F, axis=0, n=2, prepend=F[:1], append=F)],
    "nonzero unique_all unique_counts unique_inverse unique_values": [call(I), call(G)],
    "isin": [call(I, J), call(2, J)],
    "searchsorted": [
        call(np.sort(J), J),
        call(J, J, side="right", sorter=np.argsort(J)),
        call(np.sort(J), 2),
    ],
    "where": [call(B, F, G), call(B, 0, I)],
    "argsort sort": [call(I), call(I, descending=True), call(F, axis=0)],
}
CALLS = {name: calls for names, calls in TABLE.items() for name in names.split()}


def native(value, namespace):
    if isinstance(value, (list, tuple)):
        return type(value)(native(item, namespace) for item in value)
    if isinstance(value, np.dtype):
        return getattr(strict, value.name) if namespace is strict else value
    return namespace.asarray(value) if isinstance(value, np.ndarray) else value


def plain(result):
    if isinstance(result, (list, tuple)):
        return getattr(result, "_fields", None), [plain(item) for item in result]
    if hasattr(result, "bits"):
        return {key: plain(value) for key, value in vars(result).items()}
    if hasattr(result, "__dlpack__") or hasattr(result, "array"):
        array = np.from_dlpack(getattr(result, "array", result))
        return array.dtype.name, array.shape, array.tolist()
    return (
        result if isinstance(result, (int, float)) else str(result).rpartition(".")[2]
    )


@pytest.mark.slow
def test_every_function_is_compared(xp):
    assert len(FUNCTIONS) == 135 and sorted(CALLS) == FUNCTIONS
    assert (
        sorted(n for n in xp.__all__ if inspect.isfunction(getattr(xp, n))) == FUNCTIONS
    )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_parameters_and_results_agree(xp, name):
    def outcomes(namespace):
        function = getattr(namespace, name)
        parameters = inspect.signature(function).parameters.values()
        yield [(p.name, p.kind, p.default is p.empty) for p in parameters]
        for args, kwargs in CALLS[name]:
            keywords = {key: native(value, namespace) for key, value in kwargs.items()}
            yield plain(function(*native(args, namespace), **keywords))

    assert list(outcomes(xp)) == list(outcomes(strict))


def test_operators(xp):
    assert float(xp.sum(2 * xp.asarray([1.0, 2.0]) + 1)) == 8
    for name in [
        "add",
        "sub",
        "mul",
        "floordiv",
        "mod",
        "pow",
        "and_",
        "or_",
        "xor",
        "lshift",
        "rshift",
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
    ]:
        function = getattr(operator, name)
        for operands in ((I, J), (I, 2), (2, J)):
            ours, theirs = (function(*native(operands, ns)) for ns in (xp, strict))
            assert plain(ours) == plain(theirs), name
    x = xp.asarray(F)
    assert plain(-abs(1 / x[0]) @ x.reshape((3, 2))) == plain(
        -abs(1 / F[0]) @ F.reshape(3, 2)
    )
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "text"


@pytest.mark.slow
def test_it_is_clean_and_typed(xp, folder):
    assert_lints_clean(folder / "xp", types=False)
    python("-m", "mypy", "--strict", ".", cwd=folder)
    python("-m", "pyright", "--pythonpath", sys.executable, cwd=folder)


@pytest.mark.parametrize("other", [np.int64(2), np.array(2), [2, 2], (2, 2)], ids=repr)
def test_an_operator_takes_what_its_function_takes(xp, other):
    x = xp.asarray([1, 2])
    assert (
        plain(x == other) == plain(xp.equal(x, other)) == plain(np.array([1, 2]) == 2)
    )
    assert plain(x - other) == plain(xp.subtract(x, other))


def test_asarray_keeps_large_unsigned_values(xp):
    values = [2**63 + 1, 1]
    assert repr(xp.asarray(values, dtype="uint64")) == f"Tensor({values})"
