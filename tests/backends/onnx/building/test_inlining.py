"""`Model.inline`, with models of any opset."""

import pickle

import numpy as np
import pytest

from gen_ops.runtime import Tape

onnx = pytest.importorskip("onnx")

from onnx.parser import parse_model

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")

X = np.float32([[1, -2, 3], [4, 5, -6]])


def opsets(proto):
    return {entry.domain: entry.version for entry in proto.opset_import}


def parsed(version, graph, more=""):
    return parse_model(f'<ir_version: 8, opset_import: ["": {version}{more}]> {graph}')


AFFINE = """
affine (float[B, 3] x, float[1] w) => (float[B, 3] y, float[B, 3] x)
<float[1] w = {2}, float[1] b = {1}> {
    [Mul] scaled = Mul(x, w)
    y = Add(scaled, b)
    unused = Neg(y)
}"""


def test_a_model_is_inlined_twice_whatever_the_names(run):
    inner, m = parsed(17, AFFINE), Model()
    untouched, x = inner.SerializeToString(), m.input("scaled", "float32", ["N", 3])
    first = m.inline(inner, {"x": x})
    with m.scope("again"):
        second = m.inline(inner, {"x": first["y"], "w": [10]})
    y = m.inline(inner, {"x": second["y"] * m.initializer("w", -1.0)})["y"]
    assert list(first) == ["y", "x"] and first["x"] is x
    assert (y.dtype, y.shape) == ("float32", ("N", 3))
    proto = m.build({"b": y})
    assert "again/Mul" in [node.name for node in proto.graph.node]
    assert "again/b" in [tensor.name for tensor in proto.graph.initializer]
    assert "Neg" not in [node.op_type for node in proto.graph.node]
    assert run(proto, X).tolist() == (-((X * 2 + 1) * 10 + 1) * 2 + 1).tolist()
    assert inner.SerializeToString() == untouched


OLD = """
old (float[2, 3] x) => (float[2, 1] y) {
    wide = Unsqueeze <axes = [0]> (x)
    soft = Softmax <axis = 1> (wide)
    again = Softmax <axis = 0> (soft)
    mean = ReduceMean <axes = [2]> (again)
    y = Squeeze <axes = [0]> (mean)
}"""
NEW = """
new (float[2, 3] x) => (float[2, 1] y) <int64[1] axes = {1}> {
    same = Identity(x)
    y = ReduceMean(same, axes)
}"""
BRANCHES = """
branches (float[B, 3] x) => (float[B, 1] y) {
    flag = Constant <value = bool {1}> ()
    y = If (flag) <
        then_branch = a () => (float[B, 1] z) { z = ReduceMax <axes = [1]> (x) },
        else_branch = b () => (float[B, 1] z) { z = ReduceMin <axes = [1]> (x) }
    >
}"""
FUNCTION = """
outer (float[2, 3] x) => (float[2, 3] y) <float w = {3}> { y = local.Twice(x, w) }
<domain: "local", opset_import: ["": 17, "com.microsoft": 1]>
Twice (a, b) => (c) { sum = Add(a, b)  c = com.microsoft.Gelu(sum) }
"""


@pytest.mark.parametrize("version", [None, 13, 21])
@pytest.mark.parametrize(
    "inner",
    [
        parsed(11, OLD),
        parsed(19, NEW),
        parsed(13, BRANCHES),
        parsed(17, FUNCTION, ', "local": 1'),
    ],
    ids=lambda inner: inner.graph.name,
)
def test_an_inlined_model_keeps_its_meaning_in_any_opset(opset, run, inner, version):
    ops = opset(version or 21, "Identity", "If").ai_onnx
    with Model() as m:
        x = m.input("z", "float32", X.shape)

        def inlined():
            return m.inline(inner, {"x": x})["y"]

        y = inlined() + inlined()
        if version:
            y = ops.identity(y - ops.if_(True, inlined, inlined)[0]) * 2
    proto = m.build({"y": y})
    onnx.checker.check_model(proto, full_check=True)
    assert version != 21 or opsets(proto)[""] == 21
    np.testing.assert_allclose(run(proto, X), 2 * run(inner, X), rtol=1e-6)


def test_a_newer_inlined_model_raises_the_opset_of_the_rest(opset, run):
    ops = opset(13, "ReduceMean", "If").ai_onnx
    inner = parsed(22, "g (float[2] x) => (float[2] y) { y = Gelu(x) }")
    with Model() as m:
        x = m.input("x", "float32", X.shape)

        def mean():
            return ops.reduce_mean(x, axes=[1], keepdims=0)

        y = mean() + ops.if_(True, mean, mean)[0]
    proto = m.build(m.inline(inner, {"x": y}))
    assert opsets(proto) == {"": 20}
    np.testing.assert_allclose(run(proto, X), run(inner, 2 * X.mean(1)), rtol=1e-6)


