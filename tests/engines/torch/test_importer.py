"""`gen-ops import torch`."""

import inspect

import pytest
import yaml
from helpers import assert_lints_clean, folder_of, import_generated, recorded, write

from gen_ops.runtime import wrappers

pytest.importorskip("torch")

pytestmark = pytest.mark.slow

SCHEMAS = """\
# Ops that only a GPU build registers.
gpu::attend(Tensor(a!) out, Tensor?[] masks, Tensor? bias, str mode="a # b") -> ()

gpu::place(Tensor[]? parts=None, Device on='cpu', Layout layout=strided) -> Tensor[]  // two
gpu::pool(Tensor x, int[2] size=3, Scalar by=1, float eps=1e-5) -> (Tensor, int count)
gpu::scale.Scalar(Tensor x, *, complex lambda=1j) -> Tensor
gpu::scale_scalar(Tensor x) -> Tensor
gpu::lambda(Tensor x, Tensor x) -> Tensor
gpu::lambda_(Tensor(a!) x) -> Tensor(a!)
gpu::log(str text, ...) -> ()
"""


def test_a_file_of_schemas(cli, tmp_path):
    write(tmp_path / "ops.txt", SCHEMAS)
    status, _, said = cli("import", "torch", "ops.txt", "-o", "opdefs")
    assert status == 0
    assert "ops.txt:10:1: warning: left out gpu::log: its schema does not list" in said
    package = import_generated(tmp_path / "opdefs", tmp_path, backend="torch")
    names = {key: function.__name__ for key, function in wrappers(package).items()}
    assert names["gpu::scale.Scalar"] == "scale_scalar_overload"
    assert (names["gpu::lambda_"], names["gpu::lambda"]) == ("lambda_", "lambda__")
    gpu = package.gpu
    assert recorded(gpu.attend, 1.0, [None], None).attrs == {"mode": "a # b"}
    assert recorded(gpu.pool, 1.0).attrs == {"size": (3, 3), "by": 1, "eps": 1e-5}
    assert recorded(gpu.scale_scalar_overload, 1.0).attrs == {"lambda": 1j}
    defaults = [p.default for p in inspect.signature(gpu.place).parameters.values()]
    assert defaults == [None, "cpu", "strided"]
    assert gpu.PoolResult._fields == ("output0", "count")
    assert_lints_clean(folder_of(package), types=False)


def test_a_file_as_people_type_and_save_it(cli, tmp_path):
    text = SCHEMAS.replace("gpu::", "").replace("Tensor\n", "Tensor;\n")
    text = text.replace(", Tensor", ",\n    Tensor").replace(" -> (", "\n  -> (")
    text = text.replace("\n", "\r\n")
    (tmp_path / "saved.txt").write_bytes(text.encode("utf-16"))
    write(tmp_path / "clean.txt", SCHEMAS)
    for name in ("saved", "clean"):
        assert (
            cli("import", "torch", f"{name}.txt", "--namespace=gpu", "-o", name)[0] == 0
        )
    saved, clean = (tmp_path / name / "gpu.yaml" for name in ("saved", "clean"))
    assert saved.read_text() == clean.read_text()


def test_every_bad_line_gets_a_placed_error(cli, tmp_path):
    lines = """\
        a::good(Tensor x) -> Tensor
          a::typo(tensor x) -> Tensor
        a::open(Tensor x -> Tensor
        m.def("quoted(Tensor x) -> Tensor");
        bare(Tensor x) -> Tensor
        a::good(Tensor y) -> Tensor
        a::order(int x=1, int y) -> ()
        a::pasted(str mode=“a”) -> ()
        """
    write(tmp_path / "ops.txt", lines)
    status, _, message = cli("import", "torch", "ops.txt", "-o", "opdefs")
    assert status == 2 and not (tmp_path / "opdefs").exists()
    for wanted in (
        "ops.txt:2:11: error: PyTorch cannot read this schema: unknown type specifier",
        "ops.txt:3:18: error: PyTorch cannot read this schema: expected )",
        "ops.txt:4:1: error: write each schema bare",
        "ops.txt:5:1: error: this op has no namespace",
        "ops.txt:6:1: error: a::good has two different schemas",
        "ops.txt:7:1: error: PyTorch cannot read this schema: Non-default positional",
        "ops.txt:8:1: error: PyTorch cannot read '“'; a schema is written in ASCII",
    ):
        assert wanted in message


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        (["bad.so"], "bad.so: file too short. To import its ops without loading it"),
        (["--module=absent"], "the module absent cannot be imported: ModuleNotFound"),
        (["--module=ops.py"], "--module takes a name that Python imports"),
        (["--namespace=atten"], "namespace 'atten'; did you mean 'aten'?"),
        (["--only=rellu"], "--only 'rellu' matches no op; did you mean 'relu'?"),
    ],
)
def test_a_source_that_cannot_be_used(cli, tmp_path, arguments, wanted):
    write(tmp_path / "bad.so", "no")
    status, _, message = cli("import", "torch", *arguments, "-o", "opdefs")
    assert status == 2 and wanted in message


