"""Operators and indexing give NumPy's results on onnxruntime."""

import operator
import random
import re
import sys

import numpy as np
import pytest
from helpers import python, write

from gen_ops.runtime import Tape

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

from onnx.reference import ReferenceEvaluator

from gen_ops.backends.onnx import Model

OPSETS = range(13, onnx.defs.onnx_opset_version() + 1)
FLOATS = ["float16", "float32", "float64"]
NARROW = ["int8", "int16", "uint8", "uint16"]
INTS = ["int32", "int64", "uint32", "uint64", *NARROW]
ORDERINGS = "lt le gt ge eq ne"
BINARY = {
    **dict.fromkeys(FLOATS, f"add sub mul truediv floordiv mod pow matmul {ORDERINGS}"),
    **dict.fromkeys(INTS, f"add sub mul floordiv mod pow matmul and_ or_ {ORDERINGS}"),
    "bool": f"add mul and_ or_ {ORDERINGS}",
}


class Cases:
    """Many results in one model, as making a session is what takes time."""

    def __init__(self, version, ops):
        self.version, self.ops = version, ops
        self.model, self.feeds, self.cases = Model(), {}, {}
        self.random = random.Random(version)
        self.numbers = np.random.default_rng(version)

    def input(self, array):
        """Each size is known, symbolic or unknown; so may the rank be."""
        name, choice = f"x{len(self.feeds)}", self.random.choice
        self.feeds[name] = array = np.asarray(array)
        shape = [choice([n, n, f"n{n}", None]) for n in array.shape]
        is_ranked = not shape or self.random.random() < 0.8
        return self.model.input(name, array.dtype, shape if is_ranked else None)

    def expect(self, label, value, wanted):
        shape = value.shape
        assert value.dtype == wanted.dtype.name, label
        for size, real in zip(shape or (), wanted.shape, strict=shape is not None):
            assert size in (real, f"n{real}", None), (label, shape)
        with self.model:
            self.cases[f"y{len(self.cases)}"] = label, self.ops.identity(value), wanted

    def check(self):
        proto = self.model.build({name: case[1] for name, case in self.cases.items()})
        assert [entry.version for entry in proto.opset_import] == [self.version]
        for got, (label, _, wanted) in zip(self.run(proto), self.cases.values()):
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), label
            if wanted.dtype.kind == "f":
                tolerance = 8 * np.finfo(wanted.dtype).resolution
                np.testing.assert_allclose(got, wanted, tolerance, err_msg=label)
            else:
                np.testing.assert_array_equal(got, wanted, err_msg=label)

    def run(self, proto):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        try:
            session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
        except onnxruntime.capi.onnxruntime_pybind11_state.Fail as error:
            # It lags behind onnx by a release. Only the newest opset is excused.
            assert self.version == OPSETS[-1] and re.search(
                "(?i)opset|IR version", str(error)
            )
            session = ReferenceEvaluator(proto)
        return map(np.asarray, session.run(None, self.feeds))

    def array(self, dtype, shape):
        if dtype == "bool":
            return np.asarray(self.numbers.random(shape) < 0.5)
        if dtype in FLOATS:
            special = [0, 0.1, -0.1, 1, -1, 2.5, -7, 30, np.inf, -np.inf, np.nan]
            pool = [*special, *self.numbers.normal(0, 9, 30)]
        else:
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            pool = [low, low + 1, high, high - 1, *range(max(low, -9), 10)]
        return np.asarray(self.numbers.choice(np.array(pool, dtype), shape))


@pytest.fixture(params=OPSETS)
def cases(request, opset):
    with np.errstate(all="ignore"):
        yield Cases(request.param, opset(request.param, "Identity").ai_onnx)


