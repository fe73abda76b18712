"""What a plain function passes to `torch.ops`, and what it returns."""

import inspect
import io
import typing
import warnings
from unittest import mock

import pytest
from helpers import python, write
from torch_files import assert_mergeable, source_of

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

X = torch.tensor([1.0, -2.0])


def test_it_is_the_code_that_a_maintainer_writes(lab):
    lab.define(
        "topk_softmax(Tensor(a!) weights, Tensor logits, bool renormalize=False, "
        "Tensor? bias=None) -> ()"
    )
    lab.define("quiet(Tensor x) -> (Tensor low, Tensor high)")
    module = lab.imported(
        """[{name: topk_softmax, summary: Picks each token's experts.}]"""
    )
    assert source_of(module).replace(lab.name, "moe").split("\n", 1)[1] == (
        '''# mypy: warn-return-any=False
"""The ops of `torch.ops.moe`."""

import torch


def quiet(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.ops.moe.quiet.default(x)


def topk_softmax(
    weights: torch.Tensor,
    logits: torch.Tensor,
    renormalize: bool = False,
    bias: torch.Tensor | None = None,
) -> None:
    """Picks each token's experts.

    Writes to `weights`.
    """
    torch.ops.moe.topk_softmax.default(weights, logits, renormalize, bias)
'''
    )
    assert module.topk_softmax(X, X, True) is None
    assert lab.calls == [(X, X, True)]


def test_schemas_with_awkward_names_and_defaults(lab):
    lab.define(
        "lambda.from(int from, int torch=2, *, int lambda=3, int getattr=4) -> ()"
    )
    lab.define("unset(int a, bool causal=None, int b=2, float scale=None) -> ()")
    lab.define(
        "enums(ScalarType d=long, Layout l=strided, MemoryFormat m=contiguous_format) -> ()"
    )
    lab.define("int(int[2] list=1) -> int[]", lambda list=(1, 1): [*list])
    module = lab.imported()
    assert_mergeable(module)

    module.lambda_from(5, 6, lambda_=7, getattr=8)
    module.unset(1)
    module.unset(1, False, scale=0.5)
    module.enums(m=torch.channels_last)
    assert lab.calls == [
        (5, 6, {"lambda": 7, "getattr": 8}),
        (1,),
        (1, False, 2, 0.5),
        (torch.int64, torch.strided, torch.channels_last),
    ]
    assert module.int() == [1, 1] and module.int(3) == [3, 3]
    defaults = torch.int64, torch.strided, torch.contiguous_format
    assert module.enums.__defaults__ == defaults
    assert list(typing.get_type_hints(module.enums).values()) == [
        *map(type, defaults),
        type(None),
    ]
    assert typing.get_type_hints(module.int)["return"] == list[int]


def test_overrides_shape_the_function(lab):
    lab.define("wvSplitK(Tensor from, Tensor? bias, int n) -> ()")
    lab.define("inner(Tensor x, Tensor? bias) -> ()")
    lab.define("gone() -> ()")
    module = lab.imported("""
        - name: wvSplitK
          endpoints: [{name: wvSplitK, exact: true}, splitToo]
          signature: (n, /, from, *, bias)
          inputs: [{name: from, rename_to: x}, {name: bias, default: null}]
        - {name: inner, visibility: hidden, inputs: [{name: bias, default: null}]}
        - {name: gone, visibility: skip}
    """)
    module.wvSplitK(3, x=X)
    module._inner(X)
    assert lab.calls == [(X, None, 3), (X, None)]
    assert module.split_too is module.wvSplitK
    assert not hasattr(module, "gone") and not hasattr(module, "inner")


def test_results_are_what_torch_ops_returns(lab):
    lab.define(
        "span(Tensor x) -> (Tensor low, Tensor high)", lambda x: (x.min(), x.max())
    )
    lab.define("parts(Tensor x) -> Tensor[]", lambda x: [x + 1])
    lab.define("both(Tensor x) -> (Tensor[] x, int n)", lambda x: ([x + 1], 2))
    module = lab.imported(
        "[{name: parts, outputs: [{name: output, tuple: true}]},"
        " {name: both, outputs: [{name: x, tuple: true}, {name: n, rename_to: count}]}]"
    )
    file = io.BytesIO()
    torch.save(module.span(X), file)
    file.seek(0)
    assert torch.load(file) == (-2, 1) and type(module.span(X)) is tuple
    assert type(module.parts(X)) is tuple
    (part,), count = result = module.both(X)
    assert (type(result[0]), part.tolist(), count) == (tuple, [2, -1], 2)
    assert module.both.__doc__ == "Returns `(x, count)`."


