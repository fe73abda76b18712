"""Kernels as PyTorch ops."""

import contextlib
import math
import re

import numpy as np
import pytest

torch = pytest.importorskip("torch")
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

own = torch.ops.kit


@pytest.fixture(scope="module", autouse=True)
def ops(load_kit):
    return load_kit("kit.torch")


@pytest.fixture(autouse=True)
def _fresh():
    torch.manual_seed(0)
    torch.compiler.reset()


def rms_norm(x, weight, eps=1e-5):
    return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + eps) * weight


def leaf(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, requires_grad=True)


MASK = torch.tensor([True, False, True, False])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(8,), (300, 8), (0, 8), (2, 0), (1,) * 20 + (8,)])
def test_values(ops, dtype, shape):
    x, weight = (torch.randn(s).to(getattr(torch, dtype)) for s in (shape, shape[-1]))
    wanted = rms_norm(x.double(), weight.double(), 0.5).to(x.dtype)
    assert_close(ops.rms_norm(x, weight, eps=0.5), wanted)
    assert_close(own.rms_norm(x, weight, 0.5), wanted)


def test_every_dtype(ops):
    names = (
        "bool int8 int16 int32 int64 uint8 half bfloat16 float double cfloat cdouble"
    )
    for name in names.split():
        x = torch.tensor([0, 1, 100]).to(getattr(torch, name))
        assert_close(ops.duplicate(x), x, rtol=0, atol=0)


def test_attrs_and_their_defaults(ops):
    assert ops.echo().tolist() == [-3, 0, 0, 1, 9, 1, 0, 2.5]
    given = {"count": 7, "lambda_": -0.0, "ctx": False, "name": "a\0b", "ints": [2, 3]}
    assert ops.echo(**given, floats=[2]).tolist() == [7, 0, 1, 0, 3, 0, 5, 2]
    assert own.echo(1, -0.0, True, "").tolist() == [1, 0, 1, 1, 0, 0, 0, 2.5]
    assert own.pad(torch.ones(1), None).tolist() == [0, 1, 0]
    assert ops.cast(torch.ones(1), to=torch.float16).dtype == torch.float16
    assert (
        ops.arange(2, 1, start=2**40).tolist()
        == (2**40 + torch.arange(4).view(2, 2)).tolist()
    )


@pytest.mark.parametrize(
    "wrong",
    [
        {"count": True},
        {"count": 1.0},
        {"ctx": None},
        {"ctx": 1},
        {"lambda_": torch.ones((), requires_grad=True)},
        {"name": b"a"},
        {"ints": "12"},
        {"ints": [1.5]},
    ],
)
def test_an_attr_of_another_type(ops, wrong):
    with pytest.raises(TypeError, match="echo: .* must be"):
        ops.echo(**wrong)


def test_a_deprecated_name_warns_its_caller(ops):
    with pytest.warns(DeprecationWarning, match="Use `copy`") as caught:
        ops.clone(torch.ones(1))
    assert caught[0].filename == __file__


ones = torch.ones
WRONG_CALLS = [
    (
        lambda: own.rms_norm(ones(2, 8), ones(5)),
        "weight must have the shape [n], not [5]",
    ),
    (lambda: own.rms_norm(ones(()), ones(1)), "x must have the shape [..., n], not []"),
    (
        lambda: own.multiply(ones(2), ones(2, 1)),
        "b must have the shape [...], not [2, 1]",
    ),
    (lambda: own.swap_(ones(2), ones(3)), "b must have the shape of a"),
    (
        lambda: own.rms_norm(ones(2), ones(2).double()),
        "the dtype of x, float32, not float64",
    ),
    (lambda: own.exp(ones(2).int()), "must be one of float32, float64, not int32"),
    (lambda: own.copy(ones(2).to(torch.uint16)), "the dtype of x must be one of bool"),
    (
        lambda: own.cast(ones(2), torch.int8),
        "to must be one of float32, float16, not int8",
    ),
    (lambda: own.rms_norm(ones(2), None), "weight must be a tensor"),
    (lambda: own.pad(ones(2), None, [1]), "needs a longer list"),
    (lambda: own.pad(ones(2), None, [-3, 0]), "negative size"),
    (lambda: own.pad(ones(2), None, [2**62, 2**62]), "does not fit in 64 bits"),
    (
        lambda: own.pad(ones(2), None, [0, 0], "wrap"),
        "mode must be one of 'constant', 'edge'",
    ),
    (
        lambda: own.echo(0, 0.0, True, "", [], [3.0]),
        "each item of floats must be one of",
    ),
    (lambda: own.fold(ones(4), 0), "divides by zero"),
    (lambda: own.fold(ones(4), 3), "n % parts == 0 must hold (parts = 3, n = 4)"),
    (lambda: own.fold(ones(4), -2), "negative size"),
]


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize(("call", "message"), WRONG_CALLS)
def test_a_wrong_call(call, message, device):
    with torch.device(device), pytest.raises(RuntimeError, match=re.escape(message)):
        call()


