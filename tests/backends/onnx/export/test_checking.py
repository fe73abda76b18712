"""A valid call builds a model that loads, and an invalid one does not build."""

import numpy as np
import pytest

from gen_ops.runtime import spec_of, wrappers

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.schema import protos, registry

STUMP = {
    "n_targets": 1,
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_featureids": [0, 0, 0],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_values": [0.5, 0, 0],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
    "target_treeids": [0, 0],
    "target_nodeids": [1, 2],
    "target_ids": [0, 0],
    "target_weights": [10, 20],
}
MYSTERY = """
ops:
  - name: Mystery
    domain: com.example
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: float32}, {name: z, type: any}]
"""


def test_a_contrib_attr_at_its_default_is_left_out(contrib):
    with Model() as m:
        x, lengths = m.input("x", "float32", [1, 1, 16]), m.input("n", "int32", [1])
        y = contrib.group_query_attention(
            x, x, x, None, None, lengths, 1, num_heads=1, kv_num_heads=1
        ).output
    (node,) = m.build({"y": y}).graph.node
    assert {attr.name for attr in node.attribute} == {"num_heads", "kv_num_heads"}


def test_every_contrib_default_is_recognised(opset):
    specs = filter(registry.is_contrib, map(spec_of, wrappers(opset(21)).values()))
    for spec in specs:
        for attr in spec.attrs:
            if attr.has_default:
                stored = protos.attribute(attr, attr.default)
                assert stored == registry.defaults_of(spec)[attr.name], spec


def test_an_op_that_onnxruntime_adds_to_the_default_domain(ops, model_of, run):
    x = np.float32([[3, 3]])
    proto = model_of(lambda x: ops.simplified_layer_normalization(x, [1, 1]).y, x)
    assert [entry.domain for entry in proto.opset_import] == [""]
    assert np.allclose(run(proto, x), 1)


@pytest.mark.filterwarnings("ignore:the rank of")
def test_optional_outputs_come_in_a_number_that_the_schema_allows(opset):
    norm = opset(13, "BatchNormalization").ai_onnx.batch_normalization
    with Model() as m:
        y, mean, *_ = norm(m.input("x", "float32", [1, 1]), [1.0], [0.0], [0.0], [1.0])
    assert len(m.build({"y": y, "mean": mean}).graph.node[0].output) == 5
    assert len(m.build({"y": y}).graph.node[0].output) == 1


def test_a_split_has_parts(ops):
    with Model(), pytest.raises(ValueError, match="must be at least 1, not 0"):
        ops.split([1.0], output_count=0)


def test_an_op_that_onnx_infers_from_its_function_body(ops, compute):
    got = compute(ops.mean_variance_normalization, np.float32([[[[0]]], [[[2]]]]))
    assert np.allclose(got.ravel(), [-1, 1])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_ml_op_gets_the_last_opset_that_has_it(ml, compute, model_of):
    def forest(x):
        return ml.tree_ensemble_regressor(ml.binarizer(x), **STUMP)

    def with_its_successor(x):
        names = "nodes_featureids nodes_truenodeids nodes_falsenodeids nodes_trueleafs"
        names += " nodes_falseleafs nodes_modes nodes_splits tree_roots"
        names += " leaf_targetids leaf_weights"
        return ml.tree_ensemble(forest(x), **{name: [0] for name in names.split()})

    x = np.float32([[-1], [0.2]])
    assert compute(forest, x).tolist() == [[10], [20]]
    with pytest.raises(ValueError, match=r"dropped .* but tree_ensemble\(\) needs"):
        model_of(with_its_successor, x)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_chosen_opset_is_not_lowered_for_a_dropped_op(ops, model_of):
    with pytest.raises(ValueError, match=r"scatter\(\): ONNX dropped .* opset 11"):
        model_of(lambda: ops.scatter([1.0], [0], [2.0]))


def test_mistakes_in_and_after_a_contrib_op_are_found(ops, contrib, model_of):
    for function in (
        lambda x: ops.size(contrib.fused_mat_mul(x, x)),
        lambda x: ops.size(ops.add(contrib.gelu(x), [1, 2, 3])),
    ):
        with pytest.raises(ValueError, match="not valid.*Incompatible dimensions"):
            model_of(function, np.float32([[1, 2]]))


@pytest.mark.parametrize("is_nested", [False, True])
def test_mistakes_after_a_custom_op_are_found(ops, build, is_nested):
    mystery = build(MYSTERY, backend="onnx").mystery

    def model(addend):
        def function():
            y, z = mystery([1.0])
            total = ops.add(m.declare(y, "float32", [2]), addend)
            return ops.size(total), ops.size(z)

        with Model() as m:
            results = ops.if_(True, function, function) if is_nested else function()
        return m.build({k: m.declare(v, "int64", []) for k, v in zip("ab", results)})

    model([1, 2])
    with pytest.raises(ValueError, match="not valid.*Incompatible dimensions"):
        model([1, 2, 3])


def test_outputs_may_have_the_names_that_values_would_get(ops, run):
    with Model() as m:
        y = ops.abs(ops.neg(m.input("x", "float32", [])))
    assert run(m.build({"Neg_0": y, "Neg_0_1": y}), np.float32(2)) == 2


def test_a_type_proto_is_copied_and_takes_no_other_shape():
    m, stated = Model(), onnx.helper.make_tensor_type_proto(1, [2])
    x = m.input("x", stated)
    stated.tensor_type.shape.dim.add(dim_value=3)
    assert x.shape == (2,)
    with pytest.raises(TypeError, match="has its own shape"):
        m.input("y", stated, [5])


def test_one_string_is_not_a_list_of_domains():
    with pytest.raises(TypeError, match="a list of names"):
        Model(custom_domains="lab")
