import contextvars
import logging

import numpy as np
import pytest

from gen_ops.runtime import Graph, Tape, decomposition, use
from gen_ops_lib import array_ops, control_ops, math_ops, nn_ops

tf = pytest.importorskip("tensorflow")
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.* is deprecated")]


@pytest.fixture(autouse=True)
def _on_tensorflow():
    with use("tensorflow"):
        yield


def dense(x, weights):
    return math_ops.sum(nn_ops.leaky_relu(math_ops.mat_mul(x, weights)), [0, 1])


X, WEIGHTS = [[1.0, 2.0]], [[3.0], [4.0]]


def in_session(build):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        return session.run(build())


@pytest.mark.parametrize(
    "mode",
    [
        lambda f: f().numpy(),
        lambda f: tf.function(f)().numpy(),
        lambda f: tf.function(f, jit_compile=True)().numpy(),
        in_session,
    ],
    ids=["eager", "function", "xla", "graph"],
)
def test_every_mode(mode):
    for _ in range(2):  # a repeated eager call takes a shorter way
        assert mode(lambda: dense(tf.constant(X), WEIGHTS)) == 11


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
def test_gradients_reach_variables(wrap):
    weights = tf.Variable(WEIGHTS)

    def gradient():
        with tf.GradientTape() as tape:
            y = dense(tf.constant(X), weights)
        return tape.gradient(y, weights)

    for _ in range(2):
        assert wrap(gradient)().numpy().tolist() == [[1], [2]]


def test_gradient_sees_attrs_that_only_the_engine_knows():
    x = tf.ones([1, 3, 3, 1])
    for _ in range(2):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = nn_ops.conv2d(x, tf.ones([2, 2, 1, 1]), padding="VALID")
        assert tape.gradient(y, x).numpy()[0, 1].ravel().tolist() == [2, 4, 2]


def test_gradients_in_a_plain_graph():
    def build():
        x = tf.constant(3.0)
        return tf.gradients(math_ops.multiply(x, x), x)

    assert in_session(build) == [6]


def test_scopes_and_devices():
    with tf.Graph().as_default(), tf.name_scope("outer"), tf.device("/cpu:0"):
        named = math_ops.add(1, 2, name="total").op
        again = math_ops.add(1, 2, name="total").op
    assert (named.name, again.name) == ("outer/total", "outer/total_1")
    assert named.device == "/device:CPU:0"
    with tf.device("/cpu:0"):
        assert math_ops.add(1, 2).device.endswith("CPU:0")


def test_saved_model_round_trip(tmp_path):
    module = tf.Module()
    module.weights = tf.Variable(WEIGHTS)
    signature = [tf.TensorSpec([None, 2])]
    module.f = tf.function(lambda x: dense(x, module.weights), signature)
    tf.saved_model.save(module, str(tmp_path))
    assert tf.saved_model.load(str(tmp_path)).f(X).numpy() == 11


def test_autograph_leaves_our_code_alone(caplog, capfd):
    def body(x):
        return math_ops.negative(x) if x > 0 else x

    tf.autograph.set_verbosity(1, alsologtostdout=True)
    try:
        with caplog.at_level(logging.WARNING):
            assert tf.function(body)(tf.constant(2.0)).numpy() == -2
    finally:
        tf.autograph.set_verbosity(0)
    assert not [record for record in caplog.records if record.levelno > logging.INFO]
    log = capfd.readouterr().out
    assert "Converted call: <function negative" in log
    assert "NodeBuilder" not in log


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
@pytest.mark.parametrize("concrete", [False, True])
def test_func_attrs(wrap, concrete):
    def prepare(function):
        if concrete:
            return tf.function(function).get_concrete_function(tf.TensorSpec([]))
        return function

    double = prepare(lambda x: math_ops.multiply(x, 2))
    small = prepare(lambda x: math_ops.less(x, 10))
    negate = prepare(lambda x: math_ops.negative(x))

    def compute():
        state = control_ops.while_([tf.constant(1.0)], small, double)
        return control_ops.if_(False, state, ["float32"], double, negate)

    assert [y.numpy() for y in wrap(compute)()] == [-16]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
