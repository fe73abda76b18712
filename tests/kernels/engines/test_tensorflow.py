"""Kernels as TensorFlow ops."""

import contextlib
import re
import subprocess
import sys

import numpy as np
import pytest

tf = pytest.importorskip("tensorflow")
from tensorflow.python.eager import context, execute

RANDOM = np.random.default_rng(0)
MASK = np.array([True, False, True, False])
ones = tf.ones


@pytest.fixture(scope="module", autouse=True)
def ops(load_kit):
    return load_kit("kit.tensorflow")


@pytest.fixture(params=["eager", "graph"])
def run(request):
    return lambda f, *inputs: (tf.function(f) if request.param == "graph" else f)(
        *inputs
    )


def rms_norm(x, weight, eps=1e-5):
    return x * tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + eps) * weight


def normal(*shape):
    return tf.constant(RANDOM.normal(size=shape))


def lists(result):
    return tf.nest.map_structure(
        lambda x: x if x is None else x.numpy().tolist(), result
    )


def grad_of(function):
    def gradient(*inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            y = function(*inputs)
        return tape.gradient(y, inputs if inputs[1:] else inputs[0])

    return gradient


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_values(ops, run, dtype):
    for shape in (8,), (300, 8), (0, 8):
        x, weight = (tf.cast(normal(*s), dtype) for s in (shape, (8,)))
        found = run(lambda *inputs: ops.rms_norm(*inputs, eps=0.5), x, weight)
        assert found.dtype == dtype
        wanted = rms_norm(tf.cast(x, "float64"), tf.cast(weight, "float64"), 0.5)
        np.testing.assert_allclose(tf.cast(found, "float64"), wanted, 1e-2, 1e-6)


def test_every_dtype(ops):
    names = "bool int8 int16 int32 int64 uint8 half bfloat16 float32 float64 complex64 complex128"
    for name in names.split():
        x = tf.cast([0, 1, 100], name)
        assert (lists(ops.copy(x)), ops.copy(x).dtype) == (lists(x), x.dtype)


def test_attrs_and_their_defaults(ops, run):
    assert lists(run(ops.echo)) == [-3, 0, 0, 1, 9, 1, 0, 2.5]
    given = {"count": 7, "lambda_": -0.0, "ctx": False, "name": "a\0b", "ints": [2, 3]}
    found = run(lambda: ops.echo(**given, floats=[0.1]))
    assert lists(found) == [7, 0, 1, 0, 3, 0, 5, np.float32(0.1)]
    assert run(lambda: ops.cast(ones(1), to="float16")).dtype == tf.float16
    assert lists(by_name("KitEcho", [])) == [[-3, 0, 0, 1, 9, 1, 0, 2.5]]
    for wrong in {"count": 1.5}, {"count": None}, {"ctx": 0}, {"lambda_": ones(())}:
        with pytest.raises(TypeError, match="must be"):
            run(lambda wrong=wrong: ops.echo(**wrong))


def test_inputs_of_many_kinds(ops, run):
    x = tf.Variable([0.0, 1, 2], dtype="float64")
    assert lists(run(lambda: ops.affine(x))) == ([0, 1, 2], 3)
    assert lists(run(lambda: ops.affine(x, [2, 2, 2]))) == ([0, 2, 4], 6)
    assert lists(run(lambda: ops.affine(np.ones(3), None, x))) == ([1, 2, 3], 6)
    assert lists(run(lambda: ops.expand([[5.0]], [2], MASK))) == [[0, 0, 5, 0]]


def test_a_ref_input_stays_and_its_new_value_comes_first(ops, run):
    x = tf.Variable([1.0, 2, 3])
    assert lists(run(lambda: ops.add_(x, x, reverse=True))) == [4, 4, 4]
    assert lists(run(lambda: ops.counted(x, 5.0))) == (6, [1, 2, 3])
    assert lists(x) == [1, 2, 3]


def test_a_chosen_size(ops, run):
    assert lists(run(ops.compress, tf.constant([[1.0, 2, 3, 4]]), MASK)) == (
        [[1, 3]],
        [0, 2],
    )


def by_name(name, inputs, results=1, **attrs):
    flat = tuple(x for pair in attrs.items() for x in pair)
    context.ensure_initialized()
    return execute.execute(name.encode(), results, inputs, flat, context.context())


def shapes(function, *inputs):
    specs = [tf.TensorSpec(shape) for shape in inputs]
    outputs = tf.function(function).get_concrete_function(*specs).outputs
    return [None if y.shape.rank is None else y.shape.as_list() for y in outputs]


def test_static_shapes(ops):
    assert shapes(ops.rms_norm, [None, 3, None], [8]) == [[None, 3, 8]]
    assert shapes(ops.rms_norm, None, [8]) == [None]
    assert shapes(ops.pad, [None, 3]) == [[None, 5]]
    assert shapes(ops.pad, [2, None]) == [[2, None]]
    assert shapes(lambda x: ops.fold(x, 2), [None]) == [[2, None]]
    assert shapes(lambda x: ops.compress(x, MASK), [2, None]) == [[2, None], [None]]
    assert shapes(lambda x, shift: ops.affine(x, None, shift), [None], [3]) == [[3], []]
    assert shapes(ops.counted, [3], []) == [[], [3]]
    with pytest.raises(ValueError, match="weight must have the shape"):
        shapes(ops.rms_norm, [None, 3], [8])


def test_the_op_itself_has_a_shape_function():
    def node(name, *shapes):
        inputs = [tf.compat.v1.placeholder("float32", shape) for shape in shapes]
        dtype = tf.compat.v1.AttrValue(type=tf.float32.as_datatype_enum)
        return tf.compat.v1.get_default_graph().create_op(
            name, inputs, attrs={"T": dtype}
        )

    with tf.Graph().as_default():
        assert node("KitRmsNorm", [None, 3, None], [8]).outputs[0].shape == [None, 3, 8]
        assert node("KitMultiply", [2, None], [None, 3]).outputs[0].shape == [2, 3]
        assert node("KitExp", None).outputs[0].shape.rank is None
        with pytest.raises(ValueError, match="weight must have the shape"):
            node("KitRmsNorm", [3], [8])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda ops: ops.rms_norm(ones((2, 8)), ones(5)),
            "weight must have the shape [n], not [5]",
        ),
        (lambda ops: ops.rms_norm(ones(2), ones(2, "half")), "half|float16"),
        (lambda ops: ops.rms_norm(ones(2), None), "None|absent"),
        (lambda ops: ops.exp(ones(2, "int32")), "int32"),
        (lambda ops: ops.pad(ones(2), widths=[1]), "needs a longer list"),
        (lambda ops: ops.pad(ones(2), widths=[-3, 0]), "negative size"),
        (lambda ops: ops.pad(ones(2), mode="wrap"), "mode must be one of"),
        (lambda ops: ops.fold(ones(4), 0), "divides by zero"),
        (lambda ops: ops.arange(2**40, 2**40), "too large"),
        (lambda ops: ops.arange(2**28, 2**28), "OOM"),
        (lambda ops: ops.misbehave(ones(9), "throw"), "misbehave: the kernel says no"),
        (lambda ops: ops.misbehave(ones(9), "worker"), "misbehave: a worker says no"),
    ],
)
def test_a_wrong_call(ops, run, call, message):
    pattern = message if "|" in message else re.escape(message)
    with pytest.raises((TypeError, ValueError, tf.errors.OpError), match=pattern):
        run(lambda: call(ops))


