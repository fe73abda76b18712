"""Variables, tensors and Python values on their way into an op."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen_ops.runtime import TensorValue

tf = pytest.importorskip("tensorflow")

from gen_ops.backends.tensorflow import backend

pytestmark = pytest.mark.slow

RESOURCE_READS = {
    "gather": lambda ops, v: ops["ResourceGather"](v, [0, 0], dtype=tf.float32),
    "gather_nd": lambda ops, v: ops["ResourceGatherNd"](v, [[0], [0]], tf.float32),
    "read": lambda ops, v: ops["ReadVariableOp"](v, tf.float32) * [2, 0],
    "list input": lambda ops, v: ops["AddN"]([v, v])[0],
    "mixed list": lambda ops, v: ops["IdentityN"]([v, 1])[0] * [2, 0],
    "inside a tensor": lambda ops, v: ops["Identity"]([v, v, [1.0, 2.0]])[:, 0],
}


@pytest.mark.parametrize("read", RESOURCE_READS.values(), ids=RESOURCE_READS)
@pytest.mark.parametrize("where", ["eager", "tape in function", "function in tape"])
def test_a_variable_gets_its_gradient_however_it_is_read(tf_ops, read, where):
    variable = tf.Variable([1.0, 2.0])

    def forward():
        return read(tf_ops, variable)

    def gradient():
        with tf.GradientTape() as tape:
            y = (tf.function(forward) if where == "function in tape" else forward)()
        return tf.convert_to_tensor(tape.gradient(y, variable))

    for _ in range(3):
        run = tf.function(gradient) if where == "tape in function" else gradient
        assert run().numpy().tolist() == [2, 0]


class Doubled:
    """It has a registered conversion, which NumPy's way in must not pass over."""

    def __init__(self, variable):
        self.variable = variable

    def __array__(self, dtype=None, copy=None):
        return 2 * self.variable.numpy()


class DoubledByProtocol:
    __init__, __array__ = Doubled.__init__, Doubled.__array__

    def __tf_tensor__(self, dtype=None, name=None):
        return 2 * self.variable


tf.register_tensor_conversion_function(Doubled, lambda v, *_, **__: 2 * v.variable)


@pytest.mark.parametrize("kind", [Doubled, DoubledByProtocol])
@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
def test_an_object_that_tensorflow_converts_keeps_its_gradient(tf_ops, kind, wrap):
    weight, x = tf.Variable([1.0]), tf.constant([3.0])

    def gradients():
        with tf.GradientTape(persistent=True) as tape:
            products = [
                tf_ops["Mul"](kind(weight), x),
                tf_ops["Mul"]([kind(weight)], x),
                tf_ops["Mul"](kind(weight), 3.0),
                tf_ops["AddN"]([kind(weight), x]) * 3,
            ]
        return [tape.gradient(y, weight) for y in products]

    for _ in range(2):
        assert [gradient.numpy() for gradient in wrap(gradients)()] == [6] * 4


READS_MANY = """
ops:
  - name: _ReadVariablesOp
    endpoints: [read]
    inputs: [{name: resources, type: resource, count: N}]
    outputs: [{name: values, type: dtypes}]
    attrs: [{name: N, type: int}, {name: dtypes, type: list(type)}]
"""


def test_a_tape_watches_the_trainable_variables_in_a_list_of_resources(build):
    read = build(READS_MANY, backend="tensorflow").read
    variables = [tf.Variable(1.0), tf.Variable(2.0, trainable=False)]
    for call in (read, read):
        with tf.GradientTape() as tape:
            call(variables, [tf.float32] * 2)
        assert [v.numpy() for v in tape.watched_variables()] == [1]


def test_an_op_joins_the_graph_of_its_inputs(tf_ops):
    with tf.Graph().as_default() as graph:
        x = tf.constant([1.0, 2.0])
        variable = tf.Variable([3.0, 4.0])
    with tf.Graph().as_default():
        for _ in range(3):
            results = [
                tf_ops["AddV2"](x, x),
                tf_ops["AddV2"](1, x),
                tf_ops["AddV2"](x, variable),
                tf_ops["ConcatV2"]([x, [5.0]], 0),
                tf_ops["Identity"]([x, [5.0, 6.0]]),
                tf_ops["ResourceGather"](variable, [1], dtype=tf.float32),
            ]
            assert {result.graph for result in results} == {graph}
        with pytest.raises(ValueError, match="same graph"):
            tf_ops["AddV2"](x, tf.constant(1.0))
    with tf.compat.v1.Session(graph=graph) as session:
        session.run(variable.initializer)
        found = [array.tolist() for array in session.run(results)]
    assert found == [[2, 4], [2, 3], [4, 6], [1, 2, 5], [[1, 2], [5, 6]], [4]]


