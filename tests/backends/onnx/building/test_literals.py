"""Python numbers take the dtype that their place asks for."""

import numpy as np
import pytest

from gen_ops.runtime import Graph, spec_of, wrappers

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.building import literals


def assert_is(got, wanted):
    np.testing.assert_array_equal(got, wanted, strict=True)


def test_a_base_does_not_truncate_a_power(ops, compute):
    assert_is(compute(lambda x: ops.pow(2, x), np.float32([-1])), np.float32([0.5]))
    assert_is(compute(lambda x: ops.pow(2, x), np.int64([40])), np.int64([2**40]))
    assert_is(compute(lambda x: ops.pow(0.1, x), np.float64([1])), np.float64([0.1]))
    assert_is(compute(lambda: ops.pow([4], -0.5)), np.float32([0.5]))
    assert_is(compute(lambda: ops.pow(2, np.float64([-1]))), np.float64([0.5]))
    assert_is(compute(lambda: ops.pow(np.int32([5]), 0.5)), np.int32([2]))


def test_an_exponent_loses_no_digits(ops, compute):
    root = compute(lambda x: ops.pow(x, 0.1), np.float64([1e10]))
    assert root[0] == pytest.approx(10, rel=1e-12)
    assert compute(lambda x: ops.pow(x, 2049), np.float16([-1])).tolist() == [-1]


def test_a_graph_records_the_same_dtypes(ops):
    with Graph() as graph:
        assert ops.pow(2, graph.input("x", "float64")).dtype == "float64"


def test_a_cast_to_float64_loses_no_digits(ops, compute):
    assert compute(lambda: ops.cast(0.1, "float64")).tolist() == 0.1
    assert compute(lambda x: ops.cast_like(0.1, x), np.float64([0])).tolist() == 0.1


def test_a_zero_point_takes_the_outputs_dtype(ops, contrib, compute):
    x = np.float32([300])
    for quantize in (ops.quantize_linear, contrib.quantize_linear):
        got = compute(lambda x, quantize=quantize: quantize(x, 1.0, 0), x)
        assert_is(got, np.uint8([255]))
    assert compute(lambda x: ops.quantize_linear(x, 1.0, -3), x).dtype == np.int16
    got = compute(lambda x: ops.quantize_linear(x, 1.0, 0, output_dtype="int8"), x)
    assert_is(got, np.int8([127]))
    assert_is(compute(lambda: ops.quantize_linear([6], 2)), np.uint8([3]))


def test_quantized_ops_keep_their_inputs_dtype(ops, contrib, compute):
    def scaled(x):
        return x, 1.0, 0, x, 1.0, 0

    x, wanted = np.uint8([[15]]), np.uint8([[225]])
    assert_is(compute(lambda x: ops.qlinear_mat_mul(*scaled(x), 1.0, 0), x), wanted)
    got = compute(lambda x: contrib.q_gemm(*scaled(x), None, 1.0, 0), x)
    assert_is(got, wanted)
    got = compute(lambda x: ops.qlinear_conv(*scaled(x), 1.0, 0), x[None])
    assert_is(got, wanted[None])
    got = compute(lambda x: contrib.qlinear_concat(0.1, 0, [x, 1.0, 0], axis=0), x)
    assert_is(got, np.uint8([[150]]))


def test_an_item_takes_its_sequences_dtype(ops, compute):
    def function(x):
        items = ops.sequence_insert(ops.sequence_construct([x]), [0.1])
        return ops.concat_from_sequence(items, axis=0)

    assert compute(function, np.float64([1])).tolist() == [1, 0.1]


@pytest.mark.parametrize("values", [[0, 1], [0.0, 1.0]])
@pytest.mark.parametrize("dtype", ["int64", "int32", "float32"])
def test_one_hot_gets_dtypes_that_have_a_kernel(ops, compute, dtype, values):
    got = compute(lambda x: ops.one_hot(x, 3, values), np.array([1], dtype))
    assert got.tolist() == [[0, 1, 0]]
    assert compute(lambda: ops.one_hot([1], 3, values)).tolist() == [[0, 1, 0]]


def test_parameters_follow_their_data(ops, opset, compute):
    def batch(x):
        return ops.batch_normalization(x, [0.1], [0], [0], [1], epsilon=0).y

    assert compute(batch, np.float64([[1]])).tolist() == [[0.1]]
    rms = opset(23, "RMSNormalization").ai_onnx.rms_normalization
    assert_is(compute(lambda x: rms(x, [2]), np.float16([3])), np.float16([2]))


def test_each_rule_names_a_real_input(onnx_ops):
    functions = wrappers(onnx_ops)
    for key, rules in literals._INPUTS.items():
        assert set(rules) <= {arg.name for arg in spec_of(functions[key]).inputs}, key


@pytest.mark.parametrize("value", [0.5, True, np.int64(7), np.array(0.1), [0.5]])
def test_a_fill_value_may_be_a_number(ops, compute, value):
    got = compute(lambda: ops.constant_of_shape([2], value=value))
    assert got.tolist() == np.full(2, value).tolist()


def test_a_constant_keeps_its_rank(ops, compute):
    assert compute(lambda: ops.constant(value=0.5)).shape == ()


def test_tensor_attrs_take_the_dtype_that_the_op_reads(ml, compute):
    def encode(x):
        return ml.label_encoder(
            x, keys_tensor=[1, 2], values_tensor=[0.5, 1.5], default_tensor=-1
        )

    def tree(x):
        return ml.tree_ensemble(
            x,
            n_targets=1,
            tree_roots=[0],
            nodes_modes=[0],
            nodes_featureids=[0],
            nodes_splits=[0.1],
            nodes_truenodeids=[0],
            nodes_trueleafs=[1],
            nodes_falsenodeids=[1],
            nodes_falseleafs=[1],
            leaf_targetids=[0, 0],
            leaf_weights=[0.1, 2],
        )

    assert compute(encode, np.int64([2, 3])).tolist() == [1.5, -1]
    assert compute(tree, np.float64([[0.1], [0.100000001]])).tolist() == [[0.1], [2]]


def test_sizes_and_dtype_numbers_may_be_numpy_ints(ops, run):
    with Model() as m:
        x = m.input(np.str_("x"), np.int32(onnx.TensorProto.FLOAT), np.int64([2, -1]))
        y = ops.cast(x, np.int64(onnx.TensorProto.INT8))
        m.declare(y, "int8", [np.uint8(2), np.str_("N")])
        for size in (-2, 1.5):
            with pytest.raises(ValueError, match="a size must be"):
                m.input("z", "float32", [size])
    assert_is(run(m.build({"y": y}), np.float32([[1], [2]])), np.int8([[1], [2]]))


def test_a_float_attr_does_not_become_infinite(ops, model_of):
    with pytest.raises(TypeError, match="alpha must be.*32 bits"):
        model_of(lambda: ops.leaky_relu([1.0], alpha=1e300))