def operands(cases, name, dtype):
    shapes = [
        [(3, 4), (3, 4)],
        [(2, 1, 4), (3, 1)],
        [(9,), ()],
        [(), (9,)],
        [(0, 2), (2,)],
    ]
    if name == "matmul":
        shapes = [[(2, 3), (3, 4)], [(3,), (2, 3, 4)], [(2, 2, 3), (3,)], [(3,), (3,)]]
    a, b = (cases.array(dtype, shape) for shape in cases.random.choice(shapes))
    if name == "matmul" and dtype in FLOATS:
        a, b = (np.nan_to_num(x, posinf=2, neginf=-2).round() for x in (a, b))
    if name == "pow" and dtype in INTS:
        a, b = a % 9 - (4 if dtype[0] == "i" else 0), b % 9
    if name in ("floordiv", "mod") and dtype in INTS:
        # onnxruntime fails on these.
        overflows = (a == np.iinfo(dtype).min).any() & (b == -1)
        b = np.where((b == 0) | overflows, 3, b)
    return np.asarray(a, dtype), np.asarray(b, dtype)


def is_in_opset(name, dtype, version):
    if name in ("and_", "or_") and dtype != "bool":
        return version >= 18
    return dtype not in NARROW or version >= 14


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:the rank of")
def test_operators_agree_with_numpy(cases):
    for dtype, names in BINARY.items():
        for name in names.split():
            if is_in_opset(name, dtype, cases.version):
                function, given = getattr(operator, name), operands(cases, name, dtype)
                sides = list(map(cases.input, given))
                # One side may be data: an array, a NumPy scalar, or Python's own.
                at, forms = cases.random.randrange(4), [np.copy, lambda a: a[()]]
                if at < 2:
                    if given[at].size:
                        forms.append(np.ndarray.tolist)
                    sides[at] = cases.random.choice(forms)(given[at])
                wanted = np.asarray(function(*given))
                cases.expect(f"{name}{given}", function(*sides), wanted)
        for name, refused in (("neg", ["bool"]), ("invert", FLOATS)):
            if dtype not in refused and is_in_opset(name, dtype, cases.version):
                function, a = getattr(operator, name), cases.array(dtype, (9,))
                cases.expect(f"{name}({a!r})", function(cases.input(a)), function(a))
    cases.check()


def random_index(cases, rank):
    choice = cases.random.choice
    bounds = [None, None, None, *range(-7, 8), 2**31 - 1, 10**30, -(10**30)]

    def item():
        steps = [None, None, 1, 2, 3, -1, -1, -2, -3, 10**30, -(10**30)]
        part = slice(choice(bounds), choice(bounds), choice(steps))
        tensor = cases.numbers.integers(-2, 2, choice([(3,), (2, 1), (0,)]))
        return choice(
            [part, part, part, slice(None), choice(range(-3, 3)), choice([0, tensor])]
        )

    items = [item() for _ in range(cases.random.randint(0, rank))]
    for extra in [None] * choice([0, 0, 1, 2]) + [...] * choice([0, 1]):
        items.insert(cases.random.randint(0, len(items)), extra)
    return tuple(items)


def partly_computed(cases, item):
    """Some of the numbers become inputs of the model."""
    if isinstance(item, slice):
        bounds = (partly_computed(cases, bound) for bound in (item.start, item.stop))
        return slice(*bounds, item.step)
    is_data = isinstance(item, np.ndarray) or (type(item) is int and abs(item) < 2**31)
    if is_data and cases.random.random() < 0.25:
        return cases.input(np.asarray(item, cases.random.choice(["int32", "int64"])))
    return item


