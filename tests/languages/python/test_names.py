import pytest
from helpers import assert_lints_clean, folder_of, import_generated, recorded, write

from gen_ops.languages.python.names import function_name
from gen_ops.runtime import wrappers


@pytest.mark.parametrize(
    ("op", "function"),
    [
        ("LRN", "lrn"),
        ("LRNGrad", "lrn_grad"),
        ("TopKV2", "top_kv2"),
        ("2D", "op_2d"),
        ("a-b", "a_b"),
        ("__getattr__", "__getattr___"),
        ("ﬁle", "file"),
    ],
)
def test_function_names(op, function):
    assert function_name(op, hidden=False) == function


def test_a_deprecated_op_yields_its_name(cli, tmp_path):
    text = """
    ops:
      - {name: TopK, deprecated: Old.}
      - {name: TopKV2, endpoints: [TopK]}
    """
    path = write(tmp_path / "ops.yaml", text)
    assert (
        "warning: TopK is deprecated, so it is top_k_"
        in cli("generate", path, "-o", "out").err
    )
    functions = wrappers(import_generated(path, tmp_path))
    assert [f.__name__ for f in functions.values()] == ["top_k_", "top_k"]


@pytest.mark.slow
def test_names_that_the_module_uses_itself(build):
    own = "Tensor TensorLike Literal Sequence NamedTuple annotations builtins inf _Op _PACKAGE _A"
    fields = ", ".join(f"{{name: {n}, type: float32}}" for n in (*own.split(), "list"))
    attrs = ", ".join(f"{{name: {n}, type: float, default: inf}}" for n in own.split())
    ops = build(f"""
    ops:
      - {{name: A, attrs: [{attrs}], outputs: [{fields}]}}
      - {{name: Inf, attrs: [{{name: a, type: list(string), allowed: [x, y]}}]}}
      - {{name: Annotations}}
      - {{name: Builtins}}
      - {{name: Float}}
    """)
    assert recorded(ops.a).attrs == dict.fromkeys(own.split(), float("inf"))
    assert_lints_clean(folder_of(ops))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ops: [{name: A, endpoints: [m.a, M.b]}]", "differ only in letter case"),
        ("ops: [{name: A, endpoints: [m.a, m.a.b]}]", "both a module and a function"),
        ("ops: [{name: A, endpoints: [a, A]}]", "two endpoints"),
        ("{module: _engine, ops: [{name: A}]}", "needed by gen-ops itself"),
        ("{module: /tmp/x, ops: [{name: A}]}", "expected a module name"),
        ("ops: [{name: A, endpoints: [../a]}]", "expected a function's name"),
    ],
)
def test_clashes_are_errors(refusal, text, message):
    assert message in refusal(text)


def test_positional_attrs(build):
    text = "ops: [{name: A, attrs: [{name: k, type: int, default: 1}]}]"
    node = recorded(build(text, positional_attrs=True).a, 2, "n")
    assert (node.attrs, node.name) == ({"k": 2}, "n")