def test_the_kernel_checks_whoever_calls():
    with pytest.raises(tf.errors.InvalidArgumentError, match="at most one tensor"):
        by_name("KitPad", [ones(1), ones(()), ones(())], T=1, count_1=2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="must hold"):
        by_name("KitFold", [ones(4)], parts=3)


def test_autograph_has_no_complaint(ops, caplog):
    assert lists(tf.function(lambda x: ops.fold(x, 1))(ones(1))) == [[1]]
    assert not caplog.records


def test_xla_refuses_it(ops):
    with pytest.raises(tf.errors.InvalidArgumentError, match="KitExp"):
        tf.function(ops.exp, jit_compile=True)(ones(2))


def test_it_runs_on_the_calling_thread(ops):
    assert lists(ops.count_threads(ones(300))) == (1, 300)


def test_nothing_leaks(ops, growth):
    x = ones(9)

    def growth_of_failing(function, *arguments):
        def action():
            with contextlib.suppress(tf.errors.OpError):
                function(*arguments)

        return growth(action)

    assert growth(lambda: ops.pad(x, x[0])) < 8
    # TensorFlow itself keeps some memory for each error.
    own_leak = growth_of_failing(tf.matmul, x[None], x[None])
    assert growth_of_failing(ops.misbehave, x, "worker") < own_leak + 24


