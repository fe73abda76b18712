"""The direct call is taken when it may be, and gives just what the chain gives."""

import contextlib
import inspect

import numpy as np
import pytest
from helpers import ROOT, folder_of, import_generated, write
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ops.runtime import Graph, Tape, decompose, decomposition, use, wrappers

tf = pytest.importorskip("tensorflow")

from gen_ops.backends.tensorflow.engine import TensorFlowBackend

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The bundled ops, which allow less than TensorFlow's own do."""
    folder = tmp_path_factory.mktemp("direct")
    return import_generated(ROOT / "opdefs", folder, backend="tensorflow")


@pytest.fixture
def chained(monkeypatch):
    """The ops that have gone by the chain."""
    ops, execute = [], TensorFlowBackend.execute

    def note(self, node):
        ops.append(node.op)
        return execute(self, node)

    monkeypatch.setattr(TensorFlowBackend, "execute", note)
    return ops


def usual_calls(package):
    x, image = tf.ones([2, 2]), tf.ones([1, 2, 2, 1])
    package.math_ops.add(x, x)
    package.math_ops.add(x, x, name="named")
    package.math_ops.mat_mul(x, x, transpose_a=True)
    package.array_ops.concat([x, x], tf.constant(0))
    package.array_ops.split(x, tf.constant(0), 2)
    package.nn_ops.conv2d(image, tf.ones([1, 1, 1, 1]), strides=[1, 1, 1, 1])
    package.nn_ops.top_k(x, tf.constant(1))
    if tf.executing_eagerly():
        package.math_ops.add(tf.Variable(1.0), 2)


@pytest.mark.parametrize(
    "mode",
    [
        contextlib.nullcontext,
        lambda: use("tensorflow"),
        tf.GradientTape,
        lambda: tf.Graph().as_default(),
    ],
    ids=["plain", "use", "gradient tape", "graph"],
)
def test_it_is_taken(package, chained, mode):
    with mode():
        usual_calls(package)
        chained.clear()
        usual_calls(package)
    assert chained == []


def test_a_repeated_call_on_tensors_is_not_checked_again(package, monkeypatch):
    x = tf.ones([2, 2])
    for _ in range(2):
        assert package.math_ops.mat_mul(x, x).numpy()[0, 0] == 2
        assert package.array_ops.stack([x, x], axis=1).shape == (2, 2, 2)
        monkeypatch.setattr("gen_ops.runtime.checking.binding.Binder.bind", None)


def test_it_is_not_taken_past_whoever_must_see_the_call(build):
    ops = build(
        "ops: [{name: Neg, inputs: &x [{name: x, type: T}], outputs: *x, attrs: [{name: T, type: type}]}]",
        backend="tensorflow",
    )
    x = tf.constant(1.0)
    decomposition(ops.neg)(lambda x: "decomposed")
    for _ in range(2):
        assert ops.neg(x).numpy() == -1
    with Tape() as tape:
        ops.neg(x)
    with Graph() as graph:
        ops.neg(1.0)
    assert tape.counts() == graph.counts() == {"Neg": 1}
    with decompose():
        assert ops.neg(x) == "decomposed"
        with use("tensorflow"):
            assert ops.neg(x) == "decomposed"
    with use("numpy"):
        assert type(ops.neg(1.0)) is np.ndarray


def test_only_such_an_engine_has_the_line_and_a_template_replaces_it(build, tmp_path):
    text = "ops: [{name: NoOp, attrs: [{name: call, type: int, default: 1}]}]"
    for backend in ("numpy", "onnx", "own:backend", None):
        assert "_direct" not in inspect.getsource(build(text, backend=backend))
    ops = build(text, backend="tensorflow")
    assert "call_ := _direct" in inspect.getsource(ops) and ops.no_op() is None
    template = '{% extends "gen_ops/function.py.jinja" %}{% block body %}{{ function.body }}{% endblock %}'
    write(tmp_path / "t/function.py.jinja", template)
    ops = build(text, backend="tensorflow", templates=tmp_path / "t")
    assert ":=" not in (folder_of(ops) / "ops.py").read_text() and ops.no_op() is None


