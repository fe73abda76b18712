"""What `shape` knows, lists that mix values and ints, and where errors are said to be."""

import copy
import importlib
import inspect
import itertools
import re

import numpy as np
import pytest
from helpers import folder_of, import_generated, write

from gen_ops.runtime import OpSpec, spec_of, wrappers

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.schema import choices, dtypes, registry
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


def here(offset=0):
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


MISTAKES = [
    lambda o, c, m, x: o.add(x, [1, 2], name="sum (of, 'two')"),
    lambda o, c, m, x: x == [1, 2],
    lambda o, c, m, x: c.fused_mat_mul(x, x),
    lambda o, c, m, x: c.gelu(x) + np.ones(2),
    lambda o, c, m, x: m.declare(o.relu(x), "float32", [7]),
    lambda o, c, m, x: m.node("ReduceMax", o.relu(x), axes=[0]),
    lambda o, c, m, x: m.node("Gelu", x, x, domain="com.microsoft"),
]
MISTAKES_OF_THE_MAIN_GRAPH = [
    lambda o, c, m, x: o.reshape(x, [5, -1]),
    lambda o, c, m, x: o.reshape(x, [m.input("n", "int64", []), -1, -1]),
    lambda o, c, m, x: o.reshape(x, [o.shape(x)[2], 6]) @ x,
    lambda o, c, m, x: m.node("Own", x, domain="com.example"),
    lambda o, c, m, x: m.node("Swish", o.identity(x)),
]


@pytest.mark.parametrize(
    ("mistake", "is_nested"),
    [
        *itertools.product(MISTAKES, [False, True]),
        *((m, False) for m in MISTAKES_OF_THE_MAIN_GRAPH),
    ],
)
def test_build_names_the_users_line(ops, contrib, mistake, is_nested, tmp_path):
    with Model() as m:
        x = m.input("x", "float32", [2, 3, 8])

        def function():
            with m.scope("layer 1"):
                return mistake(ops, contrib, m, x)

        y = ops.if_(True, function, function)[0] if is_nested else function()
    place = re.escape(f"{__file__}:{mistake.__code__.co_firstlineno}")
    for finish in (m.build, lambda outputs: m.save(tmp_path / "m.onnx", outputs)):
        with pytest.raises(ValueError, match=rf"{place}\b"):
            finish({"y": y})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("standalone", [False, True])
def test_build_names_a_line_of_the_users_own_file_in_the_package(
    imported, tmp_path, standalone
):
    folder = imported("onnx", "--opset=21", "--only=Add")
    package = import_generated(folder, tmp_path, backend="onnx", standalone=standalone)
    code = "from . import ai_onnx\ndef wrong(): return ai_onnx.add([1, 2], [1, 2, 3])"
    file = write(folder_of(package) / "layers.py", code)
    importlib.invalidate_caches()
    root = f"{package.__name__}.gen_ops" if standalone else "gen_ops"
    with importlib.import_module(f"{root}.backends.onnx").Model() as m:
        y = importlib.import_module(f"{package.__name__}.layers").wrong()
    with pytest.raises(ValueError, match=f"^{re.escape(str(file))}:2: "):
        m.build({"y": y})


def test_a_misspelt_choice_is_refused_at_the_call(ops, ml, contrib, opset):
    with Model() as m:
        x = m.input("x", "float32", [1, 1, 3])
        listed = "'constant', 'reflect', 'edge', 'wrap', not 'reflct'; did you mean 'reflect'"
        with pytest.raises(ValueError, match=listed):
            ops.pad(x, [0] * 6, mode="reflct")
        for call in (
            lambda: ops.conv(x, x, auto_pad=b"same_upper"),
            lambda: contrib.fused_conv(x, x, auto_pad="SAME"),
            lambda: ml.normalizer(x, norm="l2"),
            lambda: ops.rnn(x, x, x, activations=["tahn"]),
            lambda: ops.grid_sample(x, x, mode="bilinear"),
            lambda: opset(13, "Pad").ai_onnx.pad(x, [0] * 6, mode="wrap"),
            lambda: m.node("Resize", x, None, [1, 1, 2], mode="bilinear"),
        ):
            with pytest.raises(ValueError, match="must be one of"):
                call()
        ops.conv(x, x, auto_pad=b"SAME_UPPER")
        ops.einsum([x], equation="abc->a")


def test_each_listed_choice_is_in_the_ops_own_text():
    for domain, rows in choices.TABLE.items():
        for names, attr, _ in rows:
            for name in names.split():
                history = [
                    s for s in registry.history_of(name, domain) if attr in s.attributes
                ]
                assert history, (name, attr)
                for schema in history:
                    spec = OpSpec(name, domain=domain, version=schema.since_version)
                    text = f"{schema.doc} {schema.attributes[attr].description}"
                    listed = choices.choices_of(spec, attr)
                    is_described = not domain or attr != "auto_pad"
                    missing = [c for c in listed if not re.search(rf"\b{c}\b", text)]
                    assert listed and not (missing and is_described), (spec, missing)


def test_no_default_is_refused_and_no_mode_is_forgotten(onnx_ops):
    for spec in map(spec_of, wrappers(onnx_ops).values()):
        for attr in spec.attrs:
            if attr.kind == "string" and attr.has_default:
                choices.check(spec, attr.name, attr.default)
            if attr.type == "string" and attr.name in ("mode", "auto_pad", "reduction"):
                assert choices.choices_of(spec, attr.name), spec