@pytest.mark.parametrize(
    ("version", "nodes"),
    [
        (9, 'y = Upsample <mode = "linear"> (x, scales)'),
        (9, "y = Upsample (x, scales)"),
        (10, 'y = Resize <mode = "linear"> (x, scales)'),
        (10, "y = Resize (x, scales)"),
        (10, "y = Clip <min = 3.0> (x)"),
        (10, "y = Pad <pads = [0, 0, 1, 0, 0, 0, 0, 2], value = 2.0> (x)"),
        (10, "y = Dropout <ratio = 0.5> (x)"),
        (9, "y = Slice <starts = [1], ends = [3], axes = [2]> (x)"),
        (11, "y = Hardmax (x)"),
        (11, "y = Softmax (x)"),
        (11, "y = LogSoftmax <axis = 2> (x)"),
        (11, "y, z = Split <axis = 2> (x)"),
        (13, "y, z = Split <axis = 2> (x)"),
        (13, "y = ReduceSumSquare (x)"),
        (
            16,
            'g = Transpose <perm = [0, 2, 3, 1]> (x)  y = GridSample <mode = "bicubic"> (x, g)',
        ),
    ],
)
def test_ops_that_changed_keep_their_results(ops, run, version, nodes):
    header = "g (float[1, 2, 4, 3] x) => (float[A, B, C, D] y)"
    inner = parsed(
        version, f"{header} <float[4] scales = {{1, 1, 1.7, 2}}> {{ {nodes} }}"
    )
    x = np.random.default_rng(0).random((1, 2, 4, 3), "float32")
    with Model() as m:
        y = ops.identity(m.inline(inner, {"x": m.input("x", "float32", x.shape)})["y"])
    np.testing.assert_allclose(run(m.build({"y": y}), x), run(inner, x), rtol=1e-5)


def test_a_sparse_initializer_is_inlined(run):
    inner, m = parsed(17, "g (float[3] x) => (float[3] y) { y = Add(x, w) }"), Model()
    values = onnx.numpy_helper.from_array(np.float32([5]), "w")
    indices = onnx.numpy_helper.from_array(np.int64([1]))
    inner.graph.sparse_initializer.add(values=values, indices=indices, dims=[3])
    assert run(m.build(m.inline(inner, {"x": [1, 1, 1]}))).tolist() == [1, 6, 1]
    inner.graph.input.append(onnx.helper.make_tensor_value_info("w", 1, [3]))
    assert run(m.build(m.inline(inner, {"x": [1, 1, 1]}))).tolist() == [1, 6, 1]
    given = {"x": [1, 1, 1], "w": [1, 2, 3]}
    assert run(m.build(m.inline(inner, given))).tolist() == [2, 3, 4]


def test_one_value_may_be_two_inputs_of_which_a_subgraph_hides_one(run):
    body = "(int64 i, bool go, float a) => (bool on, float z) { on = Identity(go)  z = Add(a, b) }"
    loop = f'y = Loop(n, "", a) <body = g {body}>'
    inner = parsed(
        17, f"g (float a, float b) => (float y) <int64 n = {{2}}> {{ {loop} }}"
    )
    m = Model()
    x = m.input("x", "float32", [])
    assert run(m.build(m.inline(inner, {"a": x, "b": x})), np.float32(1)) == 3


def test_an_inlined_model_brings_its_weights_and_own_ops(tmp_path):
    first = Model()
    x, w = first.input("x", "float32", ["B", 64]), np.ones((64, 64), "float32")
    own = first.declare(first.node("Own", x @ w, domain="lab"), "int8", ["B", 5])
    first.save(tmp_path / "a.onnx", {"y": own})
    m = Model()
    inputs = {"x": m.input("x", "float32", ["N", 64])}
    with pytest.raises(ValueError, match="was not read; load the model with onnx.load"):
        m.inline(onnx.load(tmp_path / "a.onnx", load_external_data=False), inputs)
    outputs = m.inline(onnx.load(tmp_path / "a.onnx"), inputs)
    assert (outputs["y"].dtype, outputs["y"].shape) == ("int8", (None, 5))
    m.save(tmp_path / "b.onnx", outputs)
    assert (tmp_path / "b.onnx.data").read_bytes() == w.tobytes()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, r"'x' is missing; the model's inputs: \['x', 'w'\]"),
        ({"x": X, "z": X}, "it has no input 'z'"),
        ({"x": X.T}, r"'x' must have the shape \('B', 3\), not \(3, 2\)"),
        ({"x": X > 0}, "'x' must be float32, not bool"),
        ({"x": Model().input("x", "float32", [2, 3])}, "belongs to another model"),
        ([X], "must be a dict"),
    ],
)
def test_wrong_inputs_are_refused(inputs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Model().inline(parsed(17, AFFINE), inputs)


def test_a_tape_replays_them_and_a_model_can_be_pickled(run):
    with Model() as m:
        x = m.input("x", "float32", X.shape)
        with Tape() as tape:
            outputs = m.inline(parsed(17, AFFINE), {"x": -x})
            y = m.node("Abs", outputs["y"])
        assert outputs["x"].shape == X.shape and "<onnx Value 'x'" in str(tape)
        again = tape.replay(
            y, [(x, x * m.initializer("w", np.full((99, 3), -1.0), "float32")[0])]
        )
    m, again = pickle.loads(pickle.dumps((m, again)))
    assert run(m.build({"y": again}), X).tolist() == abs(1 + 2 * X).tolist()
