"""The NumPy kernels against TensorFlow's, over all of its dtypes and attrs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import gen_ops_lib
from gen_ops.runtime import spec_of, use, wrappers

tf = pytest.importorskip("tensorflow")
pytestmark = pytest.mark.filterwarnings(
    "ignore::RuntimeWarning", "ignore::DeprecationWarning", "error:.*bundled NumPy"
)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
DTYPES = [*FLOATS, *INTEGERS, "bool", "string"]
TOLERANCES = {"float16": 1e-2, "bfloat16": 6e-2}


class Draws:
    """Draws the parts of one call, whose main input has `dtype`."""

    def __init__(self, data, spec, dtype):
        self.draw, self.spec, self.dtype = data.draw, spec, dtype
        self.random = np.random.default_rng(self.int(0, 2**16))

    def int(self, low, high):
        return self.draw(st.integers(low, high))

    def one(self, *choices):
        return self.draw(st.sampled_from(choices))

    def shape(self, low=0, high=3, side=0):
        rank = self.int(low, high)
        return [self.one(2, 3, 1, 4, side) for _ in range(rank)]

    def x(self, shape=None, dtype=None):
        """Floats are halves, so that sums are exact; narrow integers overflow."""
        shape, dtype = self.shape() if shape is None else shape, dtype or self.dtype
        if dtype == "string":
            words = np.array(["", "a", b"a", "é", b"b\0"], object)
            return words[self.random.integers(0, 5, shape), ...].copy()
        limit = 120 if "int" in dtype else 4
        real, imaginary = self.random.integers(-limit, limit, [2, *shape])
        values = real + 1j * imaginary if "complex" in dtype else real
        values = values / 2 if dtype in FLOATS else values
        return np.asarray(values).astype(tf.as_dtype(dtype).as_numpy_dtype)

    def broadcast(self, count):
        shapes = arrays.mutually_broadcastable_shapes(
            num_shapes=count, max_dims=3, max_side=3
        )
        return self.draw(shapes).input_shapes

    def index(self, value, position):
        """In any dtype that the input at `position` allows."""
        attr = self.spec.attr[self.spec.inputs[position].type]
        return np.asarray(value).astype(self.one(*attr.allowed))

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def free_attrs(self):
        """Every flag, and every dtype that is chosen from a list."""
        return {
            attr.param: self.one(*attr.allowed or (False, True))
            for attr in self.spec.attrs
            if attr.name not in self.spec.inferred
            and (attr.type == "bool" or (attr.type == "type" and attr.allowed))
        }


def along_axis(d):
    x = d.x(d.shape(1))
    return [x, d.index(d.axis(x.ndim), 1)], {}


def reduction(d):
    x = d.x()
    axes = [axis - d.one(0, x.ndim) for axis in range(x.ndim) if d.one(True, False)]
    return [x, d.index(axes, 1)], {}


def cast(d):
    x, target = d.x(), d.one(*DTYPES[:-1])
    # C++ leaves the cast of a negative float to an unsigned dtype undefined.
    is_undefined = d.dtype in FLOATS and target.startswith("u")
    return [abs(x).astype(x.dtype) if is_undefined else x], {"DstT": target}


def gather(d):
    x = d.x(d.shape(1, side=1))
    axis = d.int(0, x.ndim - 1)
    batch = d.int(0, axis)
    indices = d.random.integers(0, x.shape[axis], [*x.shape[:batch], *d.shape(0, 2)])
    batch -= d.one(0, indices.ndim) if batch < indices.ndim else 0
    inputs = [x, d.index(indices, 1), d.index(axis - d.one(0, x.ndim), 2)]
    return inputs, {"batch_dims": batch}


def windowed(d, shape):
    layout, padding = d.one("NHWC", "NCHW"), d.one("SAME", "VALID", "EXPLICIT")

    def laid_out(*nhwc):
        return [nhwc["NHWC".index(axis)] for axis in layout]

    def sizes(low, high):
        return laid_out(1, d.int(low, high), d.int(low, high), 1)

    margins = [[d.int(0, 1), d.int(0, 1)] for _ in "HW"]
    explicit = np.ravel(laid_out([0, 0], *margins, [0, 0])).tolist()
    attrs = {"data_format": layout, "padding": padding, "strides": sizes(1, 3)}
    attrs["explicit_paddings"] = explicit if padding == "EXPLICIT" else []
    return d.x(laid_out(*shape)), attrs, sizes


def conv2d(d):
    depth, groups = d.int(1, 2), d.one(1, 1, 2)
    x, attrs, sizes = windowed(d, [2, 5, 6, depth * groups])
    filters = d.x([d.int(1, 3), d.int(1, 3), depth, 2 * groups])
    return [x, filters], {**attrs, "dilations": sizes(1, 2)}


def max_pool(d):
    x, attrs, sizes = windowed(d, [2, 5, 6, 3])
    return [x], {**attrs, "ksize": sizes(2, 3)}


def bias_add(d):
    x, layout = d.x(d.shape(2, 4)), d.one("NHWC", "NCHW")
    return [x, d.x([x.shape[1 if layout == "NCHW" else -1]])], {"data_format": layout}


def if_(d):
    branches = {"then_branch": lambda x: x + 1, "else_branch": lambda x: x - 1}
    # Some other dtypes of a condition make TensorFlow abort.
    cond = d.x(d.shape(0, 1), d.one("bool", "int32", "float32"))
    return [cond, [1]], {"Tout": ["int32"], **branches}


def while_(d):
    attrs = {"cond": lambda n, x: n < 3, "body": lambda n, x: [n + 1, x]}
    return [[d.int(0, 4), d.x()]], {**attrs, "parallel_iterations": d.int(1, 9)}


def shaped(make, *limits):
    return lambda d: make(d, d.shape(*limits))


UNARY = "Abs Exp Identity Inv Log Neg Reciprocal Relu Shape Sigmoid Sqrt Tanh"
BINARY = "AddV2 Greater Less Maximum Minimum Mul RealDiv SquaredDifference Sub"
CALLS = {
    **dict.fromkeys(UNARY.split(), lambda d: ([d.x()], {})),
    **dict.fromkeys(BINARY.split(), lambda d: (list(map(d.x, d.broadcast(2))), {})),
    **dict.fromkeys(["Sum", "Mean", "Max"], reduction),
    **dict.fromkeys(["ArgMax", "Cumsum", "ExpandDims"], along_axis),
    **dict.fromkeys(["Softmax", "LogSoftmax"], lambda d: ([d.x(d.shape(1, 3, 1))], {})),
    "AddN": shaped(lambda d, s: ([[d.x(s) for _ in range(d.int(1, 3))]], {})),
    "BiasAdd": bias_add,
    "Cast": cast,
    "ConcatV2": shaped(lambda d, s: ([[d.x(s), d.x(s)], d.axis(len(s))], {}), 1),
    "Const": lambda d: ([d.x(), d.dtype], {}),
    "Conv2D": conv2d,
    "EnsureShape": shaped(lambda d, s: ([d.x(s), [d.one(n, None) for n in s]], {})),
    "Equal": lambda d: ([d.x(), d.x()], {}),
    "Fill": lambda d: ([d.index(d.shape(), 0), d.x([])], {}),
    "GatherV2": gather,
    "If": if_,
    "LeakyRelu": lambda d: ([d.x()], {"alpha": d.one(0.2, -1.0, 3.0)}),
    "MatMul": lambda d: ([d.x([3, 3]), d.x([3, 3])], {}),
    "MaxPool": max_pool,
    "OneHot": shaped(
        lambda d, s: (
            [d.index(d.random.integers(-1, 4, s), 0), d.int(0, 3), d.x([]), d.x([])],
            {"axis": d.int(-1, len(s))},
        )
    ),
    "Pack": shaped(lambda d, s: ([[d.x(s), d.x(s)]], {"axis": d.axis(len(s) + 1)})),
    "Pad": shaped(
        lambda d, s: ([d.x(s), d.index(d.random.integers(0, 3, [len(s), 2]), 1)], {})
    ),
    "Pow": lambda d: ([d.x(), np.array(d.int(1, 3)).astype(d.x([]).dtype)], {}),
    "Reshape": lambda d: ([d.x(), d.index(d.one([-1], [1, -1], [-1, 2]), 1)], {}),
    "SelectV2": lambda d: (list(map(d.x, d.broadcast(3), ["bool", None, None])), {}),
    "SoftmaxCrossEntropyWithLogits": lambda d: (
        [d.x(d.one([2, 3], [2, 1], [1, 3])), d.x(d.one([2, 3], [2, 1], [3]))],
        {},
    ),
    "Split": shaped(lambda d, s: ([d.axis(len(s)), d.x(s), d.int(1, 2)], {}), 1),
    "Squeeze": lambda d: ([d.x([1, 2, 1])], {"squeeze_dims": d.one([], [0], [-1, 0])}),
    "TopKV2": shaped(
        lambda d, s: ([d.x(s), d.index(d.int(0, s[-1]), 1)], {"sorted": True}), 1
    ),
    "Transpose": shaped(
        lambda d, s: ([d.x(s), d.index(d.random.permutation(len(s)), 1)], {})
    ),
    "Unpack": lambda d: ([d.x([2] * d.int(1, 2)), 2], {"axis": d.axis(1)}),
    "While": while_,
}


def test_every_bundled_op_is_here():
    assert set(CALLS) == set(wrappers(gen_ops_lib))


def assert_same(ours, theirs):
    assert type(ours) is np.ndarray and ours.shape == tuple(theirs.shape)
    dtype, wanted = theirs.dtype.name, np.asarray(theirs.numpy())
    if dtype == "string":
        found = [v.encode() if isinstance(v, str) else v for v in ours.flat]
        assert found == np.array(theirs.numpy(), object).ravel().tolist()
        return
    assert ours.dtype.name == dtype
    if dtype not in FLOATS:
        return np.testing.assert_array_equal(ours, wanted)
    ours, wanted = ours.astype(complex), wanted.astype(complex)
    if "complex" in dtype:  # libraries spell a complex infinity in several ways
        ours, wanted = (np.where(np.isfinite(a), a, np.nan) for a in (ours, wanted))
    tolerance = TOLERANCES.get(dtype, 1e-4)
    np.testing.assert_allclose(ours, wanted, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", sorted(CALLS))
def test_a_kernel_gives_tensorflows_value_or_names_what_it_lacks(tf_ops, name):
    function, spec = tf_ops[name], spec_of(tf_ops[name])
    allowed = getattr(spec.attr.get("T"), "allowed", None) or DTYPES
    compared = []

    @settings(max_examples=settings().max_examples // 2)
    @given(st.sampled_from([d for d in DTYPES if d in allowed]), st.data())
    def check(dtype, data):
        draws = Draws(data, spec, dtype)
        inputs, attrs = CALLS[name](draws)
        attrs = {**draws.free_attrs(), **attrs}
        try:
            theirs = function(*inputs, **attrs)
        except tf.errors.OpError:
            return  # an invalid call, or one that TensorFlow has no kernel for
        try:
            with use("numpy"):
                ours = function(*inputs, **attrs)
        except NotImplementedError as error:
            assert any(f" {attr}=" in str(error) for attr in spec.attr)
            return
        for pair in zip(tf.nest.flatten(ours), tf.nest.flatten(theirs), strict=True):
            assert_same(*pair)
        compared.append(dtype)

    check()
    assert compared
