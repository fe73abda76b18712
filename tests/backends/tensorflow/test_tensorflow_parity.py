"""Our wrappers against TensorFlow's own, over its whole registry."""

import importlib
import inspect

import numpy as np
import pytest
from helpers import import_generated

from gen_ops.runtime import TensorValue, spec_of, wrappers

tf = pytest.importorskip("tensorflow")
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.* is deprecated")]

_SAMPLES = {
    "int": 2,
    "float": 0.5,
    "bool": True,
    "string": "a",
    "type": "float32",
    "shape": [2, 2],
}


def sample_attr(attr):
    value = "float32" if "float32" in (attr.allowed or ()) else None
    value = value or (attr.allowed[0] if attr.allowed else _SAMPLES[attr.kind])
    if attr.is_list:
        return [value] * max(attr.minimum or 0, 1)
    return max(value, attr.minimum) if attr.minimum else value


def sample_call(spec, tensor):
    """Arguments by engine name, made from the spec alone."""
    values = {
        attr.name: sample_attr(attr)
        for attr in spec.attrs
        if attr.name in spec.inferred or not attr.has_default
    }
    arguments = {k: v for k, v in values.items() if k not in spec.inferred}
    # TensorFlow's own ApiDefs change these two defaults, and the registry does not say so.
    arguments.update({k: False for k in ("adaptative", "adaptive") if k in spec.attr})
    for arg in spec.inputs:
        dtypes = values[arg.type] if arg.type in spec.inferred else arg.type
        if arg.is_list:
            dtypes = dtypes if arg.is_mixed else [dtypes] * values[arg.count]
            arguments[arg.name] = [tensor(dtype) for dtype in dtypes]
        else:
            arguments[arg.name] = tensor(dtypes)
    return arguments


def call_raw(spec, arguments):
    function = getattr(tf.raw_ops, spec.name)
    known = inspect.signature(function).parameters
    return function(**{k if k in known else f"{k}_": v for k, v in arguments.items()})


def call_ours(function, arguments):
    spec = spec_of(function)
    names = {member.name: member.param for member in (*spec.attrs, *spec.inputs)}
    return function(**{names[key]: value for key, value in arguments.items()})


def comparable(tf_ops):
    for name, function in sorted(tf_ops.items()):
        spec = spec_of(function)
        needed = [attr.kind for attr in spec.attrs if not attr.has_default]
        if hasattr(tf.raw_ops, name) and set(needed) <= set(_SAMPLES):
            yield function, spec


def in_other_forms(spec, arguments):
    """With None for every default, dtypes by number, shapes as protos and text as bytes."""
    forms = {
        "type": lambda name: tf.as_dtype(name).as_datatype_enum,
        "shape": lambda shape: tf.TensorShape(shape).as_proto(),
        "string": str.encode,
    }
    changed = {}
    for attr in spec.attrs:
        value, form = arguments.get(attr.name), forms.get(attr.kind, lambda v: v)
        if value is not None:
            changed[attr.name] = list(map(form, value)) if attr.is_list else form(value)
        elif attr.name not in spec.inferred:
            changed[attr.name] = None
    return arguments | changed


@pytest.mark.parametrize("restate", [lambda spec, arguments: arguments, in_other_forms])
def test_node_defs_equal_those_of_raw_ops(tf_ops, restate):
    def node_def(spec, call):
        with tf.Graph().as_default() as graph:
            call(restate(spec, sample_call(spec, tf.compat.v1.placeholder)))
        return graph.get_operations()[-1].node_def

    compared = 0
    for function, spec in comparable(tf_ops):
        try:
            theirs = node_def(spec, lambda a, s=spec: call_raw(s, a))
        except (TypeError, ValueError, NotImplementedError, tf.errors.OpError):
            continue  # the samples do not suit this op
        for _ in range(2):  # a repeated call takes a shorter way
            assert node_def(spec, lambda a, f=function: call_ours(f, a)) == theirs
        compared += 1
    print(compared, "NodeDefs compared")
    assert compared >= (1157 if restate is in_other_forms else 1158)  # on 2.22


@pytest.mark.parametrize("restate", [lambda spec, arguments: arguments, in_other_forms])
def test_eager_results_equal_those_of_raw_ops(tf_ops, restate):
    def tensor(dtype):
        if dtype.startswith(("float", "complex")):
            return tf.constant([[0.75, 0.25], [0.25, 0.5]], dtype)
        return tf.constant({"string": "1", "bool": True}.get(dtype, 1), dtype)

    # Kernels of other families abort the process when their inputs make no sense.
    modules = ("math_ops", "linalg_ops", "bitwise_ops", "special_math_ops")
    functions = {
        name
        for module in modules
        for name in vars(importlib.import_module(f"tensorflow.python.ops.gen_{module}"))
    }
    compared = 0
    for function, spec in comparable(tf_ops):
        if spec.stateful or spec.name not in functions or "Quantize" in spec.name:
            continue
        try:
            arguments = restate(spec, sample_call(spec, tensor))
            theirs = tf.nest.flatten(call_raw(spec, arguments))
        except (TypeError, ValueError, tf.errors.OpError):
            continue
        for _ in range(2):  # a repeated call takes a shorter way
            ours = tf.nest.flatten(call_ours(function, arguments))
            assert [x.dtype for x in ours] == [x.dtype for x in theirs], spec
            for mine, other in zip(ours, theirs):
                # An output that is not computed is left as it lay in memory.
                if other.shape.rank or len(theirs) == 1:
                    np.testing.assert_array_equal(mine, other, str(spec))
        compared += 1
    print(compared, "results compared")
    assert compared >= 142  # and one more with oneDNN off


def their_functions():
    """The `gen_*_ops` function behind each op of `tf.raw_ops`."""
    return {
        name: inspect.unwrap(function)
        for name, function in vars(tf.raw_ops).items()
        if name[0].isupper() and callable(function)
    }


def plain_default(value):
    if isinstance(value, TensorValue):
        return value.dtype, value.shape, value.values
    if isinstance(value, (list, tuple)):
        return tuple(map(plain_default, value))
    if isinstance(value, tf.DType):
        return value.name
    if isinstance(value, float):
        return pytest.approx(value, rel=1e-5)  # TensorFlow prints six digits
    if hasattr(value, "tensor_shape"):
        array = tf.make_ndarray(value)
        return array.dtype.name, array.shape, tuple(array.tolist())
    return value


def test_signatures_equal_those_of_tensorflow(corpus, imported):
    folder = imported("tensorflow", "--api-defs", corpus / "base_api")
    ours = wrappers(import_generated(folder, folder.parent, positional_attrs=True))
    compared = 0
    for name, theirs in their_functions().items():
        if name in ours:
            mine, other = (
                [
                    (p.name, p.kind, p.default)
                    for p in inspect.signature(f).parameters.values()
                ]
                for f in (ours[name], theirs)
            )
            assert plain_default(mine) == plain_default(other), name
            compared += 1
    print(compared, "signatures compared")
    assert compared >= len(their_functions()) - 64  # less those that are SKIP