@pytest.mark.filterwarnings("ignore:the rank of")
def test_indexing_agrees_with_numpy(cases):
    while len(cases.cases) < 120:
        shape = cases.numbers.choice(
            [0, 1, 2, 3, 4, 4, 5, 5], cases.random.randint(0, 4)
        )
        array = np.arange(shape.prod(), dtype="float32").reshape(shape)
        index = random_index(cases, array.ndim)
        tensors = [item for item in index if isinstance(item, np.ndarray)]
        try:
            wanted = np.asarray(array[index])
        except IndexError:
            continue
        if len(tensors) > 1 or (tensors and not array.size):
            continue
        try:
            value = cases.input(array)[tuple(partly_computed(cases, i) for i in index)]
        except IndexError as error:
            assert tensors and "index in two steps" in str(error)
        else:
            cases.expect(f"{array.shape}{index}", value, wanted)
    cases.check()


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "float64"])
def test_floor_division_and_modulo_of_every_sign(compute, dtype):
    numbers = [-128, -7, -6, -1, 1, 2, 6, 7, 127]
    if "float" in dtype:
        numbers += [0, 0.1, -0.1, 1e-30, 5e6 + 1, np.inf, -np.inf]
    a, b = np.array(numbers[1:], dtype)[:, None], np.array(numbers, dtype)
    for function in (operator.floordiv, operator.mod):
        with np.errstate(all="ignore"):
            wanted = function(a, b)
        np.testing.assert_array_equal(compute(function, a, b), wanted, strict=True)


def test_a_large_power_of_ints_is_exact(compute):
    assert compute(lambda x: x**39, np.int64([3, -3])).tolist() == [3**39, -(3**39)]
    assert compute(lambda x: 3**x, np.int64([39, 0])).tolist() == [3**39, 1]
    assert compute(lambda x: x ** [39, 2], np.int64([3, -3])).tolist() == [3**39, 9]


@pytest.mark.parametrize("dtype", INTS)
def test_a_power_of_ints_wraps_around_as_numpys_does(compute, dtype):
    high = min(np.iinfo(dtype).max, 2**63 - 1)
    a = np.array([np.iinfo(dtype).min, high, 0, 1, 2, 3, 7], dtype)[:, None]
    b = np.array([0, 1, 2, 19, 39, 64, 101, high], dtype)
    np.testing.assert_array_equal(compute(operator.pow, a, b), a**b, strict=True)


@pytest.mark.filterwarnings("error")
def test_a_power_of_ints_keeps_its_shape(ops, compute):
    def in_a_loop(x):
        assert (x**x).shape == (2,)
        return ops.loop(2, True, [x], lambda i, go, y: (go, y**x))[0]

    assert compute(in_a_loop, np.int64([2, 3])).tolist() == [2**4, 3**9]


@pytest.mark.parametrize(
    ("function", "b", "message"),
    [
        (operator.pow, -1, "NoNegativePower"),
        (operator.floordiv, 0, "zero"),
        (operator.mod, 0, "zero"),
        (lambda a, b: a // 0, 1, "zero"),
    ],
)
def test_ints_that_have_no_result_fail_when_the_model_runs(
    compute, function, b, message
):
    with pytest.raises(Exception, match=message):
        compute(function, np.int64([2]), np.int64([b]))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda i, f: i / 2, TypeError, "use `//`"),
        (lambda i, f: 2 / i, TypeError, "use `//`"),
        (lambda i, f: i + f, TypeError, "int32 and float32.*never promoted"),
        (lambda i, f: f**i, TypeError, "never promoted"),
        (lambda i, f: i * 0.5, TypeError, "must be int32 data, not 0.5"),
        (lambda i, f: i**0.5, TypeError, "must be int32 data"),
        (lambda i, f: np.float32([1]) < i, TypeError, "must be int32 data"),
        (lambda i, f: i + 2**40, ValueError, "does not fit"),
        (lambda i, f: i**-1, ValueError, "negative power"),
        (lambda i, f: i + None, TypeError, "unsupported operand"),
        (lambda i, f: f & f, TypeError, "not 'float32'"),
        (lambda i, f: -(i > 0), TypeError, "not 'bool'"),
        (lambda i, f: 0 < i < 2, TypeError, "no data yet"),
        (lambda i, f: i[3], IndexError, "index 3 is outside an axis of size 3"),
        (lambda i, f: i[[0, -4]], IndexError, "index -4 is outside"),
        (lambda i, f: i[0, 0], IndexError, "too many"),
        (lambda i, f: i[..., ...], IndexError, "only one"),
        (lambda i, f: i[True], IndexError, "mask"),
        (lambda i, f: i[i > 0], IndexError, "mask"),
        (lambda i, f: i[f], IndexError, "made of ints"),
        (lambda i, f: i["a"], IndexError, "made of ints"),
        (lambda i, f: i[None][[0], [0]], IndexError, "GatherND"),
        (lambda i, f: i[::0], ValueError, "cannot be zero"),
        (lambda i, f: i[:: i[0]], TypeError, "step of a slice must be an int"),
        (lambda i, f: i[:i], TypeError, "must be one int"),
        (lambda i, f: i[:0.5], TypeError, "integer"),
        (lambda i, f: list(i), TypeError, "not iterable"),
        (lambda i, f: 1 in i, TypeError, "not iterable|not a container"),
    ],
)
def test_what_would_differ_from_numpy_is_refused(model_of, function, error, message):
    with pytest.raises(error, match=message):
        model_of(function, np.int32([1, 2, 3]), np.float32([1, 2, 3]))


