"""What kernels cannot have is refused at its line."""

import pytest
from helpers import write

from gen_ops.emitters.kernels.onnx_names import ONNX_NAMES

X, Y = "{name: x, type: float32, shape: [n]}", "{name: y, type: float32, shape: [n]}"
GRAD = f"""
  - name: g
    inputs: [{{name: dy, type: float32, shape: [n]}}]
    outputs: [{Y}]
"""


def op(inputs=X, outputs=Y, attrs="", more="", name="f"):
    """Its inputs are on line 3, outputs on 4, attrs on 5 and `more` on 6."""
    lists = {"inputs": inputs, "outputs": outputs, "attrs": attrs}
    lines = [
        f"name: {name}",
        *(f"{key}: [{text}]" for key, text in lists.items()),
        more,
    ]
    return "ops:\n  - " + "\n    ".join(lines) + GRAD


def tensor(name, more, dtype="float32"):
    return f"{{name: {name}, type: {dtype}, {more}}}"


K = "sizes: {k: {at_most: n}}"
CHOSEN = tensor("y", "shape: [k]")
CASES = [
    (
        op(tensor("x", "variadic: true"), tensor("y", "shape: []")),
        3,
        "a list of tensors",
    ),
    (op(tensor("x", "shape: [n]", "any")), 3, "the type 'any'"),
    (op(tensor("x", "shape: [n]", "uint16")), 3, "the dtype uint16"),
    (op(tensor("x", "shape: [n], scalars: [int]")), 3, "'scalars'"),
    (
        op(f"{X}, " + tensor("z", "ref: true, optional: true")),
        3,
        "an optional ref input",
    ),
    (op(outputs="{name: y, type: float32}"), 4, "needs a 'shape'"),
    (op(outputs="{name: y, type: value(int)}"), 4, "a value(...)"),
    (op(outputs=tensor("y", "shape: [n], optional: true")), 4, "an optional output"),
    (op(outputs=tensor("y", "shape: [_]")), 4, "nothing gives the size _"),
    (op(outputs=tensor("y", "shape: [...]")), 4, "nothing gives the sizes ..."),
    (op(outputs=tensor("y", "like: x, dtype: float32")), 4, "'dtype'"),
    (op(outputs=""), 2, "would do nothing"),
    (
        op(
            f"{X}, " + tensor("z", "optional: true", "T"),
            tensor("y", "shape: []", "T"),
            "{name: T, type: type}",
        ),
        4,
        "only an optional input",
    ),
    (op(attrs="{name: a, type: list(string)}"), 5, "an attr of type list(string)"),
    (op(attrs="{name: a, type: int | none}"), 5, "an attr of type int | none"),
    (op(attrs="{name: a, type: int, optional: true}"), 5, "give it a default"),
    (op(attrs="{name: größe, type: int}"), 5, "'rename_to'"),
    (op(attrs="{name: half, type: type}"), 5, "like a dtype"),
    (
        op(attrs="{name: T, type: type, allowed: [float32, string]}"),
        5,
        "the dtype string",
    ),
    (op(name="a-b"), 2, "the name 'a-b'"),
    (op(name="Identity"), 2, "write identity"),
    (op(more="domain: lambda"), 6, "is taken by"),
    (op(name="g_"), 7, "would both be LabG"),
    (op(more="overload: a"), 6, "an 'overload'"),
    (op(more="version: 2"), 6, "a 'version'"),
    (op(more="stateful: true"), 6, "'stateful'"),
    (op(more="returns: x"), 6, "'returns'"),
    (op(more="methods: [f]"), 6, "'methods'"),
    (
        op(attrs="{name: a, type: int, default: 1}", more="signature: (x)"),
        6,
        "leaves out",
    ),
    (op(more="domain: com.example"), 6, "cannot be a C++ namespace"),
    (op(more="domain: aten"), 6, "is taken"),
    (op(more="batched: true"), 4, "must start with ..."),
    (op(more=K), 6, "must be a whole item"),
    (op(more="sizes: {n: {at_most: 1}}"), 3, "the kernel chooses 'n'"),
    (op(attrs="{name: k, type: int}", more=K), 6, "cannot choose it"),
    (
        op(attrs=", ".join(f"{{name: a{i}, type: int}}" for i in range(64))),
        2,
        "PyTorch's limit",
    ),
    (op(more="sizes: [k]"), 6, "expected a mapping"),
    (op(outputs=CHOSEN, more="sizes: {k: {max: n}}"), 6, "did you mean 'at_most'"),
    (op(outputs=CHOSEN, more="sizes: {k: n}"), 6, "such as {at_most: n}"),
    (op(outputs=CHOSEN, more="sizes: {k: {at_most: m}}"), 6, "unknown name 'm'"),
    (op(outputs=tensor("y", "shape: [k, k]"), more=K), 4, "only one size"),
    (op(outputs=tensor("y", "shape: [k, k + 1]"), more=K), 4, "the kernel chooses 'k'"),
    (op(more="gradient: g(grad(y))"), 6, "is written like this"),
    (op(more="gradient: x = g(dy=grad(y))"), 6, "is written like this"),
    (op(more="gradient: x = h(grad(y))"), 6, "there is no op 'h'"),
    (op(more="gradient: x = g(grad(y), x)"), 6, "g takes (dy), not 2 arguments"),
    (op(more="gradient: x = g(n)"), 6, "pass the input that has it"),
    (op(outputs=CHOSEN), 4, "name it under 'sizes'"),
    (op(attrs="{name: a, type: double}"), 5, "did you mean 'float'"),
    (op(more="gradient: z = g(grad(y))"), 6, "no input 'z'"),
    (op(more="gradient: x, x = g(grad(y))"), 6, "stands twice"),
    (op(more="gradient: x = g(grad(x))"), 6, "no output 'x'"),
    (op(more="gradient: x = g(y + 1)"), 6, "expected the name"),
    (op(more="gradient: x = g(y)"), 6, "does not use grad(y)"),
    (
        op(f"{X}, " + tensor("z", "shape: []"), more="gradient: x = g(grad(y))"),
        6,
        "lacks the input 'z'",
    ),
    (
        op(f"{X}, " + tensor("z", "shape: []"), more="gradient: x, z = g(grad(y))"),
        6,
        "g has 1 output",
    ),
    (
        op(f"{X}, " + tensor("z", "optional: true"), more="gradient: x = g(z)"),
        6,
        "must be too",
    ),
    (
        op(tensor("x", "shape: [n]", "int32"), more="gradient: x = g(grad(y))"),
        6,
        "not a differentiable",
    ),
    (
        op(tensor("x", "shape: [n], ref: true"), more="gradient: x = g(grad(y))"),
        6,
        "is written to",
    ),
    (
        op(tensor("x", "shape: [n]", "complex64"), more="gradient: x = g(grad(y))"),
        6,
        "conjugation",
    ),
    (
        op(more="gradient: x = g(grad(y))") + "    visibility: skip",
        6,
        "make it 'hidden'",
    ),
    (
        op(attrs="{name: a, type: int}", more="gradient: x = g(grad(y), a)")
        + "    attrs: [{name: b, type: float}]",
        6,
        "'b' must be float",
    ),
]


