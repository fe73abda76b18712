import sys

import numpy as np
import pytest
from helpers import import_generated

from gen_ops.runtime import Graph, Tape

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def ops(onnx_ops):
    return onnx_ops.ai_onnx


def evaluate(proto, **feeds):
    onnx.checker.check_model(proto, full_check=True)
    results = onnxruntime.InferenceSession(proto.SerializeToString()).run(None, feeds)
    return [np.asarray(result).tolist() for result in results]


def shape_of(info):
    return [d.dim_param or d.dim_value for d in info.type.tensor_type.shape.dim]


def opsets(proto):
    return {opset.domain: opset.version for opset in proto.opset_import}


def test_outputs_are_typed_and_symbolic_sizes_survive(ops):
    with Model() as m:
        y = ops.relu(m.input("x", "float32", ["N", 3]))
    proto = m.build({"y": y})
    assert shape_of(proto.graph.output[0]) == ["N", 3]
    assert (opsets(proto), proto.ir_version) == ({"": 14}, 7)
    assert evaluate(proto, x=np.float32([[-1, 0, 1]])) == [[[0, 0, 1]]]


def test_values_become_constants_of_the_right_dtype(ops):
    with Model() as m:
        x = m.input("x", np.float64, [2])
        weight = m.initializer("weight", [1, 2], "float64")
        y = ops.unsqueeze(ops.mul(ops.add(ops.add(x, 1), np.int8([1, 2])), weight), [0])
    proto = m.build({"y": y})
    assert "weight" in [tensor.name for tensor in proto.graph.initializer]
    assert evaluate(proto, x=np.float64([0, 0])) == [[[2, 6]]]


def test_tensor_string_and_dtype_attrs(ops):
    proto = onnx.numpy_helper.from_array(np.int64([7]))
    with Model() as m:
        outputs = {
            "array": ops.constant(value=np.int64([7])),
            "proto": ops.constant(value=proto),
            "text": ops.pad([1.0], [1, 0], mode="edge"),
            "bytes": ops.pad([1.0], [1, 0], mode=b"edge"),
            "named": ops.cast([1.5], "int32"),
            "numbered": ops.cast([1.5], onnx.TensorProto.INT32),
        }
    assert outputs["array"].dtype == "int64"
    assert evaluate(m.build(outputs)) == [[7], [7], [1, 1], [1, 1], [1], [1]]


def test_optional_inputs_leave_gaps(ops):
    with Model() as m:
        y = ops.clip([0.0, 9.0], None, 5.0)
    proto = m.build({"y": y})
    assert proto.graph.node[0].input[1] == ""
    assert evaluate(proto) == [[0, 5]]


def test_unused_optional_outputs_are_not_emitted(ops):
    with Model() as m:
        x = m.input("x", "float32", [1, 1])
        y = ops.batch_normalization(x, [2.0], [1.0], [0.0], [1.0], epsilon=0).y
        mask = ops.dropout(x).mask
    proto = m.build({"y": y, "mask": mask})
    assert [len(node.output) for node in proto.graph.node] == [1, 2]
    assert evaluate(proto, x=np.float32([[3]])) == [[[7]], [[True]]]


def test_split_finds_its_length(ops):
    with Model() as m:
        x = m.input("x", "float32", [4])
        sizes = m.input("sizes", "int64", [2])
        assert len(ops.split(x, sizes)) == 2
        assert len(ops.split(x, num_outputs=4)) == 4
        assert len(ops.split(x, ops.abs(sizes), output_count=2)) == 2
        with pytest.raises(TypeError, match="pass output_count"):
            ops.split(x, ops.abs(sizes))
        with pytest.raises(ValueError, match="output_count must be 2"):
            ops.split(x, [1, 3], output_count=3)
        a, b = ops.split(x, [1, 3])
        c, _ = ops.split(x, output_count=2)
    feeds = {"x": np.float32([1, 2, 3, 4]), "sizes": np.int64([2, 2])}
    proto = m.build({"a": a, "b": b, "c": c})
    assert evaluate(proto, **feeds) == [[1], [2, 3, 4], [1, 2]]


