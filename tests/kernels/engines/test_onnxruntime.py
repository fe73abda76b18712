"""Kernels as ops of onnxruntime."""

import re

import numpy as np
import pytest

onnxruntime = pytest.importorskip("onnxruntime")
helper = pytest.importorskip("onnx.helper")

FLOAT, INT8, FLOAT16 = 1, 3, 10
ones = np.ones


def floats(*values):
    return np.array(values, "float32")


@pytest.fixture(scope="module")
def prepare(load_kit):
    """Makes a model of one node, and gives a function that runs it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 2, 4
    options.register_custom_ops_library(load_kit("kit").library_path())

    def call(op, *inputs, results=1, stated=None, **attrs):
        feeds = {f"x{i}": x for i, x in enumerate(inputs) if x is not None}
        names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
        outputs = [f"y{i}" for i in range(results)]
        graph = helper.make_graph(
            [helper.make_node(op, names, outputs, domain="kit", **attrs)],
            "test",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(x.dtype), None
                )
                for name, x in feeds.items()
            ],
            [
                (
                    helper.make_tensor_value_info(name, stated, None)
                    if stated
                    else helper.make_empty_tensor_value_info(name)
                )
                for name in outputs
            ],
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("kit", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        return lambda: session.run(None, feeds)

    return call


@pytest.fixture
def run(prepare):
    return lambda *a, **k: [y.tolist() for y in prepare(*a, **k)()]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(8,), (300, 8), (0, 8)])
def test_values(prepare, dtype, shape):
    x, weight = (
        np.random.default_rng(0).normal(size=s).astype(dtype) for s in (shape, 8)
    )
    (y,) = prepare("rms_norm", x, weight, eps=0.5)()
    assert y.dtype == dtype
    np.testing.assert_allclose(
        y, x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.5) * weight, 1e-2
    )


def test_every_dtype(prepare):
    for name in [
        "bool",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "float16",
        "float32",
        "float64",
    ]:
        x = np.array([0, 1, 100]).astype(name)
        np.testing.assert_array_equal(*prepare("copy", x)(), x, strict=True)


def test_attrs_and_their_defaults(run, prepare):
    assert run("echo") == [[-3, 0, 0, 1, 9, 1, 0, 2.5]]
    given = {"count": 7, "lambda": -0.0, "ctx": 0, "ints": [2, 3], "floats": [0.1]}
    assert run("echo", **given) == [[7, 0, 1, 0, 9, 1, 5, np.float32(0.1)]]
    tiny = [np.array([1e-3]), ones(1)]
    assert run("rms_norm", *tiny) == run("rms_norm", *tiny, eps=1e-5)
    assert (
        prepare("cast", floats(1), to=FLOAT16, stated=FLOAT16)()[0].dtype == "float16"
    )
    assert prepare("cast", ones(1, "float16"), stated=FLOAT)()[0].dtype == "float32"


def test_optional_and_ref_inputs_and_chosen_sizes(run):
    x = floats(1, 2)
    assert run("affine", x, results=2) == [[1, 2], 3]
    assert run("affine", x, None, x, results=2) == [[2, 4], 6]
    assert run("add_", x, x, reverse=1) == [[3, 3]] and x.tolist() == [1, 2]
    assert run("counted", x, np.array(5, "float32"), results=2) == [6, [1, 2]]
    assert run("compress", x[None], np.array([False, True]), results=2) == [[[2]], [1]]


@pytest.mark.parametrize(
    ("op", "inputs", "attrs", "message"),
    [
        ("rms_norm", [ones(8), ones(5)], {}, "weight must have the shape [n], not [5]"),
        ("rms_norm", [ones(1), floats(1)], {}, "rms_norm"),
        ("rms_norm", [ones(1), ones(1)], {"eps": 1}, "eps has the wrong type"),
        ("exp", [ones(1, "int32")], {}, "int32"),
        ("echo", [], {"ctx": 2}, "ctx has the wrong type"),
        ("echo", [], {"ints": [0.5]}, "ints has the wrong type"),
        (
            "echo",
            [],
            {"floats": helper.make_tensor("", FLOAT, [1], [0.5])},
            "floats has the wrong type",
        ),
        ("echo", [], {"floats": 0.5}, "floats has the wrong type"),
        ("fold", [floats(1)], {}, "parts is missing"),
        ("fold", [floats(1)], {"parts": 0}, "divides by zero"),
        ("pad", [ones(1)], {"widths": [-3, 0]}, "negative size"),
        ("pad", [ones(1)], {"mode": "wrap"}, "mode must be one of"),
        ("arange", [], {"rows": 2**40, "columns": 2**40}, "would be too large"),
        pytest.param(
            "arange",
            [],
            {"rows": 2**28, "columns": 2**28},
            "arange",
            id="out of memory",
        ),
        (
            "cast",
            [floats(1)],
            {"to": FLOAT, "stated": INT8},
            "must state that output 0 is float32",
        ),
        ("cast", [floats(1)], {"to": INT8, "stated": INT8}, "to must be one of"),
        ("cast", [floats(1)], {"stated": FLOAT, "results": 2}, "must have 1 output"),
        (
            "misbehave",
            [floats(1)],
            {"how": "throw", "results": 2},
            "the kernel says no",
        ),
        ("misbehave", [floats(1)], {"how": "worker", "results": 2}, "a worker says no"),
    ],
)
def test_a_wrong_node(run, op, inputs, attrs, message):
    with pytest.raises(Exception, match=re.escape(message)):
        run(op, *inputs, **attrs)


def test_threads(run):
    assert run("count_threads", ones(1000, "float32"), results=2) == [2, 1000]


def test_nothing_leaks(prepare, growth):
    """Only of calls that succeed, since onnxruntime itself keeps memory for errors."""
    assert growth(prepare("misbehave", floats(1), how="well", results=2)) < 8
