"""Lists that mix values and numbers."""

import numpy as np
import pytest

pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")

X = np.arange(2 * 3 * 8, dtype="float32").reshape(2, 3, 8)


def test_a_list_keeps_its_order_and_values(ops, compute):
    def function(x):
        n = ops.shape(x)[0]
        return ops.identity([7, n, -1, ops.shape(x), n * 2])

    assert compute(function, X).tolist() == [7, 2, -1, 2, 3, 8, 4]
    assert compute(lambda x: x * [x[1], 0.5], np.float32([2, 4])).tolist() == [8, 2]
    assert compute(lambda x: x == [x[1], 4], np.int8([2, 4])).tolist() == [False, True]
    got = compute(lambda x: (x > 0) == [x[0] != 2, x[1] == 4], np.int8([2, 4]))
    assert got.tolist() == [False, True]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (lambda s, x: [s[0], 1.5], "must be int64 data"),
        (lambda s, x: [x[0, 0, 0], 1], "must be int64 data"),
        (lambda s, x: ["N", -1], r"use ops.shape\(x\)\[axis\]"),
        (lambda s, x: [[s[0]], [1]], "must be flat"),
        (lambda s, x: [s[None], 1], "is not one number"),
        (lambda s, x: [Model().input("n", "int32", []), 1], "is int32; cast it"),
    ],
)
def test_a_list_that_is_no_vector_is_refused(ops, model_of, items, message):
    with pytest.raises(TypeError, match=message):
        model_of(lambda x: ops.reshape(x, items(ops.shape(x), x)), X)


def test_a_vector_of_unknown_rank_joins_a_list(ops, compute):
    def function(x):
        def body(i, go, sizes):
            return go, sizes, ops.reduce_sum([sizes, 1], keepdims=False)

        return ops.reshape(ops.loop(1, True, [ops.shape(x)], body)[1], [1])

    assert compute(function, X).tolist() == [2 + 3 + 8 + 1]


@pytest.mark.parametrize(
    "function",
    [
        lambda o, x, s: s[0] + [s, s],
        lambda o, x, s: s[0] == [s[:1], s[:1]],
        lambda o, x, s: x[[s - s, s - s]],
        lambda o, x, s: o.relu([x[0, 0], x[0, 0]]),
    ],
)
def test_vectors_that_numpy_would_stack_are_not_joined(ops, model_of, function):
    with pytest.raises(TypeError, match="use the Concat op"):
        model_of(lambda x: function(ops, x, ops.shape(x)), X)
