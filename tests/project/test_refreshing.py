"""`[[tool.gen-ops.imports]]` and `gen-ops import --check`."""

import os
import pty
import subprocess
import tarfile
import zipfile

import pytest
from helpers import python, run, snapshot, write

pytest.importorskip("torch")

pytestmark = pytest.mark.slow

SETTINGS = """\
[project]
name = "lab"
version = "1"
[tool.hatch.build.hooks.gen-ops]

[tool.gen-ops]
paths = ["opdefs"]
output = "lab"
backend = "torch"

[[tool.gen-ops.imports]]
engine = "torch"
sources = ["schemas.txt"]
output = "opdefs"
"""
SCALE = "lab::scale(Tensor x, float by=2.0) -> Tensor\n"
ONNX = '[[tool.gen-ops.imports]]\nengine = "onnx"\noutput = "opdefs"\n'


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "pyproject.toml", SETTINGS)
    write(tmp_path / "schemas.txt", SCALE)
    write(
        tmp_path / "opdefs/mine.yaml", "overrides: [{name: scale, endpoints: [grow]}]"
    )
    return tmp_path


@pytest.fixture
def imports(monkeypatch):
    """The engine of each import that really ran."""
    from gen_ops.project import imports as module

    ran, run_importer = [], module.run_importer

    def counted(job, progress):
        ran.append(job.engine)
        return run_importer(job, progress)

    monkeypatch.setattr(module, "run_importer", counted)
    return ran


def test_a_changed_source_is_imported_again(cli, project, imports):
    assert cli("--check").status == 1 and not (project / "opdefs/lab.yaml").exists()
    assert cli().status == 0
    (project / "schemas.txt").touch()
    assert cli().out == "opdefs: 1 op, up to date\nlab: 1 op, up to date\n"
    assert cli("--check").status == 0 and len(imports) == 2

    write(project / "schemas.txt", SCALE.replace("2.0", "3.0"))
    before = snapshot(project)
    stale = cli("--check")
    assert stale.status == 1 and "default: 3.0" in stale.out
    assert cli("import", "torch", "schemas.txt", "-o", "opdefs", "--check").status == 1
    assert snapshot(project) == before
    assert cli("--depfile", "lab.d").status == 0
    assert (
        "def grow(x: TensorLike, by: float = 3.0)"
        in (project / "lab/lab.py").read_text()
    )
    assert "  schemas.txt" in (project / "lab.d").read_text()
    assert cli("import", "torch", "schemas.txt", "-o", "opdefs", "--check").status == 0


def test_a_module_counts_with_what_it_imports(project):
    write(
        project / "pyproject.toml",
        SETTINGS.replace('sources = ["schemas.txt"]', 'modules = ["defs"]'),
    )
    write(
        project / "defs.py",
        "import torch, texts\ntorch.library.define('lab::scale', texts.SCHEMA)",
    )
    for name in ("x", "other"):
        write(project / "texts.py", f"SCHEMA = '(Tensor {name}) -> Tensor'")
        run("gen-ops", "--depfile", "lab.d", cwd=project)
        assert f"def grow({name}: " in (project / "lab/lab.py").read_text()
    needed = (project / "lab.d").read_text()
    assert (
        "  defs.py" in needed and "  texts.py" in needed and needed.count(".py:") == 3
    )


def test_an_import_of_text_does_not_start_the_engine_when_nothing_changed(tmp_path):
    pytest.importorskip("tensorflow")
    settings = ONNX.replace('"onnx"', '"tensorflow"') + 'sources = ["ops.pbtxt"]'
    write(tmp_path / "pyproject.toml", settings)
    write(tmp_path / "ops.pbtxt", 'op { name: "Plain" }')
    script = (
        "import sys, gen_ops.cli as c; c.main([]); print('tensorflow' in sys.modules)"
    )
    assert python("-c", script, cwd=tmp_path).endswith("1 file written\nTrue\n")
    assert python("-c", script, cwd=tmp_path).endswith("up to date\nFalse\n")


def test_only_an_import_that_runs_code_is_repeated(cli, project, imports):
    write(project / "pyproject.toml", SETTINGS + ONNX + 'only = ["Relu"]')
    assert cli().status == 0
    imports.clear()
    assert cli().status == cli("--check").status == 0 and imports == ["onnx"] * 2
    imports.clear()
    assert cli("--no-cache").status == 0 and imports == ["torch", "onnx"]


