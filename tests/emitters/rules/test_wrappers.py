"""Wrappers that check, allocate and return, on the real engine and in both styles."""

import inspect
import typing

import pytest
from helpers import assert_lints_clean, folder_of
from torch_files import assert_mergeable

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
pytestmark = pytest.mark.slow

GEMM = """
- name: gemm
  signature: (a, b, out)
  returns: out
  checks: [k % 16 == 0]
  inputs:
    - {name: a, shape: [m, k]}
    - {name: b, shape: [k, n]}
    - {name: out, shape: [m, n], like: a, default: null}
  attrs: [{name: fast, default: true}]
"""


@pytest.fixture
def gemm(lab, style):
    def kernel(out, a, b, m, n, fast):
        out.copy_(a @ b)

    lab.define(
        "gemm(Tensor! out, Tensor a, Tensor b, SymInt m, SymInt n, bool fast) -> ()",
        kernel,
    )
    return lab.imported(GEMM, style=style).gemm


def test_it_checks_allocates_passes_and_returns(lab, gemm):
    assert list(inspect.signature(gemm).parameters) == ["a", "b", "out"]
    assert typing.get_type_hints(gemm)["out"] == torch.Tensor | None
    a, b = torch.ones(2, 16, dtype=float), torch.ones(16, 3, dtype=float)
    result = gemm(a, b)
    assert result.equal(a @ b) and result.dtype is torch.float64
    assert lab.calls[0][3:] == (2, 3, True)
    out = torch.empty(2, 3, dtype=torch.float32)
    assert gemm(a, b, out) is out and out.eq(16).all()
    assert gemm(a[:0], b).shape == (0, 3)
    assert gemm(a.to("meta"), b.to("meta")).is_meta


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(16,), (16, 3)], "a must have 2 dimensions, not 1"),
        ([(2, 16), (32, 3)], r"b must have the shape \[k, n] = \[16, 3], not \[32, 3]"),
        ([(2, 15), (15, 3)], "k % 16 == 0 must hold for a, but k = 15"),
        (
            [(2, 16), (16, 3), (3, 2)],
            r"out must have the shape \[m, n] = \[2, 3], not \[3, 2]",
        ),
        ([(2, 16), (16, 3), (2, 3, 1)], r"out must .* not \[2, 3, 1]"),
    ],
)
def test_a_call_that_breaks_a_rule_never_reaches_the_op(lab, gemm, shapes, message):
    with pytest.raises(ValueError, match=rf"^gemm\(\): {message}$"):
        gemm(*map(torch.ones, shapes))
    assert lab.calls == []


def counted(function, **options):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    torch.compiler.reset()
    return torch.compile(function, backend=backend, fullgraph=True, **options), graphs


def test_one_graph_serves_several_sizes(gemm):
    compiled, graphs = counted(lambda a, b: gemm(a, b) + 1, dynamic=True)
    for m, k, n in ((2, 16, 3), (5, 32, 7), (4, 48, 4)):
        assert compiled(torch.ones(m, k), torch.ones(k, n)).equal(
            torch.full((m, n), k + 1.0)
        )
    assert len(graphs) == 1
    for shapes in (((2, 16), (32, 3)), ((2, 15), (15, 3))):
        with pytest.raises(RuntimeError, match=r"gemm\(\): "):
            compiled(*map(torch.ones, shapes))


@torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)
def test_sizes_that_depend_on_data(gemm):
    def model(a, b, columns, rows):
        return gemm(a[:, columns], b[rows])

    compiled, graphs = counted(model, dynamic=True)
    a, b, first = torch.ones(2, 40), torch.ones(40, 3), lambda n: torch.arange(40) < n
    for k in (16, 32):
        assert compiled(a, b, first(k), first(k)).equal(torch.full((2, 3), float(k)))
    assert len(graphs) == 1
    for columns, rows in ((16, 32), (15, 15)):
        with pytest.raises(RuntimeError, match="Runtime assertion failed"):
            compiled(a, b, first(columns), first(rows))


@torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)
def test_conditions_of_every_kind_on_sizes_that_depend_on_data(lab, style):
    lab.define(
        "pad(Tensor! out, Tensor x, SymInt least) -> ()", lambda out, x, least: None
    )
    pad = lab.imported(
        """
        - name: pad
          signature: (x, least)
          returns: out
          checks: [not 3 <= n < 5 and (n % 2 == 0 or n > 6)]
          inputs:
            - {name: x, shape: [n]}
            - {name: out, like: x, shape: [max(n, least, 1) + ceil_div(n, 4)], fill: 0}
        """,
        style=style,
    ).pad
    compiled, graphs = counted(lambda x: pad(x[x > 0], 5), dynamic=True)
    for n, size in ((0, 5), (2, 6), (6, 8), (7, 9)):
        assert compiled(n - torch.arange(9.0)).shape == (size,)
    assert len(graphs) == 1
    for n in (1, 4, 5):
        with pytest.raises(RuntimeError, match="Runtime assertion failed"):
            compiled(n - torch.arange(9.0))


def test_export_keeps_sizes_dynamic(gemm):
    model = type("Model", (torch.nn.Module,), {"forward": lambda _, a, b: gemm(a, b)})()
    free = torch.export.Dim.DYNAMIC
    examples, dynamic = (torch.ones(2, 16), torch.ones(16, 3)), ({0: free}, {1: free})
    exported = torch.export.export(model, examples, dynamic_shapes=dynamic).module()
    assert exported(torch.ones(5, 16), torch.ones(16, 7)).shape == (5, 7)


def test_added_parameters_fills_and_chained_allocations(lab, style):
    lab.define(
        "top(Tensor! values, Tensor! seen, Tensor x, Tensor? bias, int? mode=None, "
        "int group=4) -> (Tensor total, int unused)",
        lambda values, seen, x, *rest: (x.sum(), 0),
    )
    module = lab.imported(
        """
        - name: top
          signature: (x, k, *, kind)
          returns: [seen, total, values]
          inputs:
            - {name: x, shape: [..., _, n]}
            - {name: bias, default: null, shape: [n]}
            - {name: values, like: seen, shape: [..., k, n // group], dtype: kind, fill: 0}
            - {name: seen, like: x, dtype: int8, fill: -1}
        """,
        style=style,
    )
    x = torch.ones(8, 3, 2, 5).permute(3, 2, 1, 0)
    seen, total, values = module.top(x, 6, kind=torch.int32)
    assert seen.equal(torch.full(x.shape, -1)) and seen.dtype is torch.int8
    assert values.equal(torch.zeros(5, 2, 6, 2)) and values.dtype is torch.int32
    assert seen.is_contiguous() and total == 240
    assert lab.calls[0][3:] == (None,)
    with pytest.raises(ValueError, match="x must have at least 2 dimensions, not 1"):
        module.top(torch.ones(3), 1, kind=torch.int32)
    (
        assert_mergeable(module)
        if style == "plain"
        else assert_lints_clean(folder_of(module))
    )


def test_a_parameter_has_the_callers_value_and_an_absent_input_is_not_checked(
    lab, style
):
    lab.define(
        "f(Tensor x, Tensor? y, Tensor z, int from, int[2] stride) -> int", lambda *_: 1
    )
    f = lab.imported(
        """
        - name: f
          returns: []
          checks: [from_ == 0 or n % from_ == 0]
          inputs:
            - {name: x, shape: [..., from_, n, n], rename_to: len}
            - {name: y, shape: [..., _, 2], rename_to: batch}
            - {name: z, shape: "[n // stride[1]]", rename_to: n}
        """,
        style=style,
    ).f
    x, z = torch.ones(7, 2, 4, 4), torch.ones(2)
    assert f(x, None, z, 2, 2) is f(x, torch.ones(7, 9, 2), z, 2, [9, 2]) is None
    assert f(x[:, :0], None, z, 0, 2) is None
    for arguments, message in (
        ((x, None, z, 4, 2), r"len must have the shape \[\.\.\., from_, n_, n_]"),
        ((x[..., :3], None, z, 2, 2), r"= \[7, 2, 4, 4], not \[7, 2, 4, 3]"),
        (
            (x, torch.ones(6, 9, 2), z, 2, 2),
            r"batch must .* = \[7, 9, 2], not \[6, 9, 2]",
        ),
        ((x, torch.ones(2), z, 2, 2), "batch must have at least 2 dimensions"),
        ((x, None, z, 2, [2]), "stride must have at least 2 items, not 1"),
        ((x, None, z, 2, 4), r"n must have the shape \[n_ // stride\[1]] = \[1]"),
    ):
        with pytest.raises(ValueError, match=message):
            f(*arguments)
    assert len(lab.calls) == 3