def test_subgraphs_close_over_outer_values(ops):
    with Model() as m:
        x, flag = m.input("x", "float32", [2]), m.input("flag", "bool", [])
        (chosen,) = ops.if_(flag, then_branch=lambda: x, else_branch=lambda: ops.neg(x))
        last, steps = ops.loop(
            3, True, [x], body=lambda i, go, total: (go, ops.add(total, x), i)
        )
        total, sums = ops.scan(
            [0.0, x], body=lambda a, b: [ops.add(a, b)] * 2, num_scan_inputs=1
        )
    names = {
        "chosen": chosen,
        "last": last,
        "steps": steps,
        "total": total,
        "sums": sums,
    }
    assert chosen.dtype == "float32" and steps.dtype == "int64"
    results = evaluate(m.build(names), x=np.float32([1, 2]), flag=np.array(False))
    assert results == [[-1, -2], [4, 8], [0, 1, 2], 3, [1, 3]]


def test_nested_subgraphs(ops):
    with Model() as m:
        x = m.input("x", "float32", [])

        def body(i, go, total):
            return go, *ops.if_(
                ops.less(i, 1),
                then_branch=lambda: ops.add(total, x),
                else_branch=lambda: ops.mul(total, x),
            )

        (y,) = ops.loop(3, True, [x], body=body)
    assert evaluate(m.build({"y": y}), x=np.array(2, np.float32)) == [16]


def test_sequences_and_optionals(opset):
    ops = opset(21).ai_onnx  # onnxruntime lags behind the newest versions of these ops
    with Model() as m:
        x = m.input("x", "float32", [1])
        pair = ops.sequence_construct([x, ops.neg(x)])
        (doubled,) = ops.sequence_map(pair, [], body=lambda item: ops.add(item, item))
        maybe = m.input("maybe", "optional(float32)", [1])
        outputs = {
            "last": m.declare(ops.sequence_at(doubled, -1), "float32", [1]),
            "has": ops.optional_has_element(maybe),
        }
    assert pair.dtype == "seq(float32)"
    assert evaluate(m.build(outputs), x=np.float32([1]), maybe=None) == [[-2], False]


def test_several_domains(onnx_ops, ops):
    with Model() as m:
        scaled = onnx_ops.ai_onnx_ml.binarizer(m.input("x", "float32", ["N"]))
        y = ops.round(onnx_ops.com_microsoft.gelu(scaled))
    proto = m.build({"y": y})
    assert set(opsets(proto)) == {"", "ai.onnx.ml", "com.microsoft"}
    assert shape_of(proto.graph.output[0]) == ["N"]
    assert evaluate(proto, x=np.float32([-1, 5])) == [[0, 1]]


def test_an_input_may_be_an_output_and_one_value_two(ops):
    with Model() as m:
        x = m.input("Neg_0", "float32", [])
        y = ops.abs(ops.neg(x))
    proto = m.build({"a": y, "b": y, "same": x, "Neg_0_1": y})
    assert evaluate(proto, Neg_0=np.array(-1, np.float32)) == [1, 1, -1, 1]


UNTYPED = """
ops:
  - name: Mystery
    domain: com.example
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: any}]
"""


def test_a_type_that_cannot_be_inferred_can_be_stated(build):
    with Model() as m:
        y = build(UNTYPED, backend="onnx").mystery([1.0])
    with pytest.raises(ValueError, match="dtype of 'y' cannot be inferred.*declare"):
        m.build({"y": y})
    with pytest.warns(UserWarning, match="rank of 'y' is unknown"):
        m.build({"y": m.declare(y, "int8")})
    proto = m.build({"y": m.declare(y, "int8", ["N"])})
    onnx.checker.check_model(proto)
    assert shape_of(proto.graph.output[0]) == ["N"]


def test_mistakes_are_named(ops):
    with pytest.raises(RuntimeError, match="inside `with Model"):
        ops.relu([1.0])
    with Model() as other:
        foreign = other.input("x", "float32", [2])
    with Model() as m:
        with pytest.raises(TypeError, match=r"sqrt\(\): the dtype of x must be one of"):
            ops.sqrt(m.input("i", "int32", []))
        with pytest.raises(ValueError, match="belongs to another model"):
            ops.relu(foreign)
        with pytest.raises(ValueError, match="a name of its own"):
            m.input("i", "int32", [])
        y = ops.add([1.0, 2.0], [1.0, 2.0, 3.0])
    with pytest.raises(ValueError, match="not valid.*Add"):
        m.build({"y": y})