@pytest.mark.parametrize("make", [tf.constant, tf.Variable])
def test_func_attr_that_captures_is_refused_with_advice_that_works(wrap, make):
    outer = make(2.0)

    def compute(inputs, branch):
        return control_ops.if_(True, inputs, ["float32"], branch, branch)

    advice = "then_branch cannot be traced.*from outside; add them to inputs"
    with pytest.raises(TypeError, match=advice):
        wrap(lambda: compute([1.0], lambda x: x + outer))()
    assert wrap(lambda: compute([1.0, outer], lambda x, y: x + y))()[0].numpy() == 3


@pytest.mark.parametrize("mode", [lambda f: f().numpy(), in_session])
def test_tensor_and_shape_attrs(mode):
    def build():
        constant = array_ops.constant([[1, 2]], dtype=tf.int64)
        return array_ops.ensure_shape(constant, tf.TensorShape([None, 2]))

    result = mode(build)
    assert (result.tolist(), result.dtype) == ([[1, 2]], np.int64)


def test_list_attrs_of_shapes_types_and_floats(tf_ops):
    for _ in range(2):
        dataset = tf_ops["RangeDataset"](0, 3, 1, [tf.int64], [[]])
        assert tf_ops["DatasetCardinality"](dataset).numpy() == 3
        buckets = tf_ops["Bucketize"]([0.5, 9.0], [0, 1.0])
        assert buckets.numpy().tolist() == [1, 2]


def test_default_tensor_attr(tf_ops):
    summary = tf_ops["ImageSummary"]("tag", tf.zeros([1, 1, 1, 3]))
    assert b"tag/image" in summary.numpy()


def test_list_of_func_attr(tf_ops):
    branches = [lambda x: x + 1, lambda x: x + 2]
    assert tf_ops["Case"](1, [tf.constant(1)], [tf.int32], branches)[0].numpy() == 3


def test_lists_and_several_outputs(tf_ops):
    for _ in range(2):
        parts = array_ops.split(tf.range(4), 0, 2)
        assert [part.numpy().tolist() for part in parts] == [[0, 1], [2, 3]]
        assert type(array_ops.split(tf.range(4), 0, 1)) is list
        assert array_ops.concat(parts[::-1], 0).numpy().tolist() == [2, 3, 0, 1]
        assert nn_ops.top_k([1.0, 3.0], 1).indices.numpy().tolist() == [1]
        mixed = tf_ops["IdentityN"]([tf.constant(1), tf.constant("a")])
        assert [value.dtype for value in mixed] == [tf.int32, tf.string]


def test_resources_and_ops_without_outputs(tf_ops):
    variable = tf.Variable(1.0)
    for resource in (variable, variable.handle) * 2:
        assert tf_ops["AssignAddVariableOp"](resource, 2.0) is None
    assert variable.numpy() == 9
    tf.function(lambda: tf_ops["AssignVariableOp"](variable, 5.0) and None)()
    assert variable.numpy() == 5
    with tf.Graph().as_default():
        assert isinstance(tf_ops["NoOp"](), tf.Operation)


def test_refs(tf_ops):
    def build():
        reference = tf_ops["VariableV2"]([], "float32")
        return tf_ops["AssignAdd"](tf_ops["Assign"](reference, 2.0), 3.0)

    assert in_session(build) == 5
    with pytest.raises(RuntimeError, match="needs a tf.Graph"):
        build()
    with tf.Graph().as_default(), pytest.raises(TypeError, match="mutable"):
        tf_ops["Assign"](tf.constant(1.0), 2.0)


def test_a_repeated_call_is_checked_like_the_first():
    x, whole = tf.constant([1.0]), tf.constant([1])
    for _ in range(2):
        assert math_ops.add(x, 1).dtype == tf.float32
        assert math_ops.add(whole, 1).dtype == tf.int32
        assert math_ops.add(1, 2.5).numpy() == 3.5
        assert math_ops.add(tf.Variable([1.0], dtype="float64"), 1).dtype == tf.float64
        assert math_ops.add(tf.Variable([1.0]), 1).dtype == tf.float32
        with pytest.raises(TypeError, match=r"add\(\): the dtype of y must be"):
            math_ops.add(x, whole)
        with pytest.raises(TypeError, match="y must be int32 data"):
            math_ops.add(whole, 1.5)
        with pytest.raises(ValueError, match="length of values must be at least 2"):
            array_ops.concat([x], 0)
        with pytest.raises(TypeError, match="the node's name"):
            math_ops.add(x, x, name=1)
        with pytest.raises(tf.errors.InvalidArgumentError):
            math_ops.add(tf.ones([2]), tf.ones([3]))