def test_writes_are_refused_exactly_when_they_share_memory():
    random, refusals = np.random.default_rng(0), 0
    for _ in range(2000):
        memory = torch.arange(90.0)
        shape = random.integers(1, 4, random.integers(0, 4)).tolist()
        a, b = (
            memory.as_strided(
                shape, random.integers(0, 10, len(shape)).tolist(), random.integers(30)
            )
            for _ in "ab"
        )
        # Each value says where it lies.
        before = torch.stack([a, b])
        if before.unique().numel() < before.numel():
            refusals += 1
            with pytest.raises(RuntimeError, match="share memory"):
                own.swap_(a, b)
            assert torch.equal(memory, torch.arange(90.0))
        else:
            own.swap_(a, b)
            assert torch.equal(torch.stack([b, a]), before)
    assert 500 < refusals < 1500


def freed():
    x = ones(100)
    x.untyped_storage().resize_(4)
    return x


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: own.arange(-1, 1), "rows must be at least 0"),
        (lambda: own.arange(2**40, 2**40), "would be too large"),
        (lambda: own.arange(0, 2**61), "would be too large"),
        (lambda: own.arange(2**28, 2**28), "out of memory"),
        (lambda: own.multiply(ones(2), ones(2, device="meta")), "not on cpu and meta"),
        (lambda: own.exp(ones(2).to_sparse()), "x must be a dense tensor"),
        (lambda: own.exp(freed()), "the storage of x is too small"),
        (lambda: own.add_(ones(1).expand(2**40), ones(2)), "whose items share memory"),
        (lambda: own.swap_(*[ones(2)] * 2), "must not share memory"),
        (lambda: own.swap_(*[ones(4)[::2]] * 2), "must not share memory"),
        (lambda: own.misbehave(ones(9), "throw"), "misbehave: the kernel says no"),
        (lambda: own.misbehave(ones(9), "worker"), "misbehave: a worker says no"),
        (lambda: own.misbehave(ones(9), "throw int"), "not a std::exception"),
        (lambda: own.misbehave(ones(9), "axis"), "too few dimensions"),
        (lambda: own.misbehave(ones(9), "too many"), "from 0 to min(n, 4) = 4"),
        (lambda: own.misbehave(ones(9), "negative"), "chose k = -1"),
        (lambda: own.misbehave(ones(9), "twice"), "allocated a twice"),
        (lambda: own.misbehave(ones(9), "uneven"), "both 1 and 2"),
        (lambda: own.misbehave(ones(9), "forgetful"), "did not allocate b"),
    ],
)
def test_a_call_that_cannot_run(call, message):
    with pytest.raises(RuntimeError, match=re.escape(message)):
        call()


def test_nothing_leaks(growth):
    x, fill = ones(4, 4).T, torch.tensor(1.0)

    def action():
        own.pad(x, fill, [1, 2], "constant")
        for failing in (
            lambda: own.pad(x, fill, [1], "constant"),
            lambda: own.misbehave(x[0], "worker"),
        ):
            with contextlib.suppress(RuntimeError):
                failing()

    assert growth(action) < 8


