import html
import re

import numpy as np
import pytest
from helpers import program, run

from gen_ops.runtime import Graph, Kernels, Tape
from gen_ops_lib import array_ops, control_ops, math_ops, nn_ops


def test_records_and_runs():
    with Graph() as g:
        x = g.input("x", np.float64)
        y = math_ops.sum(math_ops.multiply(x, [1, 2]), 0)
        top = nn_ops.top_k(x, 1)
    assert [node.op for node in g.nodes] == ["Mul", "Sum", "TopKV2"]
    assert y.node.attrs == {"keep_dims": False, "T": "float64", "Tidx": "int32"}
    result = g.run({"y": y, "top": top}, {"x": [3, 4]})
    assert result["y"].dtype == "float64" and result["y"] == 11
    assert result["top"].indices == [1]
    assert repr((g, y, y.node)) == (
        "(<Graph of 3 nodes>, <Value 'Sum': float64>, <Node 'Sum': Sum>)"
    )


def test_scopes_nest_and_names_are_unique():
    with Graph() as g:
        for _ in range(2):
            with g.scope("a"), g.device("gpu"), g.scope("b"):
                math_ops.negative(1)
                math_ops.negative(1)
        math_ops.negative(1, name="a/b/Neg")
    names = ["a/b/Neg", "a/b/Neg_1", "a_1/b/Neg", "a_1/b/Neg_1", "a/b/Neg_2"]
    assert [node.name for node in g.nodes] == names
    assert [node.device for node in g.nodes] == ["gpu"] * 4 + [None]


def test_only_what_is_needed_runs():
    with Graph() as g:
        math_ops.exp(g.input("unused", "float32"))
        first = math_ops.abs(1)
        with g.control_dependencies([first]):
            middle = math_ops.negative(1)
        last = math_ops.add(middle, 1)
    with Tape() as tape:
        assert g.run(last) == 0
        assert g.run(last, {middle: 5}) == 6
    assert [node.op for node in tape.nodes] == ["Abs", "Neg", "AddV2", "AddV2"]


@pytest.mark.slow
def test_a_long_chain_needs_no_recursion():
    with Graph() as g:
        y = g.input("x", "int32")
        for _ in range(100_000):
            y = math_ops.negative(y)
    backend = Kernels()
    backend.register("Neg")(lambda x: x + 1)
    assert g.run(y, {"x": 0}, backend=backend) == 100_000


def test_mistakes_are_named():
    with Graph() as other:
        foreign = other.input("x", "float32")
    with Graph() as g:
        y = math_ops.negative(g.input("x", "int32"))
        with pytest.raises(ValueError, match="'x' belongs to another graph"):
            math_ops.negative(foreign)
    with pytest.raises(ValueError, match="missing a feed for input 'x'"):
        g.run(y)
    with pytest.raises(ValueError, match="no input 'z'"):
        g.run(y, {"z": 1})
    with pytest.raises(TypeError, match="must be int32 data"):
        g.run(y, {"x": 0.5})
    with pytest.raises(ValueError, match="another graph"):
        g.run(foreign)


def test_func_attrs_are_read_back_and_run():
    with Graph() as g:
        flag = g.input("flag", "bool")
        (y,) = control_ops.if_(flag, [-2.0], ["float32"], math_ops.abs, math_ops.exp)
    assert y.node.attr("then_branch", "func")(-3) == 3
    assert g.run(y, {"flag": True}) == 2
    with pytest.raises(ValueError, match="If has no attr 'branch'"):
        y.node.attr("branch", "func")


def test_constants_are_copied():
    data = [1]
    with Graph() as g:
        y = array_ops.identity(data)
    data.append(2)
    assert g.run(y).tolist() == [1]


def test_graphviz_shows_names_as_they_are():
    name = 'a"]; b -> c; <b>\\N &lt; {é}'
    with Graph() as g:
        math_ops.negative(g.input("x\\", "int32"), name=name)
    svg = run(program("dot"), "-Tsvg", input=g.to_dot())
    texts = map(html.unescape, re.findall(r">([^<]*)</text>", svg))
    assert sorted(texts) == ["Neg", name, "x\\"]