def test_the_op_is_looked_up_on_each_call(lab):
    module = lab.load("ops: [{name: late, domain: LAB, attrs: [{name: k, type: int}]}]")
    with pytest.raises(AttributeError, match="late"):
        module.late(1)
    lab.define("late(int k) -> ()")
    module.late(2)
    with mock.patch.object(lab.ops.late, "default") as patched:
        module.late(3)
    assert lab.calls == [(2,)] and patched.call_args == mock.call(3)


def test_deprecated_names_warn_at_the_caller_and_still_compile(lab):
    lab.define("neg(Tensor x, *, int k=1) -> Tensor", lambda x, k=1: -x * k)
    module = lab.imported(
        "[{name: neg, endpoints: [neg, {name: minus, deprecated: true}]}]"
    )
    with pytest.warns(
        DeprecationWarning, match=r"minus\(\).*Use `neg` instead"
    ) as seen:
        assert module.minus(X, k=2).tolist() == [-2, 4]
    assert [warning.filename for warning in seen] == [__file__]
    assert "neg" in module.minus.__deprecated__
    compiled = torch.compile(lambda x: module.minus(x), backend="eager", fullgraph=True)
    with warnings.catch_warnings(action="ignore"):
        assert compiled(X).tolist() == [-1, 2]


NEG = """
ops:
  - name: neg
    domain: built_with_any_name
    inputs: [{name: ops, type: any}]
    outputs: [{name: y, type: any}]
"""


@pytest.mark.parametrize("source", ["._ops:ops", "pkg._ops:ops", ".:ops"])
def test_ops_from_names_the_namespace(cli, tmp_path, source):
    write(tmp_path / "a.yaml", NEG)
    write(tmp_path / "pkg/_ops.py", "import torch\n\nops = torch.ops.aten\n")
    write(tmp_path / "pkg/__init__.py", "from ._ops import ops as ops\n")
    flags = "--backend", "torch", "--style", "plain", "--ops-from", source
    assert cli("generate", "a.yaml", "-o", "pkg/api.py", *flags).status == 0
    assert "built_with" not in (tmp_path / "pkg/api.py").read_text()
    code = "import torch, pkg.api; print(pkg.api.neg(torch.ones(())).item())"
    assert python("-c", code) == "-1.0\n"
    assert_mergeable(tmp_path / "pkg")


def test_it_loads_modules_and_imports_the_classes_that_it_names(lab, tmp_path):
    write(
        tmp_path / "registering.py", "import fractions\nfractions.was_imported = True"
    )
    module = lab.load(
        """
        ops:
          - name: f
            attrs:
              - {name: a, type: object(fractions.Fraction)}
              - {name: b, type: object(torch.nn.Module) | object(typing.Any)}
              - {name: fractions, type: object(dict)}
        """,
        modules=["registering"],
    )
    import fractions

    assert vars(fractions).pop("was_imported")
    hints = typing.get_type_hints(module.f)
    assert (hints["a"], hints["fractions"]) == (fractions.Fraction, dict)
    assert typing.get_args(hints["b"]) == (torch.nn.Module, typing.Any)
    assert_mergeable(module)


def test_positional_attrs(lab):
    text = "ops: [{name: f, attrs: [{name: k, type: int, default: 1}]}]"
    signatures = [
        str(inspect.signature(lab.load(text, positional_attrs=flag).f))
        for flag in (False, True)
    ]
    assert signatures == ["(*, k: int = 1) -> None", "(k: int = 1) -> None"]


def test_long_lines_suit_both_formatters(lab):
    outputs = ", ".join(f"{{name: o{n}, type: any}}" for n in range(5))
    name = "get_max_shared_memory_per_block_device_attribute_of_this_machine"
    module = lab.load(f"ops: [{{name: {name}, domain: LAB, outputs: [{outputs}]}}]")
    lab.define(f"{name}() -> ({', '.join(['Tensor'] * 5)})", lambda: (X + 1,) * 5)
    assert len(getattr(module, name)()) == 5
    assert_mergeable(module)
