"""Rules in docstrings, `show`, the reference, `diff` and the editor's schema."""

import inspect
import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from helpers import ROOT, recorded, write

from gen_ops.definitions.documents import load
from gen_ops.definitions.dump import as_document, dump
from gen_ops.diagnostics import Problems, Source

RULED = (ROOT / "tests/goldens/opdefs/ruled.yaml").read_text()
NORM = """
ops:
  - name: Norm
    checks: [n % from_ == 0]
    inputs:
      - {name: x, type: float32, shape: SHAPE, rename_to: signal}
    outputs: [{name: y, type: float32, like: x}]
    attrs: [{name: from, type: int, rename_to: step}]
"""


@pytest.fixture
def project(cli):
    write(Path("pyproject.toml"), '[tool.gen-ops]\nbackend = "torch"\nstyle = "plain"')
    write(Path("old/lab.yaml"), RULED)


@pytest.mark.parametrize(
    "shape",
    [
        "[..., n, max(n, 2)]",
        '"[..., n, max(n, 2)]"',
        "'(...,n,max(n,2),)'",
        '["...", n, "max(n, 2)"]',
    ],
)
def test_another_backend_gets_docs_and_the_same_call(build, shape):
    norm = build(NORM.replace("SHAPE", shape), backend="numpy").norm
    text = " ".join(inspect.getdoc(norm).split())
    assert "Requires `n % step == 0`." in text
    assert "signal: Of shape `[..., n, max(n, 2)]`." in text
    assert (
        "Has the shape of `signal`. Has the device of `signal`. Of dtype `float32`."
        in text
    )
    assert recorded(norm, 1.0, 3).attrs == {"from": 3}


def test_cpp_comments_have_them(cli):
    write(Path("a.yaml"), NORM.replace("SHAPE", "[n]"))
    flags = "-o", "cc", "--language", "cpp", "--backend", "tensorflow"
    assert cli("generate", "a.yaml", *flags).status == 0
    header = Path("cc/a.h").read_text()
    assert "Of shape `[n]`." in header and "Requires `n % step == 0`." in header
    write(Path("a.yaml"), NORM.replace("SHAPE", "[n]") + "    returns: x")
    assert "only a wrapper for PyTorch" in cli("generate", "a.yaml", *flags).err


def test_show_and_the_reference(cli, project):
    shown = cli("show", "gemm", "old").out
    assert cli("docs", "old", "-o", "site").status == 0
    for text in (shown, Path("site/functions.md").read_text()):
        assert "Of shape `[k, n]`." in text and "Requires `k % 16 == 0`." in text
        assert "out: torch.Tensor | None = None" in text
    assert "a size of a, set at old/lab.yaml:" in shown and "always True" in shown


def test_the_schema_takes_them(cli):
    jsonschema.validate(yaml.safe_load(RULED), json.loads(cli("schema").out))


def test_they_survive_being_written_again():
    def ops(text):
        return load([Source("a.yaml", text.encode())], Problems()).library.ops

    assert ops(dump(as_document("a", ops(RULED)))) == ops(RULED)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "words"),
    [
        ("[k % 16 == 0]", "[k % 32 == 0]", "breaks", "now requires k % 32 == 0"),
        ("[k % 16 == 0]", "[]", "safe", "no longer requires k % 16 == 0"),
        ("shape: [k, n]", "shape: [_, n]", "safe", "no longer requires b to have"),
        (
            "shape: [n], opt",
            "shape: [n, 1], opt",
            "breaks",
            "weight to have the shape [n, 1]",
        ),
        (
            "default: true}",
            "default: false}",
            "breaks",
            "fast changed from True to False",
        ),
        ("fill: 0", "fill: 1", "breaks", "the allocated scales changed"),
        ("dtype: int8", "dtype: uint8", "breaks", "the output q changed"),
        ("type: any, like: x}", "type: any}", "breaks", "the output y is no longer"),
        ("returns: out", "returns: a", "breaks", "result changed from out to a"),
        ("returns: out", "returns: []", "breaks", "to nothing"),
        ("[q, scales]", "[scales, q]", "breaks", "from (q, scales) to (scales, q)"),
        ("(a, b, out)", "(a, b)", "breaks", "parameter out removed"),
        ("(a, b, out)", "(a, b, out, fast)", "safe", "parameter fast added"),
    ],
)
def test_diff(cli, project, old, new, verdict, words):
    assert old in RULED
    write(Path("new/lab.yaml"), RULED.replace(old, new))
    status, text, _ = cli("diff", "old", "new")
    assert words in text and status == (verdict == "breaks")


def test_diff_sees_no_change_in_a_renamed_size(cli, project):
    renamed = RULED.replace("[k ", "[inner ").replace(", k]", ", inner]")
    write(Path("new/lab.yaml"), renamed.replace("[k, n]", '"[inner,n]"'))
    assert cli("diff", "old", "new").out == "no changes\n"
