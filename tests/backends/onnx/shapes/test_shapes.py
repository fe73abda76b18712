"""What `shape` knows, and what it costs."""

import copy
import inspect
import re

import numpy as np
import pytest

from gen_ops.runtime import spec_of

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.schema import dtypes
from gen_ops.backends.onnx.shapes import inference

pytestmark = pytest.mark.filterwarnings("error")

X = np.arange(2 * 3 * 8, dtype="float32").reshape(2, 3, 8)
MYSTERY = """
ops:
  - name: Mystery
    domain: com.example
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: any}]
"""


def here(offset):
    """The caller's file and line, as a pattern."""
    return re.escape(f"{__file__}:{inspect.currentframe().f_back.f_lineno + offset}")


def output_shape(proto):
    sizes = dtypes.shape_of_type(proto.graph.output[0].type)
    return tuple(None if str(size).startswith("unk__") else size for size in sizes)


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (lambda o, x, s: x @ np.ones((8, 5), "float32"), ("B", "S", 5)),
        (lambda o, x, s: x[:, 1:, None, ::-2], ("B", None, 1, 4)),
        (lambda o, x, s: x == x[0], ("B", "S", 8)),
        (lambda o, x, s: o.reshape(x, s), ("B", "S", 8)),
        (
            lambda o, x, s: o.reshape(x, o.concat([s[:2], [2, 4]], axis=0)),
            ("B", "S", 2, 4),
        ),
        (lambda o, x, s: o.reshape(x, [s[0], s[1], -1, 4]), ("B", "S", 2, 4)),
        (lambda o, x, s: o.reshape(x, [s[0], -1, 8]), ("B", "S", 8)),
        (lambda o, x, s: o.reshape(x, (s[0], -1, 4)), ("B", None, 4)),
        (lambda o, x, s: o.reshape(x, [s[:-1], 2, s[-1] // 2]), ("B", "S", 2, 4)),
        (
            lambda o, x, s: o.reshape(x, [0, o.shape(x, start=1, end=2), -1]),
            ("B", "S", 8),
        ),
        (lambda o, x, s: o.reshape(x, [s[0] * s[1], 8]), (None, 8)),
        (lambda o, x, s: o.reshape(x, [s]), ("B", "S", 8)),
        (lambda o, x, s: o.reshape(x, [s[1:], s[:1]]), ("S", 8, "B")),
        (lambda o, x, s: o.reshape(x, (s[:2], np.int32([2, 4]))), ("B", "S", 2, 4)),
        (lambda o, x, s: o.reshape(x, [s[:0], s]), ("B", "S", 8)),
        (lambda o, x, s: o.expand(x, [s[:2], s]), ("B", "S", "B", "S", 8)),
        (lambda o, x, s: o.reshape(x, s[::-1]), (8, "S", "B")),
        (
            lambda o, x, s: o.reshape(x, o.constant(value_ints=[0, 0, 2, 4])),
            ("B", "S", 2, 4),
        ),
        (lambda o, x, s: o.reshape(x, -1), (None,)),
        (lambda o, x, s: o.expand(x[0, 0], [s[1], 1]), ("S", 8)),
        (lambda o, x, s: o.constant_of_shape([s[1], s[1]]), ("S", "S")),
        (lambda o, x, s: o.range(0, s[1], 1), ("S",)),
        (lambda o, x, s: o.reduce_sum(x, -1, keepdims=False), ("B", "S")),
        (lambda o, x, s: o.unsqueeze(x, 0), (1, "B", "S", 8)),
        (lambda o, x, s: o.top_k(x, 3, largest=np.True_).values, ("B", "S", 3)),
        (lambda o, x, s: o.top_k(x, s[2] - 1).indices, ("B", "S", 7)),
        (lambda o, x, s: o.slice(x, 1, 3, -1), ("B", "S", 2)),
        (lambda o, x, s: o.split(x, [3, 5], axis=2)[1], ("B", "S", 5)),
        (lambda o, x, s: o.split(x, [s[2] - 1, 1], axis=2)[0], ("B", "S", 7)),
        (lambda o, x, s: o.pad(x, [1, 0], None, -1), (None, None, 9)),
        (lambda o, x, s: copy.copy(-x), ("B", "S", 8)),
        (lambda o, x, s: o.dropout(x).mask, ("B", "S", 8)),
        (
            lambda o, x, s: o.if_(True, lambda: x, lambda: x[..., :2])[0],
            ("B", "S", None),
        ),
        (lambda o, x, s: o.if_(True, lambda: [[s[2], 1]], lambda: s[:2])[0], (2,)),
        (
            lambda o, x, s: o.loop(2, True, [x], lambda i, go, y: (go, -y))[0],
            (None,) * 3,
        ),
        (lambda o, x, s: o.sequence_at(o.sequence_construct([x]), 0), ("B", "S", 8)),
        (lambda o, x, s: o.simplified_layer_normalization(x, X[0, 0]).y, ("B", "S", 8)),
    ],
)
def test_a_shape_is_known_and_true_and_reaches_the_model(ops, run, function, shape):
    with Model() as m:
        x = m.input("x", "float32", ["B", "S", 8])
        y = function(ops, x, ops.shape(x))
    proto = m.build({"y": y})
    assert y.shape == output_shape(proto) == shape
    for size, real in zip(shape, run(proto, X).shape, strict=True):
        assert {"B": 2, "S": 3}.get(size, size) in (real, None)
    assert m.build({"y": y}) == proto


def test_sizes_pass_through_contrib_ops(contrib):
    with Model() as m:
        x = m.input("x", "float32", ["B", "S", 8])
        heard = contrib.multi_head_attention(x, x, x, num_heads=2).output
        assert (contrib.gelu(heard) @ X[0].T).shape == ("B", "S", 3)


def test_unknown_sizes_are_not_taken_for_each_other(ops):
    with Model() as m:
        x = m.input("x", "float32", ["N"])
        a, b = ops.non_zero(x), ops.non_zero(-x)
        assert a.shape == (a + b).shape == (1, None)
        assert ops.sequence_construct([x]).shape is None
        assert (m.input("free", "float32") + 1).shape is None


def test_a_declared_shape_reaches_what_was_computed_before(build):
    with Model() as m:
        y = build(MYSTERY, backend="onnx").mystery([1.0])
        with pytest.raises(TypeError, match="needs the dtype.*declare"):
            y + 1
        z = m.declare(y, "float32")[None]
    assert z.shape is None
    m.declare(y, "float32", ["N"])
    assert z.shape == (1, "N")


def test_each_kind_of_node_is_asked_about_once(ops, monkeypatch):
    asked, ask = [], inference.outputs_of
    monkeypatch.setattr(inference, "outputs_of", lambda *a: asked.append(a) or ask(*a))
    with Model() as m:
        y = m.input("x", "float32", [2, 3])
        for scale in range(2000):
            before, y = y.shape, ops.transpose(y * scale)
            assert y.shape == before[::-1]
    assert len(asked) == 4


def test_flags_stay_ints_and_an_axes_attr_may_be_one_int(opset, model_of, run):
    mean = opset(13, "ReduceMean").ai_onnx.reduce_mean
    proto = model_of(lambda x: mean(x, axes=-1, keepdims=False), X)
    stored = {a.name: (a.type, a.i, a.ints) for a in proto.graph.node[0].attribute}
    kinds = onnx.AttributeProto
    assert stored == {"axes": (kinds.INTS, 0, [-1]), "keepdims": (kinds.INT, 0, [])}
    assert run(proto, X).tolist() == X.mean(-1).tolist()
    assert type(spec_of(mean).attr["keepdims"].default) is int
    with pytest.raises(TypeError, match="axes must be"):
        model_of(lambda x: mean(x, axes=True), X)


def test_reading_a_shape_reports_the_mistake_behind_it(ops):
    with Model() as m:
        x = m.input("x", "float32", ["N", 3])
        wrong = x @ np.ones((4, 5), "float32")
        later, unrelated = ops.relu(wrong), ops.relu(x)
    call = r"MatMul\(float32 \['N', 3\], float32 \[4, 5\]\)"
    with pytest.raises(ValueError, match=f"^{here(-3)}: .*{call}"):
        _ = later.shape
    assert unrelated.shape == ("N", 3)
    m.build({"y": unrelated})
