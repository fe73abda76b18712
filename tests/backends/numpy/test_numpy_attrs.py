"""A bundled kernel never ignores part of a call in silence."""

import inspect

import numpy as np
import pytest

import gen_ops_lib
from gen_ops.backends.numpy.bundled import bundled
from gen_ops.backends.numpy.engine import NumpyBackend
from gen_ops.runtime import Graph, Tape, spec_of, use, wrappers
from gen_ops_lib import array_ops, math_ops, nn_ops

ONE_INPUT = """
ops:
  - name: %s
    endpoints: [op, alias]
    inputs: [{name: x, type: T}]
    outputs: [{name: y, type: T}]
    attrs: [{name: T, type: type}, %s]
"""
IMAGE = np.ones([1, 2, 2, 4], "float32")
POOL = {"ksize": [1] * 4, "strides": [1] * 4, "padding": "VALID"}


@pytest.mark.parametrize("name", sorted(wrappers(gen_ops_lib)))
def test_a_kernel_takes_every_attr_of_tensorflows_op_with_its_default(tf_ops, name):
    spec = spec_of(tf_ops[name])
    parameters = inspect.signature(bundled._kernel_for(spec).function).parameters
    for attr in spec.attrs:
        if attr.name not in spec.inferred:
            default = parameters[attr.name].default
            assert default == (
                attr.default if attr.has_default else inspect.Parameter.empty
            )


@pytest.mark.parametrize(("op", "attr"), [("Relu", "max_value"), ("Softmax", "axis")])
def test_another_attr_is_refused_even_at_its_default(build, op, attr):
    """The bundled kernel is TensorFlow's op, and may not do what that default means."""
    text = ONE_INPUT % (op, f"{{name: {attr}, type: int, default: 0}}")
    ops = build(text, backend="numpy")
    for function, given in ((ops.op, {}), (ops.op, {attr: 2}), (ops.alias, {})):
        with pytest.raises(NotImplementedError, match=f"does not take the attr {attr}"):
            function([1.0], **given)


def test_a_required_attr_that_the_kernel_lacks_is_refused(build):
    ops = build(ONE_INPUT % ("Relu", "{name: cap, type: float}"), backend="numpy")
    with pytest.raises(NotImplementedError, match="does not take the attr cap"):
        ops.op([9.0], 2.0)


def test_an_optional_attr_counts_only_when_it_is_set(build):
    attrs = "{name: alpha, type: float, optional: true}, {name: k, type: int, optional: true}"
    ops = build(ONE_INPUT % ("LeakyRelu", attrs), backend="numpy")
    assert ops.op([-5.0]).tolist() == [-1]
    with pytest.raises(NotImplementedError, match="does not take the attr k"):
        ops.op([-5.0], k=1)


def test_a_users_kernel_leaves_the_bundled_op_alone(build):
    own = build(ONE_INPUT % ("Relu", "{name: floor, type: float, default: 1}")).op
    with NumpyBackend() as backend:
        backend.register(own)(lambda x: np.maximum(x, 1))
        assert (own([-1.0]).tolist(), nn_ops.relu([-1.0]).tolist()) == ([1], [0])
        backend.register("Relu")(lambda x: x)
        assert own([-1.0]).tolist() == nn_ops.relu([-1.0]).tolist() == [-1]


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "named"),
    [
        ("Cast", [np.float64(0.1)], {"DstT": "float32", "Truncate": True}, "Truncate"),
        ("MaxPool", [IMAGE], {**POOL, "data_format": "NCHW_VECT_C"}, "data_format"),
        ("MaxPool", [IMAGE], {**POOL, "ksize": [1, 1, 1, 2]}, "ksize"),
        ("RealDiv", [7, 2], {}, "T='int32'"),
        ("Reciprocal", [2], {}, "T='int32'"),
    ],
)
def test_what_is_not_implemented_is_named(tf_ops, name, inputs, attrs, named):
    with use("numpy"), pytest.raises(NotImplementedError, match=named):
        tf_ops[name](*inputs, **attrs)


def test_batch_dims(tf_ops):
    with use("numpy"):
        rows = tf_ops["GatherV2"]([[1, 2], [3, 4]], [1, 0], 1, batch_dims=1)
    assert rows.tolist() == [2, 3]


def test_an_index_that_does_not_fit_is_refused(tf_ops):
    with use("numpy"), pytest.raises(ValueError, match="index_type"):
        tf_ops["TopKV2"](np.arange(40_000), 1, index_type="int16")


def test_a_long_sum_of_halves_does_not_stall(tf_ops):
    with use("numpy"):
        assert tf_ops["Sum"](np.ones([4096, 2], "float16"), 0).tolist() == [4096] * 2


@pytest.mark.parametrize(
    ("strings", "padded"),
    [(["a"], ["", "a"]), ([b"a"], [b"", b"a"]), (np.array(["a"]), ["", "a"])],
)
def test_strings_are_padded_with_empty_strings(strings, padded):
    assert array_ops.pad(strings, [[1, 0]]).tolist() == padded


@pytest.mark.parametrize("value", [2**40, 0.1, 0.1j, True], ids=repr)
def test_pythons_types_mean_what_they_do_to_numpy(value):
    kind, array = type(value), np.array([value])
    with Tape():
        results = [math_ops.cast(array, kind), array_ops.constant([value], dtype=kind)]
    with Graph() as graph:
        recorded = math_ops.cast(array, kind)
    for result in (*results, math_ops.cast(array, kind), graph.run(recorded)):
        assert (result.dtype, result.tolist()) == (np.dtype(kind), [value])