def test_only_picks_by_each_form_of_a_name_and_changes_none(imported):
    only = "relu", "aten::bernoulli", "aten::add.Tensor", "add.Scalar"
    namespaces = "--namespace=aten", "--namespace=quantized"
    folder = imported("torch", *namespaces, *(f"--only={name}" for name in only))
    aten, quantized = (
        yaml.safe_load((folder / f"{name}.yaml").read_bytes())["ops"]
        for name in ("aten", "quantized")
    )
    stateful = {op["name"]: op.get("stateful", False) for op in aten}
    assert stateful == {"add": False, "bernoulli": True, "relu": False}
    assert [op["overload"] for op in aten if op["name"] == "add"] == [
        "Scalar",
        "Tensor",
    ]
    assert quantized[0]["endpoints"] == ["add_scalar_overload"]


def test_diff_finds_a_changed_schema(cli, tmp_path):
    schemas = {
        "old": "a::f.Tensor(Tensor x, int k=1) -> Tensor",
        "new": "a::f.Tensor(Tensor x, *, int k=1) -> Tensor\na::f(Tensor x) -> Tensor",
    }
    for name, text in schemas.items():
        write(tmp_path / f"{name}.txt", text)
        assert cli("import", "torch", f"{name}.txt", "-o", name).status == 0
    status, report, _ = cli("diff", "old", "new")
    assert status == 1 and "a::f.Tensor" in report and "now keyword-only" in report


def test_a_mistake_in_a_module_has_its_line(cli, tmp_path):
    write(tmp_path / "mine.py", "import json\njson.loads('[')")
    assert (
        "(mine.py, line 2)" in cli("import", "torch", "--module=mine", "-o", "out").err
    )


def test_a_file_of_another_kind_gets_one_error(cli, tmp_path):
    entry = "- func: lab::op%d(Tensor x) -> Tensor\n  variants: function\n"
    write(tmp_path / "functions.yaml", "".join(entry % n for n in range(30)))
    status, _, message = cli("import", "torch", "functions.yaml", "-o", "out")
    assert status == 2 and message.count("error:") == 1
    assert "functions.yaml:1:1: error: this is not a file of schemas" in message


def test_an_error_in_a_wrapped_schema_has_its_own_line(cli, tmp_path):
    write(tmp_path / "ops.txt", "f(Tensor x,  # first\n    double y) -> ()")
    said = cli("import", "torch", "ops.txt", "--namespace=a", "-o", "out").err
    assert "ops.txt:2:5: error: PyTorch cannot read this schema" in said


@pytest.mark.slow
def test_a_module_and_its_text_give_the_same_yaml(cli, tmp_path):
    """PyTorch cannot parse what it prints for these."""
    schema = (
        "(Tensor! x, Device on='cuda:0', complex c=2j, float z=-0.0, str s='é') -> ()"
    )
    write(tmp_path / "ops.txt", f"lab::f{schema}")
    write(
        tmp_path / "mine.py",
        f"import torch\ntorch.library.define('lab::f', {schema!r})",
    )
    assert cli("import", "torch", "ops.txt", "-o", "out").status == 0
    assert cli("import", "torch", "--module=mine", "-o", "out", "--check").status == 0
    assert "default: -0.0" in (tmp_path / "out/lab.yaml").read_text("utf-8")


@pytest.mark.slow
def test_python_may_print_as_it_starts(cli, tmp_path, monkeypatch):
    write(tmp_path / "site/sitecustomize.py", "print('hello', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert cli(
        "import", "torch", "--only=aten::add.Tensor", "-o", "out"
    ).out.startswith("out: 1 op")
