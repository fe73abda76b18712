"""The fake kernels that the rules of outputs register."""

import pytest
from helpers import python, write

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

POOL = """
- name: pool
  inputs: [{name: x, shape: [..., n]}]
  attrs: [{name: stride, default: [5, 5]}]
  outputs:
    - {name: y, like: x, dtype: dtype, shape: "[..., max(n // stride[1], least, 1)]"}
    - {name: index, like: x, dtype: int64}
"""


@pytest.fixture
def pool(lab, style):
    def kernel(x, stride=(2, 2), dtype=None, *, least=0):
        size = max(x.shape[-1] // stride[1], least, 1)
        return x[..., :size].to(dtype, copy=True).contiguous(), x.long().contiguous()

    schema = (
        "pool.dim(Tensor x, int[2] stride=2, ScalarType? dtype=None, *, int least=0) "
        "-> (Tensor y, Tensor index)"
    )
    lab.define(schema, kernel, "CPU")
    return lab.imported(POOL, style=style).pool_dim


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [((), {}), ((3, torch.float64), {}), (([1, 20],), {"least": 4})],
)
def test_it_agrees_with_the_kernel(lab, pool, arguments, keywords):
    """With no stride, the op's own default counts, and not the override's."""
    x, op = torch.ones(2, 3, 12), lab.ops.pool.dim
    torch.library.opcheck(op, (x, *arguments), keywords)
    for real, fake in zip(*(op(t, *arguments, **keywords) for t in (x, x.to("meta")))):
        assert (fake.shape, fake.dtype, fake.is_meta) == (real.shape, real.dtype, True)


@torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)
def test_inductor_makes_one_graph_even_if_sizes_depend_on_data(pool):
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x: pool(x[x > 0])[0] + 1, fullgraph=True, dynamic=True
    )
    assert compiled(torch.ones(20)).shape == (4,)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert compiled(torch.ones(3)).shape == (1,)
        assert compiled(torch.arange(31.0)).shape == (6,)


def test_a_keyword_that_python_reserves(lab, style):
    lab.define("f(Tensor x, *, int lambda=3) -> Tensor", key="CPU")
    rule = "[{name: f, outputs: [{name: output, like: x, shape: [lambda_]}]}]"
    f, x = lab.imported(rule, style=style).f, torch.ones(1, device="meta")
    assert (f(x).shape, f(x, lambda_=5).shape) == ((3,), (5,))


def test_it_replaces_another_and_skips_an_op_that_the_build_lacks(lab, style):
    @torch.library.custom_op(f"{lab.name}::grow", mutates_args=())
    def grow(x: torch.Tensor) -> torch.Tensor:
        return x.repeat(2)

    grow.register_fake(lambda x: x.new_empty(0))
    lab.define("in_cpp(Tensor x) -> Tensor", lambda x: x.new_empty(0), "Meta")
    lab.define(
        "composite(Tensor x) -> Tensor",
        lambda x: x.repeat(2),
        "CompositeImplicitAutograd",
    )
    lab.define("partial(Tensor x) -> (Tensor, Tensor)", lambda x: (x + 1, x + 1), "CPU")
    text = """
    x-rule: &rule
      domain: LAB
      inputs: [{name: x, type: any, shape: [n]}]
      outputs: [{name: y, type: any, like: x, shape: [2 * n]}]
    ops:
      - {name: grow, <<: *rule}
      - {name: grow, overload: absent, <<: *rule}
      - {name: in_cpp, <<: *rule, visibility: hidden}
      - {name: absent, <<: *rule}
      - {name: composite, <<: *rule}
      - {name: partial, <<: *rule, outputs: [{name: a, type: any, like: x}, {name: b, type: any}]}
    """
    lab.load(text, style=style)
    x = torch.ones(3, device="meta")
    assert (
        grow(x).shape == lab.ops.in_cpp(x).shape == lab.ops.composite(x).shape == (6,)
    )
    with pytest.raises(NotImplementedError):
        lab.ops.partial(x)


@pytest.mark.parametrize(
    "flags",
    [
        ["-o", "pkg/ops.py", "--style", "plain", "--ops-from", "._ops:ops"],
        ["-o", "pkg/ops", "--standalone"],
    ],
    ids=["plain", "chain"],
)
def test_importing_is_enough(cli, tmp_path, flags):
    write(tmp_path / "pkg/__init__.py", "")
    write(
        tmp_path / "pkg/_ops.py",
        'import torch\ntorch.library.define("lab::f", "(Tensor x) -> Tensor")\nops = torch.ops.lab',
    )
    members = "inputs: [{name: x, type: any}], outputs: [{name: y, type: any, like: x}]"
    write(tmp_path / "a.yaml", f"ops: [{{name: f, domain: lab, {members}}}]")
    loading = "--backend", "torch", "--module", "pkg._ops"
    assert cli("generate", "a.yaml", *loading, *flags).status == 0
    code = "import pkg.ops, torch; print(torch.ops.lab.f(torch.ones(2, device='meta')).shape)"
    assert python("-c", code) == "torch.Size([2])\n"