def test_a_repeated_call_checks_its_attrs_too():
    def calls(x):
        for _ in range(3):
            assert math_ops.mat_mul(x, x, transpose_a=True).shape == (2, 2)
            with pytest.raises(TypeError, match="transpose_a must be a bool"):
                math_ops.mat_mul(x, x, transpose_a=1)
            assert array_ops.identity([x, x]).shape == (2, 1, 2)

    calls(tf.ones([1, 2]))
    with tf.Graph().as_default():
        calls(tf.ones([1, 2]))


def test_a_repeated_graph_node_has_every_attr(tf_ops):
    with tf.Graph().as_default():
        x, axis = tf.ones([2]), tf.constant(0, tf.int64)
        image, boxes = tf.ones([1, 2, 2, 1]), tf.ones([1, 4])
        crop = image, boxes, tf.constant([0]), tf.constant([1, 1])
        for _ in range(3):
            total = math_ops.sum(x, axis).op
            assert total.get_attr("Tidx") == tf.int64  # the default is int32
            assert total.get_attr("keep_dims") is False
            joined = array_ops.concat([x, x, x], axis).op
            assert (joined.get_attr("N"), joined.get_attr("T")) == (3, tf.float32)
            for zero in (0.0, -0.0):
                op = tf_ops["CropAndResize"](*crop, extrapolation_value=zero).op
                assert repr(op.get_attr("extrapolation_value")) == repr(zero)


def test_calls_that_go_to_the_package_default_notice_each_mode(tf_ops):
    add, x = tf_ops["AddV2"], tf.constant(1.0)

    def calls():
        for _ in range(3):
            assert add(x, x).numpy() == 2
        assert add(tf.constant(1), 2).numpy() == 3
        for _ in range(3):
            assert add(x, x).numpy() == 2
        assert add(tf.constant(1), tf.constant(1)).numpy() == 2
        with pytest.raises(TypeError, match="dtype of y must be 'float32', to match x"):
            add(x, tf.constant(1))
        with pytest.raises(TypeError, match="dtype of x must be one of"):
            add(tf.constant(True), tf.constant(True))
        with pytest.raises(tf.errors.InvalidArgumentError, match="shapes"):
            add(tf.ones([2]), tf.ones([3]))
        graph = tf.function(lambda: add(x, x)).get_concrete_function().graph
        assert "AddV2" in [operation.type for operation in graph.get_operations()]

    contextvars.Context().run(calls)


def test_python_values_that_do_not_fit_are_refused_every_time(tf_ops):
    small = tf.constant([1], tf.uint8)
    for _ in range(2):
        assert tf_ops["AddV2"](small, 1).numpy().tolist() == [2]
        with pytest.raises(ValueError, match="y must be uint8 data"):
            tf_ops["AddV2"](small, 300)


UNKNOWN = """
ops:
  - name: NotInTensorFlow
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: float32}]
"""


def test_missing_op_and_missing_library(build):
    with pytest.raises(NotImplementedError, match="has no op NotInTensorFlow"):
        build(UNKNOWN).not_in_tensor_flow(1.0)
    ops = build(UNKNOWN, libraries=["absent.so"])
    with pytest.raises(OSError, match="absent.so does not exist"):
        ops.not_in_tensor_flow(1.0)


def test_decomposition_stands_in_for_a_missing_library(build):
    ops = build(UNKNOWN, libraries=["absent.so"])
    decomposition(ops.not_in_tensor_flow)(lambda x: math_ops.multiply(x, x))
    x = tf.Variable(3.0)
    for _ in range(2):
        with tf.GradientTape() as tape:
            y = ops.not_in_tensor_flow(x)
        assert tape.gradient(y, x).numpy() == 6


def test_tape_and_graph_cross_engines():
    x = tf.constant(X)
    with Tape() as tape:
        y = dense(x, WEIGHTS)
    assert tape.counts() == {"MatMul": 1, "LeakyRelu": 1, "Sum": 1}
    replayed = tape.replay(y, [(x, np.float32([[1, 0]]))], backend="numpy")
    assert type(replayed) is np.ndarray and replayed == 3
    with Graph() as graph, graph.device("/cpu:0"):
        y = dense(graph.input("x", tf.float32), WEIGHTS)
    assert graph.run(y, {"x": X}, backend="tensorflow").numpy() == 11