def test_ops_of_clashing_opsets_are_refused(imported, ops, tmp_path):
    folder = imported("onnx", "--opset=13", "--only=ReduceMean")
    old = import_generated(folder, tmp_path, backend="onnx").ai_onnx
    with Model() as m:
        y = ops.reduce_max(old.reduce_mean([1.0], axes=[0]))
    with pytest.raises(ValueError, match="import both from one opset"):
        m.build({"y": y})


def test_a_long_chain_needs_no_recursion(ops):
    length = 10 * sys.getrecursionlimit()
    with Model() as m:
        y = m.input("x", "float32", [1])
        for _ in range(length):
            y = ops.neg(y)
    assert len(m.build({"y": y}).graph.node) == length


def test_tape_and_graph_work_over_a_model(ops):
    with Graph() as graph:
        recorded = ops.add(graph.input("x", "float32"), 1)
    with Model() as m, Tape() as tape:
        x = m.input("x", "float32", [])
        y = ops.neg(graph.run(recorded, {"x": x}))
    assert tape.counts() == {"Add": 1, "Neg": 1}
    with Model() as second:
        again = tape.replay(y, [(x, second.input("x", "float32", []))])
    feeds = {"x": np.array(2, np.float32)}
    assert evaluate(m.build({"y": y}), **feeds) == [-3]
    assert evaluate(second.build({"y": again}), **feeds) == [-3]


def test_outputs_that_kernels_need_are_kept(onnx_ops):
    contrib, past = onnx_ops.com_microsoft, np.zeros([1, 1, 1, 8], "float32")
    with Model() as m:
        x = m.input("x", "float32", [1, 1, 8])
        cache = {"past_key": past, "past_value": past + 10}
        heard = contrib.multi_head_attention(x, x, x, **cache, num_heads=1).output
        table, gain = np.eye(2, dtype="float32"), [1.0, 1.0]
        embedded = contrib.embed_layer_normalization(
            [[0]], None, table, table, None, gain, gain
        )
        m.declare(embedded.output, "float32", [1, 1, 2])
    results = evaluate(m.build({"a": heard, "b": embedded.output}), x=past[0])
    np.testing.assert_allclose(results[0], [[[5] * 8]])
    np.testing.assert_allclose(results[1], [[[2, 0]]], atol=1e-4)


def test_then_comes_before_else(ops):
    with Model() as m:
        (y,) = ops.if_(True, lambda: 1, lambda: 2)
    assert evaluate(m.build({"y": y})) == [1]


def test_slips_in_control_flow_and_contrib_shapes_are_named(onnx_ops, ops):
    with Model() as m:
        x = m.input("x", "float32", [2, 3])
        with pytest.raises(TypeError, match="use an If op"):
            bool(x)
        with pytest.raises(ValueError, match="must return whether to go on"):
            ops.loop(3, True, [x], body=lambda i, go, y: y)
        with pytest.raises(
            TypeError, match=r"one field of that result \(.output, .mask"
        ):
            ops.relu(ops.dropout(x))
        y = onnx_ops.com_microsoft.fused_mat_mul(x, x)
    with pytest.raises(ValueError, match="not valid.*Incompatible dimensions"):
        m.build({"y": y})


@pytest.mark.parametrize("kind", [int, float, complex])
def test_pythons_number_types_are_refused_since_onnx_gives_them_no_width(ops, kind):
    with Model() as m:
        x = m.input("x", "int64", [1])
        for use in (
            lambda: ops.cast(x, kind),
            lambda: m.node("Cast", x, to=kind),
            lambda: m.input("other", kind),
            lambda: m.initializer("weight", [2**40], kind),
            lambda: m.declare(x, kind),
        ):
            with pytest.raises((TypeError, ValueError), match="a dtype"):
                use()


def test_a_model_is_built_without_loading_the_packages_library(imported, tmp_path):
    (tmp_path / "kernels.so").write_text("only a session would load this")
    options = {"backend": "onnx", "libraries": [str(tmp_path / "kernels.so")]}
    ops = import_generated(imported("onnx", "--only=Neg"), tmp_path, **options).ai_onnx
    with Model() as m:
        y = ops.neg(m.input("x", "float32", []))
    assert evaluate(m.build({"y": y}), x=np.array(2, "float32")) == [-2]
