"""Wrappers under PyTorch's transforms, and under gen-ops' recordings."""

import inspect
import warnings

import pytest
from helpers import folder_of, import_generated, python, recorded, write

from gen_ops.runtime import Graph, Kernels, Tape, decompose, decomposition, use

torch = pytest.importorskip("torch")

pytestmark = pytest.mark.slow

OVERRIDES = """
overrides:
  - {name: relu, endpoints: [relu, {name: rectify, deprecated: true}]}
  - name: add
    overload: Tensor
    endpoints: [add]
    summary: Adds `other`, scaled by `alpha`.
    signature: (other, self, /, alpha)
    attrs: [{name: alpha, rename_to: scale, default: 2}]
"""
ONLY = "aten::relu aten::add.Tensor aten::topk aten::view aten::sum.dim_IntList"


@pytest.fixture(scope="module", params=[False, True], ids=["installed", "standalone"])
def small(request, imported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    paths = imported("torch", *(f"--only={key}" for key in ONLY.split()))
    overrides = write(folder / "overrides.yaml", OVERRIDES)
    options = {"backend": "torch", "standalone": request.param}
    return import_generated([paths, overrides], folder, **options).aten


def model(ops):
    def forward(x):
        top = ops.topk(ops.relu(ops.add(x, x)), 2)
        flat = ops.view(top.values, [x.shape[0] * 2])
        return ops.sum_dim_int_list(flat, [0], dtype="float64") + top.indices.sum()

    return forward


def plain(x):
    top = torch.relu(3 * x).topk(2)
    return top.values.sum(dtype=torch.float64) + top.indices.sum()


def sample(rows):
    return torch.arange(rows * 3.0).reshape(rows, 3) + 1


def test_overrides_shape_the_function_and_not_the_call(small):
    assert str(inspect.signature(small.add)).startswith("(other: ")
    assert "Adds `other`, scaled by `scale`." in small.add.__doc__
    one, ten = torch.tensor(1), torch.tensor(10)
    assert small.add(one, ten) == 12 and small.add(one, ten, scale=3) == 13


def test_autograd(small):
    x, y = sample(2).requires_grad_(), sample(2).requires_grad_()
    model(small)(x).backward()
    plain(y).backward()
    assert torch.equal(x.grad, y.grad) and x.grad.any()


@pytest.mark.parametrize("compiler", ["eager", "aot_eager"])
def test_compile_makes_one_graph_for_every_size(small, compiler):
    graphs = []

    def counting(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend(compiler)(graph, inputs)

    torch.compiler.reset()
    compiled = torch.compile(
        model(small), backend=counting, fullgraph=True, dynamic=True
    )
    for rows in (4, 5, 9):
        assert compiled(sample(rows)) == plain(sample(rows))
        model(small)(sample(rows))  # what eager calls remember must not recompile it
    assert len(graphs) == 1


def test_a_deprecated_wrapper_compiles_and_still_warns(small):
    x = torch.tensor([-1.0, 1.0])
    compiled = torch.compile(
        lambda x: small.rectify(x), backend="eager", fullgraph=True
    )
    assert compiled(x).tolist() == [0, 1]
    with pytest.warns(DeprecationWarning, match="rectify") as caught:
        small.rectify(x)
    assert caught[0].filename == __file__


def test_a_wrapper_as_an_argument_is_not_taken_for_another(aten):
    apply = torch.compile(lambda f, x: f(x, 0), backend="eager", fullgraph=True)
    x = torch.tensor([1.0, 2.0])
    assert apply(aten.cumsum, x).tolist() == [1, 3]
    assert apply(aten.cumprod, x).tolist() == [1, 2]


@pytest.mark.parametrize("strict", [False, True])
def test_export(small, strict):
    forward = model(small)

    class Model(torch.nn.Module):
        def forward(self, x):
            return forward(x)

    rows = {"x": {0: torch.export.Dim("rows", min=2)}}
    program = torch.export.export(
        Model(), (sample(4),), dynamic_shapes=rows, strict=strict
    )
    assert program.module()(sample(7)) == plain(sample(7))


def test_fx(small):
    traced = torch.fx.symbolic_trace(model(small))
    assert torch.ops.aten.topk.default in [node.target for node in traced.graph.nodes]
    assert traced(sample(3)) == plain(sample(3))


def test_vmap_meta_and_fake_tensors(small):
    batch = torch.stack([sample(2), sample(2) * 2])
    assert torch.vmap(model(small))(batch).tolist() == [plain(x) for x in batch]
    assert model(small)(sample(2).to("meta")).device.type == "meta"
    with torch._subclasses.FakeTensorMode():
        assert small.topk(torch.empty(5, 3), 2).indices.shape == (5, 2)


def test_schemas_give_the_signature(aten):
    def parameters(function):
        shown = inspect.signature(function).replace(return_annotation=inspect._empty)
        bare = [p.replace(annotation=p.empty) for p in shown.parameters.values()]
        return str(shown.replace(parameters=bare))

    assert parameters(aten.add_tensor) == "(self, other, *, alpha=1)"
    assert parameters(aten.random__from) == "(self, from_, to, *, generator=None)"
    assert "dtype='int64'" in parameters(aten.randperm)
    assert "memory_format='contiguous_format'" in parameters(aten.contiguous)
    assert "which the op may write to" in aten.relu_.__doc__


def test_what_torch_ops_takes_and_gives(aten):
    x = torch.arange(16.0).reshape(1, 4, 4)
    assert aten.max_pool2d(x, 2).shape == (1, 2, 2)
    assert aten.index_tensor(x, [None, torch.tensor([1])]).shape == (1, 1, 4)
    assert aten.random__from(torch.zeros(3), from_=5, to=6).tolist() == [5, 5, 5]
    assert aten.add_tensor(torch.tensor([1]), 2**40).item() == 2**40 + 1
    assert aten.randperm(3).dtype is torch.int64
    code = aten.result_type_tensor(x, x.double())
    assert code == torch.ops.aten.result_type.Tensor(x, x.double())
    for dtype in (code, "float64", "double", torch.float64):
        assert aten.ones([1], dtype=dtype, device="cpu").dtype is torch.float64
        assert recorded(aten.ones, [1], dtype=dtype).attrs["dtype"] == "float64"
    with pytest.raises(RuntimeError, match="dtype"):
        aten.ones([1], dtype="strided")


@pytest.mark.parametrize("kind", [int, float, complex, bool])
def test_pythons_types_mean_what_they_do_to_pytorch(aten, chained_aten, kind):
    for ones in (torch.ops.aten.ones.default, aten.ones, chained_aten.ones):
        with pytest.raises(RuntimeError, match="for argument 'dtype'"):
            ones([1], dtype=kind)
    with Graph() as graph:
        ones = aten.ones([1], dtype=kind)
    assert graph.run(ones).dtype is torch.ones(1, dtype=kind).dtype


def test_what_torch_function_returns_comes_back_as_it_is(aten):
    class Lazy:
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            return "deferred"

    assert aten.max_dim(Lazy(), 0) == aten.relu(Lazy()) == "deferred"


@pytest.mark.parametrize(
    "call",
    [
        lambda ops, x: ops.relu("x"),
        lambda ops, x: ops.relu([1.0]),
        lambda ops, x: ops.cat(x),
        lambda ops, x: ops.topk(x, 1.5),
        lambda ops, x: ops.view(x, [7]),
        lambda ops, x: ops.add_tensor(x, x, alpha=None),
    ],
)
def test_a_wrong_call_has_one_error_on_both_routes(aten, chained_aten, call):
    errors = []
    for ops in (aten, chained_aten):
        with pytest.raises(RuntimeError) as caught:
            call(ops, sample(2))
        errors.append(str(caught.value))
    assert errors[0] == errors[1]


def test_the_direct_call_is_taken(aten, monkeypatch):
    from gen_ops.backends.torch import backend

    executed = []
    execute = backend.execute
    monkeypatch.setattr(
        backend, "execute", lambda n: executed.append(n.op) or execute(n)
    )
    aten.relu(sample(1))
    with use("torch"):
        aten.topk(sample(1), 1)
    with Tape():
        aten.neg(sample(1))
    assert executed == ["neg"]


def test_a_tape_replays_writes_aliases_and_gradients(aten):
    x, sizes = sample(2), [3, 2]
    with Tape() as tape:
        same = aten.contiguous(x)
        y = aten.view(aten.mul_tensor(same, 2), sizes)
        aten.add__tensor(y, 1)
        total = aten.sum(y, dtype=torch.float64)
    sizes[0] = 7
    assert same is not x and total == 48
    new = torch.ones(2, 3, requires_grad=True)
    again = tape.replay(total, [(x, new)])
    again.backward()
    assert again == 18 and again.dtype is torch.float64 and (new.grad == 2).all()


def test_a_graph_runs_on_pytorch_or_on_kernels(aten):
    with Graph() as graph:
        x = graph.input("x", "float32")
        scaled = aten.mul_tensor(x, 2)
        top = aten.topk(aten.cat([scaled, sample(1)]), 1, dim=0)
        total = aten.sum(top.values, dtype=torch.float64)
    assert graph.run(total, {"x": sample(1)}) == 12
    assert graph.run(total, {"x": [[0, 0, 0]]}).dtype is torch.float64
    kernels = Kernels()
    kernels.register("aten::mul.Tensor")(lambda x, other: ("mul", x, other))
    assert graph.run(scaled, {"x": 1.5}, kernels) == ("mul", 1.5, 2)


def test_a_graph_keeps_a_write_whose_result_is_not_used(aten):
    with Graph() as graph:
        y = aten.clone(graph.input("x", "float32"))
        aten.mul__scalar(aten.view(y, [3]), 10)
        total = aten.sum(y)
    assert graph.run(total, {"x": sample(1)}) == 60


def test_a_graph_refuses_a_constant_that_wants_a_gradient(aten):
    with Graph(), pytest.raises(TypeError, match="gets no gradient; use Graph.input"):
        aten.relu(torch.nn.Parameter(sample(1)))


def test_a_replay_writes_to_a_buffer_that_is_fed(aten):
    x, out = sample(1), torch.zeros(1, 3)
    with Tape() as tape:
        aten.neg_out(x, out=out)
    again = tape.replay(out, [(x, x * 2), (out, torch.zeros(1, 3))])
    assert again.tolist() == [[-2, -4, -6]] and out.tolist() == [[-1, -2, -3]]
    assert "float32(1, 3)" in str(tape)


def test_decompositions(aten, build):
    extra = build(
        """
        ops:
          - name: twice
            domain: absent
            inputs: [{name: x, type: any}]
            outputs: [{name: y, type: any}]
        """,
        backend="torch",
    )
    with pytest.raises(RuntimeError, match="has no op absent::twice; load its library"):
        extra.twice(sample(1))
    decomposition(extra.twice)(lambda x: aten.add_tensor(x, x))
    assert extra.twice(sample(1)).tolist() == [[2, 4, 6]]
    decomposition(aten.square)(lambda self: aten.mul_tensor(self, self))
    with Tape() as tape, decompose():
        assert aten.square(sample(1)).tolist() == [[1, 4, 9]]
    assert list(tape.counts()) == ["aten::mul.Tensor"]


def test_a_definition_written_by_hand_keeps_its_checks(build):
    ops = build(
        """
        ops:
          - name: cumsum
            domain: aten
            order: (self, dim, *, dtype)
            inputs: [{name: self, type: T}]
            outputs: [{name: out, type: any}]
            attrs:
              - {name: T, type: type, allowed: [floating]}
              - {name: dim, type: int, minimum: 0}
              - {name: dtype, type: type, optional: true}
        """,
        backend="torch",
    )
    assert ops.cumsum([1, 2], 0, dtype=torch.float64).dtype is torch.float64
    with pytest.raises(ValueError, match="dim must be at least 0"):
        ops.cumsum(sample(1), -1)
    with pytest.raises(TypeError, match="must be any floating dtype"):
        ops.cumsum(torch.tensor([1]), 0)
    compiled = torch.compile(
        lambda x: ops.cumsum(x, 1), backend="eager", fullgraph=True
    )
    assert compiled(sample(1)).tolist() == [[1, 3, 6]]


def test_a_stale_definition_is_refused_rather_than_misread(build):
    ops = build(
        """
        ops:
          - name: sub
            domain: aten
            overload: Tensor
            inputs: [{name: other, type: any}, {name: self, type: any}]
            outputs: [{name: out, type: any}]
        """,
        backend="torch",
    )
    with pytest.raises(RuntimeError, match=r"\(other, self\).*Import the op again"):
        ops.sub_tensor(sample(1), sample(1))


def test_an_op_may_be_registered_late_and_again(cli, tmp_path):
    write(tmp_path / "ops.txt", "late::shift(Tensor x, *, int from=1) -> Tensor")
    assert cli("import", "torch", "ops.txt", "-o", "opdefs").status == 0
    ops = import_generated(tmp_path / "opdefs", tmp_path, backend="torch").late
    with pytest.raises(RuntimeError, match="has no op late::shift"):
        ops.shift(sample(1))
    for factor in (1, 10):
        with warnings.catch_warnings(action="ignore"):
            op = torch.library.custom_op(
                "late::shift",
                lambda x, _factor=factor, **given: x + _factor * given.get("from", 1),
                mutates_args=(),
                schema="(Tensor x, *, int from=1) -> Tensor",
            )
        assert op and ops.shift(torch.tensor(0), from_=2) == 2 * factor


def test_an_op_that_is_no_longer_registered_is_not_called(build):
    ops = build("ops: [{name: gone, domain: brief}]", backend="torch")
    with torch.library._scoped_library("brief", "FRAGMENT") as library:
        library.define("gone() -> ()")
        library.impl("gone", lambda: None, "CompositeExplicitAutograd")
        assert ops.gone() is None
    with pytest.raises(RuntimeError, match="has no op brief::gone"):
        ops.gone()


def test_a_package_imports_no_other_engine_and_no_compiler(aten):
    script = f"""
import sys, torch
before = set(sys.modules)
from {aten.__package__} import aten
aten.relu(torch.ones(1))
print(*set(sys.modules) - before)
"""
    loaded = python("-c", script, cwd=folder_of(aten).parent).split()
    assert "gen_ops.backends.torch" in loaded
    unwanted = "tensorflow", "onnx", "torch._dynamo", "yaml", "gen_ops.backends.numpy"
    assert not [name for name in loaded if name.startswith(unwanted)]
