import sys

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


def test_values_work_in_containers_and_add_no_nodes(ops):
    foreign = Model().input("x", "int8", [])
    with Model() as m, Tape() as tape:
        x, items = m.input("x", "float32", []), m.input("items", "seq(int64)", [])
        others = [None, "x", 0, object(), np.ones(2), [[1], 2], foreign, items, {}]
        assert x not in others and [*others, x].index(x) == len(others)
        assert {x: 1, items: 2}[x] == 1 and x in {x} and [x] == [x] != [items]
        assert x != items and not (x != x)  # noqa: PLR0124, SIM202
    assert not tape.nodes


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (0.5, "must be int32 data"),
        (Model().input("z", "int32", []), "belongs to another model"),
        (Model().input("z", "int64", []), "must be 'int32'"),
    ],
)
def test_a_wrong_comparison_fails_when_it_is_used(ops, other, message):
    with Model() as m:
        same = m.input("x", "int32", []) == other
        with pytest.raises((TypeError, ValueError), match=message):
            ops.not_(same)
    with pytest.raises((TypeError, ValueError), match=message):
        m.build({"y": same})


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
