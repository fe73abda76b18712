import operator
import sys
from collections import deque
from fractions import Fraction

import numpy as np
import pytest

from gen_ops.runtime import Tape

pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model

X = np.float64([0.1, 5])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x == 0.1,
        lambda x: x != 0.1,
        lambda x: 5 == x,
        lambda x: x == [0.1, 4],
        lambda x: np.float64([0.1, 4]) != x,
        lambda x: np.float64(5) == x,
        lambda x: x == deque([0.1, 4]),
        lambda x: (x == 5) == (x != 0.1),
        lambda x: (x == 5) != [True, True],
    ],
)
def test_they_agree_with_numpy(compute, function):
    np.testing.assert_array_equal(compute(function, X), function(X), strict=True)


def test_a_comparison_is_an_input_like_any_other(ops, compute):
    assert compute(lambda x: ops.where(x == 5, 1, x), X).tolist() == [0.1, 1]
    assert compute(lambda x: ops.cast(x != 5, "int8"), X).tolist() == [1, 0]
    got = compute(lambda x: ops.concat([x == 5, [True]], axis=0), X)
    assert got.tolist() == [False, True, True]


def test_values_hash_by_identity_and_differ_from_what_is_no_data():
    with Model() as m, Tape() as tape:
        x, items = m.input("x", "float32", []), m.input("items", "seq(int64)", [])
        assert {x: 1, items: 2}[x] == 1 and x in {x} and x not in {items}
        assert x in [None, object(), ..., x] and [x] == [x]
        assert (operator.eq(x, None), operator.ne(x, None)) == (False, True)
    assert not tape.nodes


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: 1 if x == 0 else 2,
        lambda x, y: 1 if x != x else 2,  # noqa: PLR0124
        lambda x, y: x == 0 or x > 5,
        lambda x, y: x != 0 and x > 5,
        lambda x, y: not np.int64(0) == x,  # noqa: SIM201
        lambda x, y: x == y == 0,
        lambda x, y: x in [y, x],
        lambda x, y: x in (0, 1),
        lambda x, y: [y, x].index(x),
    ],
)
def test_the_truth_of_a_comparison_is_an_error(function):
    m = Model()
    with pytest.raises(TypeError, match="no data yet"):
        function(m.input("x", "int64", []), m.input("y", "int64", []))


@pytest.mark.parametrize("function", [operator.eq, operator.ne])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (0.5, "must be int32 data"),
        ("a", "must be int32 data"),
        (Fraction(1, 2), "must be int32 data"),
        ({0, 1}, "must be int32 data"),
        (Model().input("z", "int32", []), "belongs to another model"),
        (Model().input("z", "int64", []), "never promoted"),
    ],
)
def test_a_wrong_comparison_fails_at_once(function, other, message):
    with pytest.raises((TypeError, ValueError), match=message):
        function(Model().input("x", "int32", []), other)


def test_it_compares_with_the_data_of_its_time(run):
    m, array, items = Model(), X.copy(), [0.1, 5]
    x = m.input("x", "float64", [2])
    results = x == array, x == items
    array[0] = items[0] = 7
    assert all(run(m.build({"y": y}), X).all() for y in results)


def test_one_node_serves_subgraphs_and_what_follows(ops, model_of, run):
    def function(x):
        same = x == 5
        (y,) = ops.if_(True, lambda: same, lambda: ops.neg(x) == x)
        (z,) = ops.loop(None, True, [y], lambda i, go, y: (i != 2, y == same))
        return ops.and_(z, same)

    proto = model_of(function, X)
    assert [node.op_type for node in proto.graph.node] == ["Equal", "If", "Loop", "And"]
    assert run(proto, X).tolist() == [False, True]


def test_a_tape_replays_a_comparison(ops, run):
    with Model() as m:
        x = m.input("x", "float64", [2])
        with Tape() as tape:
            y = ops.where(x != 5, x, 0)
        again = tape.replay(y, [(x, ops.neg(x))])
    assert tape.counts() == {"Equal": 1, "Not": 1, "Where": 1}
    assert run(m.build({"y": again}), X).tolist() == [-0.1, -5]


def test_the_opset_stays_unless_the_dtype_needs_more(opset, model_of, run):
    neg, text = opset(12, "Neg").ai_onnx.neg, np.array(["a", "b"], object)
    assert model_of(lambda x: neg(x) == 5, X).opset_import[0].version == 12
    assert run(model_of(lambda x: x == "a", text), text).tolist() == [True, False]


def test_a_long_chain_needs_no_recursion(compute):
    def parity(x):
        result = x
        for _ in range(2 * sys.getrecursionlimit()):
            result = result != x
        return result

    assert compute(parity, np.array([True, False])).tolist() == [True, False]