def test_settings_and_edits_count_too(cli, tmp_path):
    write(tmp_path / "pyproject.toml", ONNX + 'only = ["Relu"]')
    cli()
    file = tmp_path / "opdefs/ai_onnx.yaml"
    text = file.read_text()
    file.write_text(text.replace("Relu", "Rule"))
    assert cli("--check").status == 1
    assert cli().status == 0 and file.read_text() == text
    write(tmp_path / "pyproject.toml", ONNX + 'only = ["Tanh"]\nopset = 13')
    assert cli().status == 0 and "Tanh" in file.read_text()


def test_yaml_that_is_no_longer_imported(cli, tmp_path):
    both = ONNX + 'only = ["Relu"]\n' + ONNX + 'domains = ["ai.onnx.ml"]\n'
    write(tmp_path / "pyproject.toml", both)
    assert cli().status == 0
    cli("import", "onnx", "--domain=com.microsoft", "--only=Gelu", "-o", "opdefs")
    write(tmp_path / "pyproject.toml", ONNX + 'only = ["Relu"]')
    assert cli("--check").status == 1
    outcome = cli()
    assert "removed opdefs/ai_onnx_ml.yaml" in outcome.out
    assert "opdefs/com_microsoft.yaml comes from no import" in outcome.err
    assert set(snapshot(tmp_path / "opdefs")) == {"ai_onnx.yaml", "com_microsoft.yaml"}


def test_flags_that_choose_other_definitions_import_nothing(cli, project, imports):
    write(project / "other.yaml", "ops: [{name: A}]")
    assert cli("generate", "other.yaml", "-o", "other").status == 0 and not imports


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (ONNX.replace('"onnx"', '"onx"'), ":2:1: error: unknown engine 'onx'; did you"),
        (ONNX.replace('"onnx"', '"numpy"'), "numpy has no ops to import"),
        (
            ONNX.replace('engine = "onnx"', ""),
            ":1:1: error: an import needs its engine",
        ),
        (ONNX.replace('output = "opdefs"', ""), "this import needs a folder"),
        (
            ONNX + 'domain = "a"',
            ":4:1: error: unknown setting 'domain'; did you mean 'domains'",
        ),
        (ONNX + 'opset = "13"', "opset must be a number"),
        (
            ONNX.replace("[[", "[").replace("]]", "]"),
            "[[tool.gen-ops.imports]] for each",
        ),
        (f'{ONNX}only = "Relu"\n{ONNX}only = "Tanh"', "two imports both write"),
        (SETTINGS, "schemas.txt: No such file"),
    ],
)
def test_bad_settings(cli, tmp_path, settings, message):
    write(tmp_path / "pyproject.toml", settings)
    outcome = cli()
    assert outcome.status == 2 and message in outcome.err
    assert not (tmp_path / "opdefs").exists()


def test_the_hatch_hook_imports(project):
    write(project / ".gitignore", "lab/\nlab.yaml\nschemas.txt\n")
    python("-m", "hatchling", "build", cwd=project)
    assert "lab/lab.py" in zipfile.ZipFile(next(project.glob("dist/*.whl"))).namelist()
    with tarfile.open(next(project.glob("dist/*.tar.gz"))) as sdist:
        assert "lab-1/schemas.txt" in sdist.getnames()


def test_progress_shows_on_a_terminal_alone(project):
    write(project / "slow.py", "import time, torch; time.sleep(1.5)")
    command = [
        "gen-ops",
        "import",
        "torch",
        "schemas.txt",
        "--module=slow",
        "-o",
        "out",
    ]
    assert not subprocess.run(
        command, cwd=project, capture_output=True, check=True
    ).stderr
    ours, theirs = pty.openpty()
    subprocess.run(command, cwd=project, stderr=theirs, check=True)
    shown = os.read(ours, 65536).decode()
    assert " s] loading the module slow" in shown and shown.endswith("  \r")


def test_a_module_within_the_package_is_found_from_any_folder(project):
    settings = SETTINGS.replace('sources = ["schemas.txt"]', 'modules = ["lab.defs"]')
    write(project / "pyproject.toml", settings)
    for name in ("x", "y"):  # the second import also imports the generated package
        schema = f"'lab::scale', '(Tensor {name}) -> Tensor'"
        write(project / "lab/defs.py", f"import torch; torch.library.define({schema})")
        run("gen-ops", "--depfile", project / "lab.d", cwd=project / "opdefs")
    needed = (project / "lab.d").read_text().partition(":")[2]
    assert "lab/defs.py" in needed and "__init__.py" not in needed
