"""Each NumPy kernel, against TensorFlow over the range of its attrs."""

import itertools

import numpy as np
import pytest

import gen_ops_lib
from gen_ops.backends.numpy import backend
from gen_ops.runtime import spec_of, use, wrappers
from gen_ops_lib import array_ops, math_ops, nn_ops

OPS = wrappers(gen_ops_lib)
FLOATS, NUMBERS = ["float32", "float64"], ["float32", "float64", "int32", "int64"]
BOTH, AXES = [False, True], [0, 1, -1]
PADDINGS = ["SAME", "VALID"]
RANDOM = np.random.default_rng(0)


def data(*shape, dtype="float32"):
    return (RANDOM.standard_normal(shape or (4, 6)) * 3).astype(dtype)


def each(dtypes, *shape):
    return [data(*shape, dtype=dtype) for dtype in dtypes]


def grid(*inputs, **attrs):
    """Every combination of the listed values."""
    for values in itertools.product(*inputs, *attrs.values()):
        yield values[: len(inputs)], dict(zip(attrs, values[len(inputs) :]))


def pairs(dtypes):
    return [((data(dtype=d), data(6, dtype=d)), {}) for d in dtypes]


def steps(*sizes):
    return [[1, height, width, 1] for height, width in sizes]


def double(x):
    return math_ops.multiply(x, 2.0)


BINARY = "AddV2 Sub Mul Maximum Minimum SquaredDifference Equal Less Greater"
UNARY = "Exp Tanh Sigmoid Reciprocal Inv Relu Softmax LogSoftmax"
REDUCED = [*AXES, [0, 1], []]
IMAGES = [data(2, 7, 6, 3)]
CALLS = {
    **{name: pairs(NUMBERS) for name in BINARY.split()},
    **{name: grid(each(FLOATS)) for name in UNARY.split()},
    **{name: grid(each(NUMBERS)) for name in ("Neg", "Abs", "Identity")},
    **{name: grid(map(abs, each(FLOATS))) for name in ("Log", "Sqrt")},
    "RealDiv": pairs(FLOATS),
    "Pow": grid([abs(data())], [data(), 2]),
    "SelectV2": grid([data() > 0, True], [data()], [data(6), 0]),
    "AddN": grid([[data()], [data(), data(), data()]]),
    "MatMul": [
        *grid([data(3, 3)], [data(3, 3)], transpose_a=BOTH, transpose_b=BOTH),
        *grid([data(dtype="int32")], [data(6, 2, dtype="int32")]),
    ],
    "Cast": grid(each([*NUMBERS, "bool"]), [*NUMBERS, "bool"]),
    "Sum": grid(each(NUMBERS), REDUCED, keepdims=BOTH),
    "Mean": grid(each(FLOATS), REDUCED, keepdims=BOTH),
    "Max": grid([*each(NUMBERS), data(0, 2)], REDUCED, keepdims=BOTH),
    "ArgMax": grid(each(NUMBERS), AXES, output_type=["int32", "int64"]),
    "Cumsum": grid(each(NUMBERS), AXES, exclusive=BOTH, reverse=BOTH),
    "Const": grid([1, [[1, 2]], []], dtype=NUMBERS),
    "EnsureShape": grid([data()], [None, [4, 6], [None, 6], [-1, -1]]),
    "Shape": grid([data(), 1], out_type=["int32", "int64"]),
    "Reshape": grid([data()], [[-1], [2, -1, 3], np.int64([24])]),
    "Transpose": grid([data(2, 3, 4)], itertools.permutations(range(3))),
    "ExpandDims": grid([data()], [*AXES, 2]),
    "Squeeze": grid([data(1, 2, 1)], axes=[[], [0], [-1], [0, 2]]),
    "Fill": grid([[2, 3], [0], []], [1, 2.5, True]),
    "ConcatV2": grid([[data(), data()]], AXES),
    "Split": grid([data()], AXES, [1, 2]),
    "Pack": grid([[data()], [data(), data()]], axis=[*AXES, 2]),
    "Unpack": grid([data(3, 3)], [3], axis=AXES),
    "GatherV2": grid([data()], [2, [3, 0], [[1], [1]]], AXES),
    "OneHot": grid([[0, 2, 5, -1], [[1], [0]]], [3], [1.0], [-1.0], axis=AXES),
    "Pad": grid([data()], [[[0, 0], [0, 0]], [[1, 2], [0, 3]]]),
    "LeakyRelu": grid(each(FLOATS), alpha=[0, 0.2, -1, 2]),
    "SoftmaxCrossEntropyWithLogits": grid([data()], [nn_ops.softmax(data())]),
    "BiasAdd": grid([data(2, 3, 3, 3)], [data(3)], data_format=["NHWC", "NCHW"]),
    "TopKV2": grid(each(NUMBERS), [0, 1, 4, 6]),
    "Conv2D": [
        *grid(
            IMAGES,
            [data(3, 2, 3, 4), data(1, 1, 3, 1)],
            strides=steps((1, 1), (2, 3)),
            padding=PADDINGS,
        ),
        *grid(IMAGES, [data(2, 2, 3, 1)], dilations=steps((2, 3)), padding=PADDINGS),
    ],
    "MaxPool": grid(
        IMAGES,
        window=steps((2, 2), (3, 1)),
        strides=steps((1, 1), (2, 3)),
        padding=PADDINGS,
    ),
    "If": grid(BOTH, [[data()]], [["float32"]], [double], [math_ops.negative]),
    "While": grid([[1.0], [99.0]], [lambda x: math_ops.less(x, 9.0)], [double]),
}


