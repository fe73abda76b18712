"""All of `aten` in the plain style, under PyTorch's compilers and transforms."""

import ast
import inspect
import typing

import pytest
from torch_files import assert_mergeable, source_of

from gen_ops.emitters._torch.types import CONSTANTS
from gen_ops.runtime import wrappers

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

X = torch.tensor([[1.0, -2.0], [3.0, 0.5]])


def test_signatures_are_those_of_the_default_style(plain_aten, aten):
    functions = wrappers(aten).values()
    names = {name for name, _ in inspect.getmembers(plain_aten, inspect.isfunction)}
    assert names == {"__getattr__", *(function.__name__ for function in functions)}
    assert len(functions) == 3110
    for module in (plain_aten, aten):
        with pytest.raises(AttributeError, match="did you mean .*add_tensor"):
            _ = module.add
    for chain in functions:
        plain = getattr(plain_aten, chain.__name__)
        ours, theirs = (
            inspect.signature(f).parameters.values() for f in (plain, chain)
        )
        for our, their in zip(ours, theirs, strict=True):
            assert (our.name, our.kind) == (their.name, their.kind)
            if repr(our.default) != repr(their.default):
                assert our.default is getattr(torch, their.default)
        assert len(typing.get_type_hints(plain)) == len(ours) + 1
        assert plain.__doc__ is None or plain.__doc__.startswith("Writes to `")


def test_it_passes_every_tool_and_needs_only_pytorch(plain_aten):
    tree = ast.parse(source_of(plain_aten), feature_version=(3, 10))
    imports = [
        node for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom))
    ]
    modules = {getattr(node, "module", node.names[0].name) for node in imports}
    assert modules == {"builtins", "collections.abc", "typing", "torch"}
    assert "torch._" not in source_of(plain_aten)
    assert_mergeable(plain_aten)


def test_the_table_of_constants_is_pytorchs():
    for names, kind in zip(
        CONSTANTS.values(), (torch.dtype, torch.layout, torch.memory_format)
    ):
        real = {str(v) for v in vars(torch).values() if isinstance(v, kind)}
        assert {f"torch.{name}" for name in names} == real - {"torch._mkldnn"}


@pytest.fixture
def model(plain_aten):
    def model(x):
        values, _ = plain_aten.max_dim(plain_aten.add_tensor(x, x, alpha=2), -1)
        values = plain_aten.clone(values)
        plain_aten.mul__scalar(values, 2)
        return values

    return model


def exported(function):
    module = type("Model", (torch.nn.Module,), {"forward": lambda _, x: function(x)})
    return torch.export.export(module(), (X,)).module()


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: torch.compile(f, fullgraph=True, dynamic=True),
        exported,
        torch.fx.symbolic_trace,
        torch.vmap,
    ],
    ids=["inductor", "export", "fx", "vmap"],
)
def test_transforms(model, transform):
    if transform is torch.fx.symbolic_trace:
        assert "torch.ops.aten.max.dim" in transform(model).code
    assert transform(model)(X).tolist() == [6, 18]


def test_a_branch_of_cond_may_return_several_results(plain_aten):
    branches = (lambda x: plain_aten.max_dim(x, 0), lambda x: plain_aten.min_dim(x, 0))
    values, indices = torch.cond(X.sum() > 0, *branches, (X,))
    assert (values.tolist(), indices.tolist()) == ([3, 0.5], [1, 1])


def test_compiled_code_can_catch_a_missing_op(lab):
    module = lab.load(
        "ops: [{name: absent, domain: LAB, inputs: [{name: x, type: any}]}]"
    )

    def model(x):
        try:
            module.absent(x)
        except AttributeError:
            return x + 1
        return x

    assert torch.compile(model, backend="eager", fullgraph=True)(X).equal(X + 1)
