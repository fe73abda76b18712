"""Calls that give the same results on NumPy and on TensorFlow."""

import warnings

import numpy as np


def plain(tensor):
    return np.asarray(tensor).tolist()


def refuses(error, function, *args):
    try:
        function(*args)
    except error:
        return True
    return False


def check(ops, runtime, tensor):
    x = tensor([[1.0, 2.0]])
    runtime.decomposition(ops.twice)(lambda in_: ops.add(in_, in_))
    for _ in range(2):
        assert plain(ops.add(x, 1)) == [[2, 3]]
        assert plain(ops.mat_mul(x, x, flip=True, name="square")) == [[5]]
        assert plain(ops.concat([x, x], 0)) == [[1, 2], [1, 2]]
        assert [plain(part) for part in ops.split(x, 1, 2)] == [[[1]], [[2]]]
        top = ops.top_k(x, 1)
        assert isinstance(top, ops.TopKResult) and plain(top.indices) == [[1]]
        assert np.asarray(ops.cast(x, np.int32)).dtype == np.int32
        assert plain(ops.const()) == [4, 5]
        assert plain(ops.twice(x)) == [[2, 4]]
        (last,) = ops.while_([1.0], lambda y: ops.less(y, 9), ops.twice)
        assert plain(last) == 16
        assert refuses(TypeError, ops.add, x, tensor(np.int32(1)))
        assert refuses(ValueError, ops.concat, [x], 0)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert plain(ops.plus(1, 2)) == 3
    assert caught[0].category is DeprecationWarning

    with runtime.Tape() as tape:
        y = ops.add(x, x)
    assert plain(tape.replay(y, [(x, tensor([[3.0, 4.0]]))])) == [[6, 8]]
    with runtime.Graph() as graph:
        y = ops.twice(graph.input("x", "float32"))
    assert plain(graph.run(y, {"x": [1]})) == [2]
    assert runtime.wrappers(ops)["AddV2"] is ops.add