def test_threads(ops):
    before = torch.get_num_threads()
    try:
        for count in (1, 2):
            torch.set_num_threads(count)
            assert list(map(int, ops.count_threads(ones(1000)))) == [count, 1000]
    finally:
        torch.set_num_threads(before)


def test_strides_and_lazy_signs(ops):
    x, weight = torch.randn(8, 6).T[::2], torch.randn(1).expand(8)
    assert_close(ops.rms_norm(x, weight), rms_norm(x, weight))
    z = torch.tensor([1 + 2j, 3 - 4j])
    assert_close(ops.copy(z.conj()), z.conj().resolve_conj())
    assert ops.copy(z.conj().imag).tolist() == [-2, 4]


def test_writing_in_place(ops):
    base = torch.zeros(2, 2)
    assert ops.add_(base[:, 0], torch.tensor([1.0, 2.0])) is None
    ops.swap_(base[:, 0], base[:, 1])
    assert base.tolist() == [[0, 1], [0, 2]]
    x = torch.tensor([1, 2, 3])
    ops.add_(x, x, reverse=True)
    assert x.tolist() == [4, 4, 4]
    z = torch.tensor([1 + 2j])
    ops.add_(z.conj(), torch.tensor([1j]))
    ops.add_(z.conj().imag, torch.tensor([10.0]))
    assert z.tolist() == [1 - 9j]
    with torch.inference_mode():
        ops.add_(fresh := torch.ones(1), torch.ones(1))
    assert fresh.tolist() == [2]


def samples():
    return [
        ("rms_norm", (leaf(8, 3).T, leaf(8), 0.1)),
        ("exp", (leaf(3),)),
        ("square", (leaf(3),)),
        ("weigh", (None, leaf(3), ones(3).double(), ones(3).double(), 1)),
        ("affine", (leaf(3), None, leaf(3))),
        ("compress", (leaf(2, 4), MASK)),
        ("pad", (ones(2, 3), ones(()), [1, 2], "constant")),
        ("add_", (ones(3), ones(3), False)),
        ("counted", (leaf(3, dtype=torch.float32), ones(()))),
        ("cast", (leaf(3, dtype=torch.float32), torch.float16)),
        ("arange", (2, 3, 0)),
    ]


@pytest.mark.parametrize("name", dict(samples()))
def test_opcheck(name):
    results = torch.library.opcheck(getattr(own, name).default, dict(samples())[name])
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize("route", ["function", "own name"])
def test_gradients(ops, route):
    ops = own if route == "own name" else ops
    assert gradcheck(ops.rms_norm, (leaf(3, 4), leaf(4)), check_batched_grad=True)
    assert gradcheck(lambda x: ops.compress(x, MASK)[0], (leaf(2, 4),))
    assert gradcheck(lambda *xs: ops.affine(*xs, None)[0], (leaf(3), leaf(3)))
    assert gradcheck(lambda x: ops.affine(x, None, None)[0], (leaf(3),))
    assert gradcheck(lambda x: ops.square(x)[0], (leaf(3),))
    assert grad_of(lambda x: ops.square(x)[0])(ones(1)).tolist() == [2]
    assert not ops.square(leaf(3))[1].requires_grad
    assert gradgradcheck(ops.exp, (leaf(3),))
    x = leaf(2, dtype=torch.float16)
    ops.cast(x, to=torch.float32).sum().backward()
    assert_close(x.grad, ones(2).half())


def test_constants(ops):
    x, shift = leaf(3), leaf(3)
    y, total = ops.affine(x, None, shift)
    y.sum().backward()
    assert shift.grad is None and not total.requires_grad
    assert not ops.affine(x.detach(), None, shift)[0].requires_grad
    x, calls = leaf(2, dtype=torch.float32), torch.zeros(())
    ops.counted(x, calls).sum().backward()
    assert (x.grad.tolist(), calls.item(), calls.requires_grad) == ([1, 1], 1, False)


def second_derivative(function, x):
    (first,) = torch.autograd.grad(function(x).sum(), x, create_graph=True)
    first.sum().backward()


