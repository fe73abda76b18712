"""Attrs take what TensorFlow's own wrappers take, and annotations say so."""

import re
import sys

import numpy as np
import pytest
from helpers import folder_of, import_generated, python, write

tf = pytest.importorskip("tensorflow")

pytestmark = pytest.mark.slow

OPS = (
    "Cast",
    "Const",
    "EnsureShape",
    "LeakyRelu",
    "PartitionedCall",
    "Placeholder",
    "Squeeze",
    "AsString",
)


@pytest.fixture(scope="module")
def definitions(imported):
    return imported("tensorflow", *(f"--only={name}" for name in OPS))


@pytest.fixture(scope="module")
def ops(definitions):
    return import_generated(definitions, definitions.parent, backend="tensorflow").ops


def in_function(call):
    return tf.function(call, autograph=False)()


MODES = pytest.mark.parametrize("mode", [lambda call: call(), in_function])


@MODES
def test_each_form(ops, mode):
    x = tf.constant([[-1.0, 2.0]])
    double = tf.function(lambda a: a * 2).get_concrete_function(x)

    def by_name():
        double.add_to_graph()
        return ops.partitioned_call([x], Tout=[1], f=double.name, config=None)[0]

    for _ in range(2):  # a repeated call takes a shorter way
        assert mode(lambda: ops.leaky_relu(x, alpha=None))[0, 0] == np.float32(-0.2)
        assert mode(lambda: ops.squeeze(x, squeeze_dims=None)).shape == [2]
        assert mode(lambda: ops.cast(x, DstT=9)).dtype == tf.int64
        assert mode(lambda: ops.ensure_shape(x, shape=x.shape.as_proto())) is not None
        assert mode(lambda: ops.ensure_shape(x[0], shape=2)).shape == [2]
        assert mode(lambda: ops.const(value=tf.make_tensor_proto(7), dtype=3)) == 7
        assert mode(by_name).numpy().tolist() == [[-2, 4]]
        with pytest.raises((ValueError, tf.errors.InvalidArgumentError)):
            mode(lambda: ops.ensure_shape(x, shape=tf.TensorShape([3]).as_proto()))


def test_a_shapes_none_is_its_default(definitions, tmp_path):
    text = "overrides: [{name: Placeholder, attrs: [{name: shape, default: [2]}]}]"
    paths = definitions, write(tmp_path / "overrides.yaml", text)
    ops = import_generated(paths, tmp_path, backend="tensorflow").ops
    with tf.Graph().as_default():
        assert ops.placeholder(dtype=1).shape == [2]
        assert ops.placeholder(dtype=1, shape=None).shape == [2]
        assert ops.placeholder(dtype=1, shape=tf.TensorShape(None)).shape.rank is None


def test_none_for_a_shape_means_what_it_does_to_tensorflow(tf_ops):
    """The table's shape has a default, which is a scalar's. The variable's has none."""
    table = {"key_dtype": tf.int64, "value_dtype": tf.int64, "value_shape": None}
    with tf.Graph().as_default():
        for make in (
            tf.raw_ops.MutableHashTableOfTensorsV2,
            tf_ops["MutableHashTableOfTensorsV2"],
        ):
            shape = make(**table).op.get_attr("value_shape")
            assert tf.TensorShape(shape).rank == 0
        for make in (tf.raw_ops.VariableV2, tf_ops["VariableV2"]):
            shape = make(shape=None, dtype=tf.int64).op.get_attr("shape")
            assert tf.TensorShape(shape).rank is None


@MODES
def test_none_is_the_default_that_an_override_sets(definitions, tmp_path, mode):
    text = "overrides: [{name: LeakyRelu, attrs: [{name: alpha, default: 0.5}]}]"
    paths = definitions, write(tmp_path / "overrides.yaml", text)
    ops, x = import_generated(paths, tmp_path, backend="tensorflow").ops, tf.constant(
        -1.0
    )
    for _ in range(3):
        assert mode(lambda: ops.leaky_relu(x, alpha=None)) == -0.5


@pytest.mark.parametrize("dtype", [None, True, 1.0, 0x7FFF, "flot"])
def test_what_is_no_dtype_is_refused(ops, dtype):
    with pytest.raises(
        (TypeError, ValueError), match=r"cast\(\): DstT must be a dtype"
    ):
        ops.cast(tf.constant(1.0), DstT=dtype)


CALLER = """\
import tensorflow as tf
from {package} import ops

x = tf.constant([1.0])
ops.leaky_relu(x, alpha=None)
ops.cast(x, DstT=3)
ops.cast(x, DstT=tf.int32)
ops.ensure_shape(x, shape=tf.TensorShape([1]))
ops.ensure_shape(x, shape=tf.TensorShape([1]).as_proto())
ops.partitioned_call([x], Tout=[1], f="by_name")
ops.as_string(x, fill=b"0")
ops.leaky_relu(x, alpha="steep")
ops.cast(x, DstT=None)
"""


@pytest.mark.parametrize(
    "command",
    [["mypy", "--ignore-missing-imports"], ["pyright", "--pythonpath", sys.executable]],
    ids=lambda command: command[0],
)
def test_type_checkers_agree(ops, command):
    folder = folder_of(ops)
    write(folder.parent / "caller.py", CALLER.format(package=folder.name))
    report = python("-m", *command, "caller.py", cwd=folder.parent, status=1)
    assert set(re.findall(r"caller.py:(\d+):.* error", report)) == {"12", "13"}, report


def test_pythons_types_mean_what_they_do_to_tensorflow(ops):
    x = tf.constant(1.0)
    for cast in (ops.cast, tf.raw_ops.Cast):
        assert cast(x=x, DstT=float).dtype == tf.float32
        assert cast(x=x, DstT=bool).dtype == tf.bool
        for kind in (int, complex):
            with pytest.raises(TypeError, match="DstT"):
                cast(x=x, DstT=kind)