def test_an_opset_that_lacks_the_op_is_named(opset, model_of):
    identity = opset(13, "Identity").ai_onnx.identity
    with pytest.raises(ValueError, match="BitwiseAnd of int32 needs opset 18; import"):
        model_of(lambda x: identity(x & 1), np.int32([1]))


def test_they_need_no_with_and_no_wrapper(run):
    m = Model()
    proto = m.build({"y": 1 - m.input("x", "float32", ["N"])[::-1] * 2})
    assert proto.opset_import[0].version == 13
    assert run(proto, np.float32([1, 2])).tolist() == [-3, -1]


def test_they_work_in_subgraphs(ops, compute):
    def total(x):
        def body(i, go, y):
            return i < 1, y + x[i] * x[i:][-1]

        return ops.loop(None, True, [x[0] * 0], body)[0]

    assert compute(total, np.float32([1, 2, 10])) == 30


def test_a_tape_replays_them(run):
    with Model() as m, Tape() as tape:
        x = m.input("x", "int64", [3])
        y = x[1:] * 2 + [x[0], 0]
    with Model() as second:
        again = tape.replay(y, [(x, second.input("x", "int64", [3]))])
    assert run(second.build({"y": again}), [1, 2, 3]).tolist() == [5, 6]


CALLER = """\
from typing import assert_type

import numpy as np
import onnx
from onnx_ops import ai_onnx as ops

from gen_ops.backends.onnx import Model, Value

m = Model()
x = m.input("x", "float32", ["N", 4])
n = ops.shape(x)[0]
assert_type(-(1 - x @ x) ** 2 // 3 % 2 / np.ones(4), Value)
assert_type(~(x < 1) & (0 <= x) | (x == 2), Value)
assert_type(x[0, 1:n, None, ..., -1][n][[0, 1]], Value)
assert_type(ops.reshape(x, [n, -1, 2], allowzero=True), Value)
assert_type(ops.unsqueeze(x, 0).shape, tuple[int | str | None, ...] | None)
assert_type(m.node("Gelu", x, domain="com.microsoft"), Value)
assert_type(m.inline(onnx.ModelProto(), {"x": x, "y": 1})["z"], Value)
first, second = m.node("Split", x, outputs=2)
with m.scope("layer"):
    m.save("model.onnx", {"y": np.ones(4) * x + np.float32(2) * x})
x + None
x["a"]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]],
    ids=lambda command: command[0],
)
def test_type_checkers_accept_them(cli, tmp_path, command):
    cli("import", "onnx", "--only=*[Ss]hape", "--only=Unsqueeze", "-o", "opdefs")
    cli("generate", "opdefs", "-o", "onnx_ops", "--backend", "onnx")
    write(tmp_path / "caller.py", CALLER)
    report = python("-m", *command, "caller.py", cwd=tmp_path, status=1)
    errors = [line for line in report.splitlines() if "caller.py:" in line]
    assert {line.split("caller.py:")[1][:2] for line in errors} == {"22", "23"}, report
