import enum

import numpy as np
import pytest
from helpers import recorded

import gen_ops_lib
from gen_ops.runtime import Graph, NodeBuilder, TensorValue, spec_of, wrappers
from gen_ops_lib import array_ops, math_ops, nn_ops


class Mode(str, enum.Enum):
    FAST = "fast"


TENSOR = TensorValue("int32", (), (1,))
# For each kind: a value, what the backend gets for it, and a wrong one.
KINDS = {
    "string": (Mode.FAST, "fast", 1),
    "int": (np.int8(3), 3, True),
    "float": (2, 2.0, "2"),
    "bool": (np.True_, True, 1),
    "type": (np.float16, "float16", 1.5),
    "shape": ([2, -1, None], (2, None, None), [1.5]),
    "tensor": (TENSOR, TENSOR, {"a": 1}),
    "func": (len, len, "len"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_attr_type(build, kind):
    ops = build(f"""
    ops:
      - {{name: One, attrs: [{{name: a, type: {kind}, rename_to: value}}]}}
      - {{name: Many, attrs: [{{name: a, type: list({kind}), rename_to: value}}]}}
    """)
    given, sent, wrong = KINDS[kind]
    assert repr(recorded(ops.one, given).attrs["a"]) == repr(sent)
    assert repr(recorded(ops.many, [given]).attrs["a"]) == repr((sent,))
    for function, value in [(ops.one, wrong), (ops.many, [wrong]), (ops.many, "ab")]:
        with pytest.raises(
            TypeError, match=rf"^{function.__name__}\(\): value must be"
        ):
            recorded(function, value)


@pytest.mark.parametrize(
    ("x", "y", "dtype"),
    [
        (1, 2, "int32"),
        (1, 2.5, "float32"),
        ([1, 2.5], 1, "float32"),
        (1, 2**40, "int64"),
        (1, np.float64(2), "float64"),
        (np.int64([1]), [1], "int64"),
    ],
)
def test_python_values_take_a_dtype(x, y, dtype):
    assert math_ops.add(x, y).dtype == dtype
    assert recorded(math_ops.add, x, y).attrs["T"] == dtype


def test_ints_become_floats_where_the_op_needs_them():
    assert math_ops.sqrt(4).dtype == "float32"


IMAGE = np.ones([1, 2, 2, 1], "float32")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: nn_ops.max_pool(IMAGE, window=[2]),
            ValueError,
            "window must be a list of 4",
        ),
        (
            lambda: array_ops.split([1], 0, 0),
            ValueError,
            "num_split must be at least 1",
        ),
        (lambda: math_ops.cast(1, "flaot"), ValueError, "dtype must be a dtype"),
        (lambda: math_ops.add(IMAGE, np.int32(1)), TypeError, "'float32', to match x"),
        (lambda: math_ops.add(np.int32(1), 0.5), TypeError, "y must be int32 data"),
        (lambda: math_ops.add(np.int32(1), 2**40), ValueError, "does not fit"),
        (lambda: math_ops.sqrt(np.int32(1)), TypeError, "one of 'float32', 'float64'"),
        (lambda: math_ops.sqrt(None), TypeError, "x must be a tensor"),
        (lambda: math_ops.sqrt([[1], [1, 2]]), ValueError, "x must be float32 data"),
        (lambda: math_ops.add_n(IMAGE), TypeError, "inputs must be a list of tensors"),
        (lambda: math_ops.add_n([]), ValueError, "length of inputs must be at least 1"),
    ],
)
def test_wrong_calls(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_by_hand():
    def builder():
        return NodeBuilder(array_ops.unstack, "rows").Input([1, 2])

    with Graph():
        node = builder().Attr("num", 2).Finalize()[0].node
        assert (node.name, node.attrs) == ("rows", {"num": 2, "T": "int32", "axis": 0})
        typed = builder().Attr("num", 2).Attr("T", "float64").Finalize()
        assert typed[0].dtype == "float64"
    with pytest.raises(TypeError, match="missing attr num"):
        builder().Finalize()
    with pytest.raises(TypeError, match="unknown attr 'nun'; its attrs: num, T, axis"):
        builder().Attr("nun", 2).Finalize()
    with pytest.raises(TypeError, match="takes 1 inputs"):
        builder().Input(1).Finalize()
    with pytest.raises(ValueError, match="already set"):
        builder().Attr("num", 2).Attr("num", 2)
    used = builder().Attr("num", 2)
    used.Finalize()
    for again in (used.Finalize, lambda: used.Input(1), lambda: used.Attr("axis", 0)):
        with pytest.raises(ValueError, match="already finalized"):
            again()


def test_wrappers_and_specs():
    functions = wrappers(gen_ops_lib)
    assert functions["Sub"] is math_ops.subtract is math_ops.sub
    assert all(spec_of(function).name == name for name, function in functions.items())
    strides = spec_of(nn_ops.conv2d).attr["strides"]
    assert (strides.type, strides.kind, strides.is_list) == ("list(int)", "int", True)
    with pytest.raises(TypeError, match="not a function that gen-ops generated"):
        spec_of(len)