def test_a_failing_op_runs_once(tf_ops):
    total, indices = tf.Variable([0.0]), tf.constant([0, 9])
    for count in (1, 2, 3):
        # The kernel adds the first update before it meets the wrong index.
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf_ops["ResourceScatterAdd"](total.handle, indices, tf.ones([2]))
        assert total.numpy() == [count]


def tensor(dtype, shape=(2, 2)):
    return lambda: tf.ones(shape, dtype)


def mostly(usual, *others):
    return st.sampled_from([*usual] * 6 + list(others))


ODD = [None, "a", True, 2**40, 1.5, [], [1.0, 2.0], np.ones(2), np.float32(1)]
MAKERS = [tensor(d) for d in ("float64", "int32", "int8", "bool")] + [
    tensor("float32", [3])
]
values = mostly([tensor("float32")], *MAKERS, lambda: tf.Variable(1.0), 1, *ODD)
axes = mostly(
    [0, -1, tensor("int32", []), tensor("int64", [])], 5, tensor("int8", []), *ODD
)
flags = mostly([False, True], 0, 1, None, np.True_)
several = st.lists(values, max_size=3) | st.lists(values, max_size=2).map(tuple)
steps = mostly(
    [[1] * 4, (1, 2, 2, 1)],
    [1],
    [1, True, 1, 1],
    [1.0] * 4,
    np.ones(4, int),
    b"\1" * 4,
    None,
)
images = mostly([tensor("float32", [1, 2, 2, 1])], tensor("float16", [1, 2, 2, 1]))
ARGUMENTS = {
    "AddV2": {"x": values, "y": values},
    "MatMul": {"a": values, "b": values, "transpose_a": flags},
    "ConcatV2": {"values": several, "axis": axes},
    "Split": {"x": values, "axis": axes, "num_split": mostly([1, 2], 0, True, 2.0)},
    "Cast": {
        "x": values,
        "dtype": mostly(["int32", tf.float64, np.int8], "flaot", 1.5),
    },
    "LeakyRelu": {"x": values, "alpha": mostly([0.2, 1, -0.0], True, "1", None, 1e300)},
    "TopKV2": {"x": values, "k": axes, "sorted": flags},
    "EnsureShape": {"x": values, "shape": mostly([None, [2, None]], [3], [-2], 2)},
    "Conv2D": {
        "x": images,
        "filters": images,
        "strides": steps,
        "padding": mostly(["SAME", b"VALID"], "EXPLICIT", 1),
    },
}
names = mostly([None], "n", 1)
calls = st.one_of(
    st.tuples(st.just(op), st.fixed_dictionaries({**arguments, "name": names}))
    for op, arguments in ARGUMENTS.items()
)


def made(value):
    if type(value) in (list, tuple):
        return type(value)(map(made, value))
    return value() if inspect.isfunction(value) else value


def outcome(function, arguments, in_graph):
    with tf.Graph().as_default() if in_graph else contextlib.nullcontext() as graph:
        try:
            result = function(**{key: made(value) for key, value in arguments.items()})
        except Exception as error:  # noqa: BLE001 - whichever it is, both must raise it
            return type(error), str(error)
    shown = graph.as_graph_def() if in_graph else repr(result)
    return type(result).__name__, shown


@settings(max_examples=max(600, settings().max_examples))
@given(calls, st.booleans())
def test_it_agrees_with_the_chain(package, call, in_graph):
    import gen_ops_lib

    op, arguments = call
    with use("tensorflow"):
        wanted = outcome(wrappers(gen_ops_lib)[op], arguments, in_graph)
    for _ in range(2):
        assert outcome(wrappers(package)[op], arguments, in_graph) == wanted


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "float16"])
@pytest.mark.parametrize("number", [3, 0, 2**30, 0.1, -0.0])
def test_a_number_beside_a_tensor_is_as_in_the_chain(tf_ops, dtype, number):
    """The second call is direct, and may leave the number for TensorFlow to convert."""
    one = tf.ones([], dtype)

    def outcome(*inputs):
        try:
            return repr(tf_ops["Mul"](*inputs))
        except (TypeError, ValueError) as error:
            return type(error)

    with Tape():
        wanted = outcome(one, number)
    for inputs in [(one, number), (number, one)] * 2:
        assert outcome(*inputs) == wanted