def arrays(result):
    return list(result) if isinstance(result, (list, tuple)) else [result]


def test_every_bundled_op_has_a_kernel_and_calls_here():
    assert set(CALLS) == set(OPS)
    assert all(backend.supports(spec_of(function)) for function in OPS.values())


@pytest.mark.filterwarnings("ignore:inv")
@pytest.mark.parametrize("name", sorted(CALLS))
def test_kernel_agrees_with_tensorflow(name):
    pytest.importorskip("tensorflow")
    for args, kwargs in CALLS[name]:
        ours = arrays(OPS[name](*args, **kwargs))
        with use("tensorflow"):
            theirs = arrays(OPS[name](*args, **kwargs))
        for mine, other in zip(ours, theirs, strict=True):
            assert type(mine) is np.ndarray
            other = np.asarray(other)
            assert (mine.dtype, mine.shape) == (other.dtype, other.shape)
            np.testing.assert_allclose(mine, other, rtol=1e-4, atol=1e-4)


def test_channels_first_convolution_is_the_transpose_of_channels_last():
    x, filters = data(2, 7, 6, 3), data(3, 2, 3, 4)
    last = nn_ops.conv2d(x, filters, strides=[1, 2, 3, 1])
    first = nn_ops.conv2d(
        x.transpose(0, 3, 1, 2), filters, strides=[1, 1, 2, 3], data_format="NCHW"
    )
    np.testing.assert_allclose(first.transpose(0, 2, 3, 1), last, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: array_ops.ensure_shape([1], [2]), "expected shape"),
        (lambda: array_ops.gather([1], [-1], 0), "indices must be"),
        (lambda: array_ops.unstack([1, 2], 3), "has size 2"),
        (lambda: array_ops.gather([1], [0], 5), r"gather\(\): an axis.*\(1,\)"),
        (lambda: nn_ops.top_k(1, 1), "an axis or index does not suit"),
        (lambda: nn_ops.top_k([1], 2), "k must be"),
        (lambda: nn_ops.bias_add([[1.0]], [1.0, 2.0]), "does not fit"),
        (lambda: nn_ops.max_pool(IMAGES[0], window=[2] * 4), "1 for batch"),
        (lambda: math_ops.mat_mul([1], [1]), "two matrices"),
        (lambda: math_ops.add_n([[1], [1, 2]]), "one shape"),
    ],
)
def test_kernels_refuse_what_numpy_would_let_pass(call, message):
    with pytest.raises(ValueError, match=message):
        call()
