"""A tape over a model knows which constants came from the caller."""

import numpy as np
import pytest

from gen_ops.runtime import Tape

pytest.importorskip("onnxruntime")

from gen_ops.backends.onnx import Model

EXPRESSIONS = [
    "x[1:] ** x[0] * 2 + [x[0], 0]",
    "2 ** x - x ** 2",
    "x // 2 + x % 2 - 7 // x",
    "-x + ~x",
    "(x & 1) | 4",
    "x[::-1][None, ..., -1]",
    "x[[0, 2]] + x[x[0]] + x[: x[0]][0]",
    "x[None][0, 1]",
    "(x != 2) & (x >= 1) | (x == 3)",
    "x @ [1, 2, 3]",
]


def replayed(function, dtype, constants=()):
    """A second model, made by replaying `function` of a vector of three."""
    with Model() as m, Tape() as tape:
        x = m.input("x", dtype, [3])
        y = function(x)
    with Model() as second:
        feeds = [(x, second.input("x", dtype, [3]))]
        return second.build({"y": tape.replay(y, feeds, constants=constants)})


@pytest.mark.parametrize("expression", EXPRESSIONS)
@pytest.mark.parametrize("dtype", ["int64", "uint8"])
def test_the_constants_that_operators_make_need_no_naming(run, expression, dtype):
    function, x = eval(f"lambda x: {expression}"), np.array([2, 1, 3], dtype)
    assert run(replayed(function, dtype), x).tolist() == function(x).tolist()


@pytest.mark.parametrize("use", ["x * array", "ops.mul(x, array)", "x[array]"])
def test_an_array_must_be_named(ops, run, use):
    array, x = np.int64([2, 0, 1]), np.int64([4, 5, 6])
    function = eval(f"lambda x: {use}", {"ops": ops, "array": array})
    with pytest.raises(ValueError, match=r"takes int64\(3,\), which the tape did not"):
        replayed(function, "int64")
    wanted = [6, 4, 5] if use == "x[array]" else [8, 0, 6]
    assert run(replayed(function, "int64", [array]), x).tolist() == wanted


def test_an_initializer_must_be_named(run):
    with Model() as m:
        x, weight = m.input("x", "float32", []), m.initializer("weight", 10.0)
        with Tape() as tape:
            y = x * weight
        feeds = [(x, x + 1)]
        with pytest.raises(ValueError, match="name it in `constants`"):
            tape.replay(y, feeds)
        again = tape.replay(y, feeds, constants=[weight])
    assert run(m.build({"y": again}), np.float32(2)) == 30
