"""Compiled code does what the same code does eagerly, or leaves the graph."""

import contextvars

import pytest

from gen_ops.runtime import Kernels, Tape, decompose, decomposition, use

torch = pytest.importorskip("torch")

LIMITED = """
ops:
  - name: neg
    domain: aten
    inputs: [{name: self, type: any}]
    outputs: [{name: out, type: any}]
  - name: cumsum
    domain: aten
    order: (self, dim, *, dtype)
    inputs: [{name: self, type: T}]
    outputs: [{name: out, type: any}]
    attrs:
      - {name: T, type: type, allowed: [floating]}
      - {name: dim, type: int, minimum: 0}
      - {name: dtype, type: type, optional: true, allowed: [float64]}
  - name: gelu
    domain: aten
    order: (self, *, approximate)
    inputs: [{name: self, type: any}]
    outputs: [{name: out, type: any}]
    attrs: [{name: approximate, type: string, default: 'none', allowed: ['none']}]
  - name: flip
    domain: aten
    inputs: [{name: self, type: any}]
    outputs: [{name: out, type: any}]
    attrs: [{name: dims, type: list(int), minimum: 1}]
  - name: unbind
    domain: aten
    overload: int
    output_count: false
    inputs: [{name: self, type: any}]
    outputs: [{name: parts, type: any, variadic: true, tuple: true}]
"""
X = torch.tensor([1.0, 2.0])
pytestmark = pytest.mark.slow


@pytest.fixture
def ops(build):
    torch.compiler.reset()
    return build(LIMITED, backend="torch")


@pytest.fixture
def own():
    kernels = Kernels()
    kernels.register("aten::neg")(lambda x: x * 10)
    return kernels


@pytest.mark.parametrize("is_compiled_inside", [False, True])
def test_an_open_use_is_followed_whenever_the_code_was_compiled(
    ops, own, is_compiled_inside
):
    def check():
        compiled = torch.compile(lambda x: ops.neg(x) + 1, backend="eager")
        if not is_compiled_inside:
            assert compiled(X).tolist() == [0, -1]
        for _ in range(2):
            with use(own):
                assert compiled(X).tolist() == [11, 21]
            assert compiled(X).tolist() == [0, -1]

    contextvars.Context().run(check)  # in which no `with` was ever opened


def test_a_use_inside_compiled_code(ops, own):
    def function(x):
        with use(own):
            y = ops.neg(x)
        return ops.neg(y)

    assert torch.compile(function, backend="eager")(X).tolist() == [-10, -20]


def test_a_tape_and_a_decomposition_see_compiled_calls(ops):
    compiled = torch.compile(lambda x: ops.neg(x), backend="eager")
    decomposition(ops.neg)(lambda self: self * 3)
    assert compiled(X).tolist() == [-1, -2]
    with Tape() as tape:
        compiled(X)
    assert tape.counts() == {"aten::neg": 1}
    with decompose():
        assert compiled(X).tolist() == [3, 6]


def test_a_full_graph_refuses_only_another_backend(ops, own):
    compiled = torch.compile(lambda x: ops.neg(x), backend="eager", fullgraph=True)
    with use("torch"):
        assert compiled(X).tolist() == [-1, -2]
    with use(own), pytest.raises(torch._dynamo.exc.Unsupported):
        compiled(X)


def test_calls_within_their_limits_stay_in_one_graph(ops):
    def function(x):
        y = ops.cumsum(ops.flip(x, [0]), 0, dtype=torch.float64)
        return ops.cumsum(y, 0, dtype="float64"), ops.gelu(x), ops.unbind_int(x)

    total, smooth, parts = torch.compile(function, backend="eager", fullgraph=True)(X)
    assert total.tolist() == [2, 5] and total.dtype is torch.float64
    assert torch.equal(smooth, torch.nn.functional.gelu(X))
    assert parts == ops.unbind_int(X) == (1, 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda ops, x: ops.cumsum(x, -1), ValueError, "dim must be at least 0"),
        (lambda ops, x: ops.cumsum(x.int(), 0), TypeError, "any floating dtype"),
        (lambda ops, x: ops.cumsum(x, 0, dtype=torch.int8), ValueError, "be 'float64'"),
        (lambda ops, x: ops.gelu(x, approximate="tanh"), ValueError, "be 'none'"),
        (lambda ops, x: ops.flip(x, []), ValueError, "a list of 1 or more"),
    ],
    ids=["minimum", "input's dtype", "allowed dtype", "allowed text", "length"],
)
def test_a_call_beyond_its_limits_raises_what_it_does_eagerly(
    ops, call, error, message
):
    for function in (call, torch.compile(call, backend="eager")):
        with pytest.raises(error, match=message):
            function(ops, X)
