"""A value reaches the engine unchanged, rounding to a float aside, or is refused."""

import enum
import math
from collections import deque
from fractions import Fraction

import numpy as np
import pytest
from helpers import recorded
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ops.runtime import (
    ArgSpec,
    Graph,
    Kernels,
    NodeBuilder,
    OpSpec,
    Tape,
    decompose,
    decomposition,
    use,
)
from gen_ops_lib import array_ops, math_ops

pytestmark = pytest.mark.filterwarnings("ignore:overflow")


class Level(float, enum.Enum):
    HALF = 0.5


@pytest.mark.parametrize(
    ("value", "dtype", "values"),
    [
        ([True, 5], "int32", [1, 5]),
        ([[True], [2.5]], "float32", [[1], [2.5]]),
        ([np.True_, 5], "int32", [1, 5]),
        ([np.int32(1), 2.5], "float32", [1, 2.5]),
        ([np.int8(1), np.float64(2.5)], "float64", [1, 2.5]),
        ([np.float32(1), 1j], "complex128", [1, 1j]),
        ([np.int8(1), 2], "int8", [1, 2]),
        ([1.0, 1e300], "float64", [1, 1e300]),
        (deque([1, 2]), "int32", [1, 2]),
        (Level.HALF, "float32", 0.5),
    ],
)
def test_a_list_keeps_all_its_values(value, dtype, values):
    result = array_ops.identity(value)
    assert (result.dtype, result.tolist()) == (dtype, values)


def test_a_large_literal_takes_a_default_that_holds_it(build):
    text = "ops: [{name: A, inputs: [{name: x, type: T}], attrs: [{name: T, type: type, default: %s}]}]"
    for default, chosen in [("int32", "int64"), ("uint64", "uint64"), ("float64",) * 2]:
        assert recorded(build(text % default).a, 2**40).attrs["T"] == chosen


def test_an_engines_shape_is_ints():
    tf = pytest.importorskip("tensorflow")
    with use("tensorflow"):
        assert array_ops.identity(tf.TensorShape([2, 3])).dtype == tf.int32


DTYPES = [
    "int8",
    "uint8",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
]
edges = st.sampled_from([7, 8, 16, 31, 32, 53, 63, 64, 128, 1024]).flatmap(
    lambda bits: st.sampled_from([s * 2**bits + d for s in (1, -1) for d in (-1, 0, 1)])
)
numbers = st.one_of(
    edges,
    st.integers(-3, 3),
    st.floats(allow_nan=False),
    st.sampled_from([65519.0, 65520.0, 3.5e38]),
)
arrays = st.one_of(
    st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, max_size=2).map(np.int64),
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=2).map(np.float64),
)


def representable(number, dtype):
    if "int" in dtype:
        return (
            type(number) is int and np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
        )
    info = np.finfo(dtype)
    top = Fraction(float(info.max)) + Fraction(2) ** int(info.maxexp - info.nmant - 2)
    return abs(number) == math.inf or abs(Fraction(number)) < top


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["numpy", "tensorflow", "onnx"])
@settings(max_examples=max(300, settings().max_examples))
@given(
    st.sampled_from(DTYPES),
    st.lists(numbers, min_size=1, max_size=2) | numbers | arrays,
)
def test_conversion_against_exact_arithmetic(engine, dtype, value):
    module = pytest.importorskip(engine)
    if engine == "numpy" and isinstance(value, np.ndarray):
        value = list(value)  # an array is already this engine's tensor
    spec = OpSpec(
        "Identity", inputs=[ArgSpec("x", dtype)], outputs=[ArgSpec("y", dtype)]
    )
    items = [
        getattr(v, "item", lambda v=v: v)() for v in np.array(value, object).ravel()
    ]

    def convert():
        if engine != "onnx":
            with use(engine):
                return np.asarray(NodeBuilder(spec).Input(value).Finalize())
        from gen_ops.backends.onnx import Model

        with Model() as m:
            y = NodeBuilder(spec).Input(value).Finalize()
        return module.numpy_helper.to_array(m.build({"y": y}).graph.initializer[0])

    if not all(representable(item, dtype) for item in items):
        with pytest.raises((TypeError, ValueError), match="x must be"):
            convert()
        return
    result = convert()
    assert result.dtype == dtype
    for got, wanted in zip(result.ravel().tolist(), items, strict=True):
        if "int" in dtype or abs(wanted) == math.inf:
            assert got == wanted
        else:
            info = np.finfo(dtype)
            slack = abs(wanted) * Fraction(float(info.eps)) + float(info.tiny)
            assert abs(Fraction(got) - Fraction(wanted)) <= slack


class Casting(Kernels):
    """An engine whose own conversion is a plain cast."""

    def convert(self, value, dtype):
        return np.array(value).astype(dtype)


def test_a_users_backend_is_held_to_the_rule_unless_it_keeps_the_value():
    for backend in (casting := Casting(), keeping := Kernels()):
        backend.register("AddV2")(lambda x, y: x + y)
    with use(casting), pytest.raises(ValueError, match="y must be int32.*does not fit"):
        math_ops.add(np.int32(1), 2**40)
    with use(keeping):
        assert math_ops.add(1, 2**70) == 2**70 + 1


CLEAR = "ops: [{name: Clear, inputs: [{name: x, type: float32, ref: true}]}]"


def test_a_ref_input_refuses_what_it_would_have_to_copy(build):
    clear, backend, x = build(CLEAR).clear, Casting(), np.float32([1])
    backend.register("Clear")(lambda x: x.fill(0))
    with use(backend), pytest.raises(TypeError, match="x must be.*writes to it"):
        clear([1.0])
    with Graph() as graph:
        with pytest.raises(TypeError, match="writes to it"):
            clear(x)
        clear(graph.input("x", "float32"))
    with pytest.raises(TypeError, match="an op writes to it"):
        graph.run(graph.nodes[0], {"x": [1.0]}, backend)
    graph.run(graph.nodes[0], {"x": x}, backend)
    assert x == 0


@pytest.mark.parametrize("feed", [[2.5], np.float32([2.5]), [2**40]])
def test_what_is_fed_to_an_int_input_is_never_cut(build, feed):
    ops = build(
        "ops: [{name: Twice, inputs: &a [{name: x, type: int32}], outputs: *a}]"
    )
    decomposition(ops.twice)(lambda x: math_ops.add(x, x))
    backend, values = Casting(), [1]
    backend.register("AddV2")(lambda x, y: x + y)
    with use(backend), Tape() as tape, decompose():
        y = ops.twice(values)
    with pytest.raises(TypeError, match="must be int32 data"):
        tape.replay(y, [(values, feed)], backend)
    with Graph() as graph:
        y = ops.twice(graph.input("x", "int32"))
    with pytest.raises(TypeError, match="must be int32 data"):
        graph.run(y, {"x": feed}, backend)
