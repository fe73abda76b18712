"""`Model.node` and `Model.scope`."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")

X = np.float32([[1, -2, 3], [4, 5, -6]])


def opsets(proto):
    return {entry.domain: entry.version for entry in proto.opset_import}


@pytest.mark.parametrize(
    ("function", "wanted", "version"),
    [
        (lambda m, x: m.node("Add", x, 1), X + 1, 13),
        (lambda m, x: m.node("Clip", x, None, 2), X.clip(None, 2), 13),
        (lambda m, x: m.node("Max", x, 0, -x), abs(X), 13),
        (lambda m, x: m.node("Cast", x, to="int8"), X.astype("int8"), 13),
        (lambda m, x: m.node("Cast", x, to=3, name=None), X.astype("int8"), 13),
        (lambda m, x: m.node("LeakyRelu", x, alpha=2), np.where(X < 0, 2 * X, X), 13),
        (lambda m, x: m.node("ReduceMax", x, axes=1, keepdims=False), X.max(1), 13),
        (lambda m, x: m.node("ReduceMax", x, 1, keepdims=False), X.max(1), 18),
        (lambda m, x: m.node("Split", x, [1, 1], outputs=2)[1] * 2, X[1:] * 2, 13),
        (lambda m, x: m.node("TopK", x, 1, outputs=2)[1][:, 0], X.argmax(1), 13),
        (lambda m, x: m.node("Trilu", x, domain="ai.onnx"), np.triu(X), 14),
        (
            lambda m, x: m.node("Pad", x, [0, 0, 0, 1], mode="wrap"),
            X[:, [0, 1, 2, 0]],
            19,
        ),
        (
            lambda m, x: m.node(
                "If", True, then_branch=lambda: -x, else_branch=lambda: x
            ),
            -X,
            13,
        ),
        (
            lambda m, x: m.node("Loop", 2, True, x, body=lambda i, go, y: (go, y + x)),
            3 * X,
            13,
        ),
        (
            lambda m, x: -m.node(
                "FusedMatMul", x, x, domain="com.microsoft", transB=True
            ),
            -X @ X.T,
            13,
        ),
    ],
)
def test_a_node_needs_no_wrapper(run, function, wanted, version):
    m = Model()
    y = function(m, m.input("x", "float32", X.shape))
    proto = m.build({"y": y})
    assert (opsets(proto)[""], y.dtype) == (version, wanted.dtype.name)
    np.testing.assert_array_equal(run(proto, X), wanted, strict=True)


def test_a_node_takes_the_models_opset(ops, ml):
    with Model() as m:
        x = m.node("Binarizer", m.input("x", "float32", [2]), domain="ai.onnx.ml")
        y = m.node("Softmax", ops.relu(x))
    assert opsets(m.build({"y": y})) == {"": 21, "ai.onnx.ml": 1}


def test_a_dtype_attr_may_raise_the_opset():
    m = Model()
    y = m.node("Cast", [1.0], None, to="int4")
    assert (y.dtype, opsets(m.build({"y": y}))) == ("int4", {"": 21})


def test_a_node_of_an_unknown_op():
    m = Model()
    attrs = {
        "flag": True,
        "rate": np.float32(0.5),
        "sizes": (1, 2),
        "table": X,
        "op": "a",
    }
    attrs |= {"name_": "b", "domain_": ["c"], "unset": None}
    x = m.input("x", "float32", [2])
    y, _ = m.node("Own", x, None, 1, domain="lab", outputs=2, name="own", **attrs)
    proto = m.build({"y": m.declare(y, "float32", [2])})
    (node,) = proto.graph.node
    got = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    assert onnx.numpy_helper.to_array(got.pop("table")).tolist() == X.tolist()
    assert got == {
        "flag": 1,
        "rate": 0.5,
        "sizes": [1, 2],
        "op": b"a",
        "name": b"b",
        "domain": [b"c"],
    }
    assert (node.name, node.input[1], len(node.output)) == ("own", "", 2)
    assert opsets(proto) == {"lab": 1}


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m, x: m.node("Reluu", x), "did you mean 'Relu'"),
        (lambda m, x: m.node("Relu", x, x), "has 2 inputs.*Its inputs: X;"),
        (lambda m, x: m.node("Softmax", x, axes=0), r"attrs: axis\?"),
        (lambda m, x: m.node("Softmax", x, axis=True), "axis must be an int"),
        (lambda m, x: m.node("Not", x), "must be 'bool'"),
        (lambda m, x: m.node("Relu", x, outputs=0), "a count from 1"),
        (lambda m, x: m.node("Own", x, domain="lab", sizes=[]), "cannot store sizes"),
        (lambda m, x: Model().node("Relu", x), "belongs to another model"),
    ],
)
def test_a_wrong_node_is_refused_at_the_call(function, message):
    m = Model()
    with pytest.raises((TypeError, ValueError), match=message):
        function(m, m.input("x", "float32", [2]))


def test_a_scope_prefixes_nodes_and_initializers(ops, run):
    with Model() as m:
        with m.scope("model"):
            y = m.input("x", "float32", [2, 3])
            for _ in range(2):
                with m.scope("layer"):
                    y = ops.relu(y * m.initializer("w", 2.0), name="out")
                    is_zero = y == 0
        y = ops.where(is_zero, m.initializer("w", 7.0), y)
        with pytest.raises(ValueError, match="a name of its own"):
            m.initializer("model/layer/w", 1.0)
        with pytest.raises(ValueError, match="needs a name"):
            m.scope("")
    proto = m.build({"y": y})
    first, second = "model/layer/", "model/layer_1/"
    nodes = [
        f"{first}Mul",
        f"{first}out",
        f"{second}Mul",
        f"{second}out",
        f"{second}Equal",
    ]
    assert [node.name for node in proto.graph.node] == [*nodes, "Where"]
    names = {tensor.name for tensor in proto.graph.initializer}
    assert names == {f"{first}w", f"{second}w", f"{second}constant", "w"}
    assert run(proto, X).tolist() == [[4, 7, 12], [16, 20, 7]]


def test_a_scope_ends_with_an_error():
    m = Model()
    with pytest.raises(KeyError), m.scope("layer"):
        raise KeyError
    assert m.initializer("w", 1).name == "w"