def test_symbolic_attrs_pass_type_checkers_and_any_tracer(lab, style):
    schema = (
        "f(Tensor! out, Tensor x, Tensor y, SymInt g, SymBool on, Scalar s) -> Tensor"
    )
    lab.define(schema, lambda out, x, *_: x + 1, "CPU")
    module = lab.imported(
        """
        - name: f
          signature: (x, y, g, on, s)
          returns: out
          checks: [on, s > 0]
          inputs:
            - {name: x, shape: [n]}
            - {name: y, shape: [m]}
            - {name: out, like: x, shape: [max(n, m), ceil_div(4, g), g]}
          outputs: [{name: output, like: x, shape: [min(n, ceil_div(n, g))]}]
        """,
        style=style,
    )
    (
        assert_mergeable(module)
        if style == "plain"
        else assert_lints_clean(folder_of(module))
    )
    traced = make_fx(lambda x, y: module.f(x, y, 3, True, 1), tracing_mode="symbolic")
    assert traced(torch.ones(5), torch.ones(7))(torch.ones(9), torch.ones(2)).shape == (
        9,
        2,
        3,
    )


@torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)
def test_a_minimum_may_apply_to_a_size_that_depends_on_data(lab):
    lab.define("f(Tensor! x, SymInt k) -> ()")
    attr = "{name: k, type: int | object(torch.SymInt), minimum: 1}"
    members = f"inputs: [{{name: x, type: any, ref: true}}], attrs: [{attr}]"
    f = lab.load(f"ops: [{{name: f, domain: LAB, {members}}}]").f
    compiled, _ = counted(lambda x: f(x, x[x > 0].shape[0]))
    compiled(torch.ones(3))
    assert lab.calls[-1][1] == 3
    with pytest.raises(ValueError, match="k must be at least 1, but k = 0"):
        f(torch.ones(1), 0)


def test_checks_run_before_a_size_is_computed(lab, style):
    lab.define("f(Tensor! out, Tensor x, int g) -> ()")
    overrides = """
    - name: f
      signature: (x, g)
      checks: g > 0
      inputs: [{name: x, shape: [n]}, {name: out, like: x, shape: [n // g]}]
    """
    with pytest.raises(ValueError, match="g > 0 must hold, but g = 0"):
        lab.imported(overrides, style=style).f(torch.ones(4), 0)


def test_an_allocated_tensor_has_the_dtype_that_its_type_states(lab, style):
    lab.define("f(Tensor! index, Tensor! y, Tensor x, Tensor w) -> ()")
    text = """
    ops:
      - name: f
        domain: LAB
        signature: (x, w)
        returns: [index, y]
        inputs:
          - {name: index, type: int64, ref: true, like: x}
          - {name: y, type: T, ref: true, like: x}
          - {name: x, type: any}
          - {name: w, type: T}
        attrs: [{name: T, type: type}]
    """
    results = lab.load(text, style=style).f(
        torch.ones(2), torch.ones(1, dtype=torch.half)
    )
    assert [result.dtype for result in results] == [torch.int64, torch.half]


def test_the_default_style_carries_rules_into_methods_aliases_and_tapes(lab):
    from gen_ops.runtime import Tape

    lab.define(
        "twice(Tensor! out, Tensor x) -> ()", lambda out, x: [out.copy_(2 * x), None][1]
    )
    package = lab.imported(
        """
        - name: twice
          signature: (x, kind)
          endpoints: [twice, {name: old.double, deprecated: true}]
          methods: [twice]
          returns: [out, x]
          inputs: [{name: out, like: x, dtype: kind}]
        """,
        style="chain",
    )
    x = torch.ones(2)
    with Tape() as tape:
        result = package.TensorMethods.twice(x, "int64")
    assert result.out.dtype is torch.int64 and result.x is x and len(tape.nodes) == 1
    with pytest.warns(DeprecationWarning):
        assert package.old.double(x, torch.int8).out.tolist() == [2, 2]
    assert_lints_clean(folder_of(package))