def test_a_python_int_that_does_not_fit_is_refused(tf_ops):
    for _ in range(2):
        assert tf_ops["AddV2"](tf.constant(1), 5).numpy() == 6
        with pytest.raises((TypeError, ValueError), match="y must be int32 data"):
            tf_ops["AddV2"](tf.constant(1), 2**31 + 5)


@pytest.fixture(params=["eager", "graph", "attr"])
def arriving(request, tf_ops):
    """Gives the array that TensorFlow gets for a value."""

    def call(value, dtype):
        is_eager = request.param == "eager"
        with contextlib.nullcontext() if is_eager else tf.Graph().as_default():
            convert = tf_ops["Const"] if request.param == "attr" else backend.convert
            tensor = convert(value, dtype)
            assert tensor.dtype.name == dtype
            return np.asarray(tf.get_static_value(tensor))

    return call


INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
edges = st.builds(
    lambda sign, bits, step: sign * 2**bits + step,
    st.sampled_from([1, -1]),
    st.sampled_from([0, 7, 8, 15, 16, 31, 32, 53, 63, 64]),
    st.integers(-1, 1),
)
FORMS = [
    lambda n: n,
    lambda n: [n, 1],
    lambda n: range(n, n + 1),
    lambda n: np.array([n]),
    lambda n: [np.array(n)[()]],
]


@given(number=edges, dtype=st.sampled_from(INTEGERS), form=st.sampled_from(FORMS))
def test_an_integer_arrives_unchanged_or_is_refused(arriving, number, dtype, form):
    if np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        assert arriving(form(number), dtype).ravel().tolist()[0] == number
    else:
        with pytest.raises((ValueError, OverflowError)):
            arriving(form(number), dtype)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (np.float32([1.5]), "int32"),
        (np.complex64([1j]), "float32"),
        (np.array(["1"]), "float32"),
        (np.array([None]), "float32"),
        (1e300, "float32"),
        ([1e10], "float16"),
        (np.int32([2]), "bool"),
        (300, "qint8"),
        (9, "int4"),
        (TensorValue("int32", (1,), (300,)), "uint8"),
        (TensorValue("int32", (3,), (1,)), "int32"),
    ],
)
def test_other_values_that_would_change_are_refused(arriving, value, dtype):
    with pytest.raises((TypeError, ValueError)):
        arriving(value, dtype)


def test_values_that_only_round_arrive(arriving):
    assert arriving([0.1, math.inf], "float32").tolist() == [np.float32(0.1), math.inf]
    assert arriving(2**70, "float64") == 2.0**70
    assert arriving(TensorValue("int32", (1, 1), (3,)), "float64").tolist() == [[3]]
    assert arriving(TensorValue("string", (1,), (b"a\0",)), "string")[0] == b"a\0"
    for zero in (0.0, -0.0):
        assert np.signbit(arriving(zero, "float32")) == np.signbit(zero)


def test_tensors_inside_a_list_keep_their_values():
    def pair(x):
        return backend.convert([x, 1], "int32")

    traced = tf.function(pair, [tf.TensorSpec([], tf.int64)])
    for call in (pair, traced):
        assert call(tf.constant(5, tf.int64)).numpy().tolist() == [5, 1]
        with pytest.raises((ValueError, tf.errors.OpError), match="does not fit"):
            call(tf.constant(2**40, tf.int64))
    with pytest.raises(ValueError, match="does not fit"):
        backend.convert([tf.constant(1), 2**40], "int32")


def test_a_float_attr_does_not_become_infinite(tf_ops):
    x = tf.constant([-1.0])
    for _ in range(2):
        assert tf_ops["LeakyRelu"](x, alpha=float("inf")).numpy() == -float("inf")
        with pytest.raises(ValueError, match="alpha must be within the range"):
            tf_ops["LeakyRelu"](x, alpha=1e300)
        with pytest.raises(ValueError, match="boundaries must be within the range"):
            tf_ops["Bucketize"](x, [0, 1e39])