def test_gradients(ops, run):
    x, weight = normal(3, 4), tf.Variable(normal(4))

    def gradients(norm, exp):
        def both(x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                loss = tf.sin(tf.gather(norm(x, weight, eps=0.25), [0, 2]))
            return *tape.gradient(loss, (x, weight)), grad_of(grad_of(exp))(x)

        return run(both, x)

    for pair in zip(gradients(ops.rms_norm, ops.exp), gradients(rms_norm, tf.exp)):
        np.testing.assert_allclose(*map(tf.convert_to_tensor, pair), 1e-9)


def test_gradients_of_rarer_ops(ops, run):
    x = tf.constant([1.0, 2, 3, 4])

    def gradient(function, *inputs):
        return lists(run(grad_of(function), *inputs))

    assert gradient(lambda x: ops.compress(x, MASK)[0], x[None]) == [[1, 0, 1, 0]]
    assert gradient(lambda a, b: ops.affine(a, b)[0], x, -x) == (lists(-x), lists(x))
    assert gradient(lambda a, b: ops.affine(a, None, b)[0], x, -x) == ([1] * 4, None)
    assert gradient(lambda x: ops.affine(x)[1], x) is None
    assert gradient(lambda x: ops.counted(x, 0.0)[1], x) == [1] * 4
    assert gradient(lambda x: ops.square(x)[0], x) == [2, 4, 6, 8]
    assert gradient(lambda y: ops.weigh(None, y, y, y)[1], tf.cast(x, "float64")) == [
        1,
        2,
        3,
        4,
    ]
    assert gradient(ops.cast, tf.cast(x, "half")) == [1] * 4


def test_forward_mode_is_right_if_the_gradient_has_a_gradient(ops):
    x = normal(3)
    with tf.autodiff.ForwardAccumulator(x, x) as accumulator:
        y = ops.exp(x)
    np.testing.assert_allclose(accumulator.jvp(y), x * tf.exp(x))
    with pytest.raises(NotImplementedError), tf.autodiff.ForwardAccumulator(x, x):
        ops.rms_norm(x, x)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda ops: grad_of(ops.center), "has no 'gradient'"),
        (lambda ops: grad_of(lambda x: ops.add_(x, x)), "has no 'gradient'"),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.rms_norm(x, x))),
            "rms_norm_grad: it cannot",
        ),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.square(x)[0])),
            "no second derivative",
        ),
        (lambda ops: grad_of(lambda x: ops.misshapen(x[:1])), "its 'gradient' gives"),
    ],
)
def test_a_derivative_that_cannot_be_right_raises(ops, run, ask, message):
    with pytest.raises(Exception, match=message):
        run(ask(ops), ones(4))


def test_a_tape_outside_a_function(ops):
    """TensorFlow then prepares derivatives that nobody may ask for."""
    x = normal(4)
    norm = tf.function(lambda x: ops.rms_norm(x, x))
    np.testing.assert_allclose(
        grad_of(norm)(x), grad_of(lambda x: rms_norm(x, x))(x), 1e-6
    )
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = norm(x)
    assert tape.gradient(y, x).shape == [4]
    with pytest.raises(Exception, match="rms_norm_grad"):
        grad_of(grad_of(norm))(x)


LOADING = """
import sys, tensorflow as tf, kit.tensorflow
assert kit.tensorflow.echo()[0] == -3  # before anything has started TensorFlow
model = tf.saved_model.load(sys.argv[1])
with tf.GradientTape() as tape:
    y = model.call(tf.ones((3, 4)))
print(y.shape, tape.gradient(y, model.weight).numpy().tolist())
"""


def test_a_saved_model_loads_and_trains_in_a_new_process(ops, built_kit, tmp_path):
    model = tf.Module()
    model.weight = tf.Variable([1.0, 2, 3, 4])
    model.call = tf.function(
        lambda x: ops.rms_norm(x, model.weight, eps=0.0),
        input_signature=[tf.TensorSpec([None, 4])],
    )
    tf.saved_model.save(model, str(tmp_path))
    command = [sys.executable, "-c", LOADING, tmp_path]
    printed = subprocess.check_output(command, cwd=built_kit, text=True)
    assert printed == "(3, 4) [3.0, 3.0, 3.0, 3.0]\n"