def with_dual(function, x):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(forward_ad.make_dual(x, x))).tangent


def after_a_write(ops):
    weight, x = leaf(2, dtype=torch.float32), ones(2)
    y = (weight * x).sum()
    ops.add_(x, ones(2))
    y.backward()


def after_a_write_to_a_saved_input(ops):
    x = ones(2).double()
    y = ops.rms_norm(x, leaf(2)).sum()
    x += 1
    y.backward()


def jvp_of(function):
    return lambda x: torch.func.jvp(function, (x,), (x,))


def grad_of(function):
    return torch.func.grad(lambda x: function(x).sum())


@pytest.mark.parametrize("route", ["function", "own name"])
@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda ops: ops.center(leaf(3)).sum().backward(), "has no 'gradient'"),
        (lambda ops: grad_of(ops.center)(ones(3)), "has no 'gradient'"),
        (
            lambda ops: second_derivative(lambda x: ops.rms_norm(x, x), leaf(3)),
            "rms_norm_grad: it cannot",
        ),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.rms_norm(x, x)))(ones(3)),
            "rms_norm_grad: it cannot",
        ),
        (lambda ops: with_dual(ops.exp, ones(3)), "forward-mode"),
        (lambda ops: jvp_of(ops.exp)(ones(3)), "forward-mode"),
        (lambda ops: jvp_of(grad_of(ops.exp))(ones(3)), "forward-mode"),
        (lambda ops: torch.func.jacfwd(ops.exp)(ones(3)), "forward-mode"),
        (
            lambda ops: torch.compile(jvp_of(ops.exp), backend="aot_eager")(ones(3)),
            "forward-mode",
        ),
        (
            lambda ops: torch.compile(with_dual, backend="aot_eager")(ops.exp, ones(3)),
            "forward-mode",
        ),
        (
            lambda ops: with_dual(
                torch.compile(lambda x: ops.exp(x), backend="aot_eager"), ones(3)
            ),
            "(?i)forward",
        ),
        (
            lambda ops: with_dual(lambda y: ops.add_(ones(3), y), ones(3)),
            "forward-mode",
        ),
        (lambda ops: ops.add_(ones(3), ones(3, requires_grad=True)), "torch.no_grad"),
        (
            lambda ops: ops.add_(ones(3, requires_grad=True) * 2, ones(3)),
            "torch.no_grad",
        ),
        (
            lambda ops: ops.counted(ones(3), ones((), requires_grad=True)),
            "torch.no_grad",
        ),
        (
            lambda ops: ops.misshapen(ones(1, requires_grad=True)).sum().backward(),
            "its 'gradient' gives",
        ),
        (
            lambda ops: second_derivative(lambda x: ops.square(x)[0], leaf(3)),
            "no second derivative",
        ),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.square(x)[0]))(ones(3)),
            "no second derivative",
        ),
        (
            lambda ops: ops.weigh(None, leaf(3), *[ones(3).double()] * 2),
            "that its gradient needs",
        ),
        (after_a_write, "modified by an inplace operation"),
        (after_a_write_to_a_saved_input, "modified by an inplace operation"),
    ],
)
def test_a_derivative_that_cannot_be_right_raises(ops, route, ask, message):
    with pytest.raises(RuntimeError, match=message):
        ask(own if route == "own name" else ops)


@pytest.mark.parametrize("route", ["function", "own name"])
def test_torch_func(ops, route):
    ops = own if route == "own name" else ops
    x, weight = torch.randn(5, 3, 4).double(), torch.randn(4).double()

    def transforms(norm, exp):
        def loss(weight, x):
            return norm(x, weight).sin().sum()

        return [
            torch.func.grad(loss, (0, 1))(weight, x),
            torch.vmap(torch.func.grad(loss), (None, 0))(weight, x),
            grad_of(torch.vmap(lambda x: norm(x, weight).sin()))(x),
            torch.func.jacrev(norm)(x[0], weight),
            grad_of(grad_of(exp))(x),
            torch.compile(grad_of(exp), backend="aot_eager", fullgraph=True)(x),
        ]

    assert_close(transforms(ops.rms_norm, ops.exp), transforms(rms_norm, torch.exp))