@pytest.fixture
def generate(cli, tmp_path):
    def call(text, *options, output="lab", kernels="kernels.h"):
        write(tmp_path / "ops.yaml", text)
        write(tmp_path / kernels, "")
        return cli("generate", "ops.yaml", "-o", output, "--kernels", kernels, *options)

    return call


@pytest.mark.parametrize(("text", "line", "message"), CASES, ids=[c[2] for c in CASES])
def test_refusal(generate, tmp_path, text, line, message):
    status, _, errors = generate(text)
    found = [row for row in errors.splitlines() if message in row and "error" in row]
    assert status == 2 and found and found[0].startswith(f"ops.yaml:{line}:"), errors
    assert not (tmp_path / "lab").exists()


def test_what_the_cases_start_from_is_fine(generate):
    assert generate(op(more="gradient: x = g(grad(y))")).status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "select"}, "give the ops a 'domain'"),
        ({"kernels": "kernels.cc"}, "must name a header"),
        ({"kernels": "kernels.cu"}, "is no C++ file"),
        ({"kernels": "a;b/kernels.h"}, "cannot name a path with ';'"),
        ({"kernels": "$<a>/kernels.h"}, "cannot name a path with '$<'"),
    ],
)
def test_wrong_options(generate, options, message):
    assert message in generate(op(), **options).err


def test_kernels_and_a_backend(generate, cli, tmp_path):
    assert "take no --backend" in generate(op(), "--backend", "torch").err
    assert "cannot honour --flat" in generate(op(), "--flat").err
    assert "nothing to compile" in cli("build", "ops.yaml", "-o", "lab").err
    settings = """
    [tool.gen-ops]
    paths = ["ops.yaml"]
    kernels = ["kernels.h"]
    targets = [{output = "lab"}, {output = "for_onnx", backend = "onnx"}]
    """
    write(tmp_path / "pyproject.toml", settings)
    assert cli().status == cli("--check").status == 0
    assert (tmp_path / "lab/jax.py").exists() and (
        tmp_path / "for_onnx/ops.py"
    ).exists()


def test_the_names_of_onnx_are_all_known():
    schemas = pytest.importorskip("onnx").defs.get_all_schemas()
    assert {schema.name for schema in schemas if not schema.domain} <= ONNX_NAMES