def test_vmap(ops):
    x, weights = torch.randn(5, 3, 4), torch.randn(5, 4)
    for axes, arguments in [
        ((1, None), (x, weights[0])),
        ((0, 0), (x, weights)),
        ((None, 1), (x, weights.T)),
        ((0, 0), (x[:0], weights[:0])),
    ]:
        wanted = torch.vmap(rms_norm, axes)(*arguments)
        assert_close(torch.vmap(ops.rms_norm, axes)(*arguments), wanted)
    assert_close(torch.vmap(torch.vmap(ops.center))(x), x - x.mean(-1, keepdim=True))
    assert_close(torch.vmap(ops.multiply, (0, None))(x, x[0]), x * x[0])
    with pytest.raises(RuntimeError, match="x must have the shape"):
        torch.vmap(ops.rms_norm, (0, None))(ones(4), ones(4))


def test_vmap_makes_one_call_only_if_the_op_is_batched(ops):
    def count(function):
        nodes = make_fx(torch.vmap(function))(ones(5, 4)).graph.nodes
        return sum(str(node.target).startswith("kit.") for node in nodes)

    assert (count(ops.exp), count(ops.center)) == (1, 5)


def test_vmap_of_a_write(ops):
    def add(x, y):
        ops.add_(x, y)
        return x

    x = torch.zeros(2, 3)
    torch.vmap(add, (1, None))(x, torch.tensor([1.0, 2.0]))
    assert x.tolist() == [[1, 1, 1], [2, 2, 2]]
    with pytest.raises(RuntimeError, match="vmap must map"):
        torch.vmap(add, (None, 0))(ones(3), x)


def test_meta_tensors(ops):
    y = ops.pad(ones(2, 3, device="meta"), widths=[1, 2])
    assert (y.shape, y.device.type) == ((2, 6), "meta")


def test_inductor_with_dynamic_shapes(ops):
    def model(x, weight, calls):
        y = ops.counted(ops.rms_norm(x.T, weight).flatten(), calls)
        return ops.fold(y.detach(), x.shape[1]).sum() + y.sin().sum()

    compiled = torch.compile(model, dynamic=True, fullgraph=True)
    for shape, stance in ((4, 3), "default"), ((7, 5), "fail_on_recompile"):
        inputs = leaf(*shape, dtype=torch.float32), leaf(shape[0], dtype=torch.float32)
        calls = torch.zeros(())
        with torch.compiler.set_stance(stance):
            found = compiled(*inputs, calls)
        wanted = model(*inputs, calls)
        assert_close(*((y, torch.autograd.grad(y, inputs)) for y in (found, wanted)))
        assert calls.item() == 2


def test_export(ops, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x, mask):
            y, index = ops.compress(ops.pad(x, widths=[0, 1]), mask)
            ops.add_(index, index)
            return ops.exp(y), index

    size = torch.export.Dim("size")
    for strict in (False, True):
        program = torch.export.export(
            Model(),
            (ones(2, 3), MASK),
            dynamic_shapes=({1: size}, {0: size + 1}),
            strict=strict,
        )
        torch.export.save(program.run_decompositions(), tmp_path / "model.pt2")
        module = torch.export.load(tmp_path / "model.pt2").module()
        y, index = module(ones(2, 5), torch.arange(6) > 3)
        assert_close(y, torch.tensor([[math.e, 1]] * 2))
        assert index.tolist() == [8, 10]


def test_jit_trace(ops):
    layer = torch.nn.Linear(2, 2).requires_grad_(False)
    traced = torch.jit.trace(lambda x: ops.exp(layer(x)), leaf(2, dtype=torch.float32))
    assert_close(traced(ones(2)), layer(ones(2)).exp())


def test_tracers_see_the_op_itself(ops):
    for graph in (
        make_fx(lambda x: ops.exp(x))(ones(2)).graph,
        torch.fx.symbolic_trace(lambda x: ops.exp(x)).graph,
    ):
        assert own.exp.default in [node.target for node in graph.nodes]
