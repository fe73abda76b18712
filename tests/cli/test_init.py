import re
from pathlib import Path

import pytest
from helpers import assert_lints_clean, python, snapshot, write

from gen_ops.cli.init import STARTERS
from gen_ops.engines.registry import built_in_names

PRINTED = {
    "own_engine": ((), "1.5\n2.0\n"),
    "kernels": (
        ("--kernels",),
        "".join(
            f"{engine} [0.0, 2.0] [1.0, 0.0]\n"
            for engine in ("torch", "jax", "tensorflow")
        ),
    ),
    "numpy": (("--backend", "numpy"), "[-1.5  0.   2.5]\n[0. 0. 3.]\n"),
    "onnx": (("--backend", "onnx"), "('N', 2)\n[[-1.  5.]]\n"),
    "tensorflow": (("--backend", "tensorflow"), "[-1.    0.25  3.  ]\n[2 1]\n"),
    "torch": (("--backend", "torch"), "tensor([ 3., -6.])\ntensor([[3., 3.]])\n"),
}


def everything(folder):
    """With its empty folders."""
    return snapshot(folder), sorted(folder.rglob("*"))


def test_every_backend_has_a_starter_and_every_starter_a_test():
    assert set(built_in_names()) <= set(STARTERS) == set(PRINTED)


@pytest.mark.slow
@pytest.mark.parametrize("name", PRINTED)
def test_a_starter_runs_at_once(cli, tmp_path, monkeypatch, name):
    (flags, printed), starter = PRINTED[name], STARTERS[name]
    for module in starter.needs:
        pytest.importorskip(module)
    status, out, err = cli("init", "a/my lab", *flags)
    assert status == 0 and "Try `cd 'a/my lab' && python try_ops.py`" in out
    assert re.sub(r"my_ops: (configuring|\[.*\] \w+ing.*)\n", "", err) == ""
    folder = tmp_path / "a/my lab"
    assert Path.cwd() == tmp_path
    # A failed init removes what it knows of, so that must be all there is.
    written = out.splitlines()[0].removeprefix("wrote ").split(", ")
    known = [*map(tmp_path.joinpath, written), *map(folder.joinpath, starter.outputs)]
    for file in snapshot(folder):
        assert any(map((folder / file).is_relative_to, known)), file
    assert all(path.exists() for path in known)
    assert python("try_ops.py", cwd=folder) == printed
    monkeypatch.chdir(folder)
    assert cli("--check").status == 0
    sources = *folder.glob("*.py"), folder / "my_ops"
    assert_lints_clean(*sources, types=name in ("own_engine", "numpy"))


def test_init_adds_to_the_settings_of_this_folder(cli, tmp_path):
    settings = write(tmp_path / "pyproject.toml", '[project]\nname = "mine"')
    settings.chmod(0o600)
    assert "Try `python try_ops.py`." in cli("init").out
    assert settings.read_text().startswith('[project]\nname = "mine"\n\n[tool.gen-ops]')
    assert settings.stat().st_mode & 0o777 == 0o600
    assert "already has" in cli("init").err


def test_a_project_may_start_inside_another(cli, tmp_path):
    assert cli("init").status == 0
    outer = snapshot(tmp_path)
    assert cli("init", "inner").status == 0
    assert (tmp_path / "inner/my_ops/activations.py").is_file()
    assert outer.items() < snapshot(tmp_path).items()
    assert "inner/pyproject.toml already has" in cli("init", "inner").err


@pytest.mark.parametrize(
    ("file", "text", "arguments", "message"),
    [
        ("my_engine.py", "mine = 1", "", "my_engine.py already exists"),
        ("lab/my_ops/a.py", "", "lab", "lab/my_ops already exists"),
        ("opdefs/ai_onnx.yaml", "", "--backend onnx", "ai_onnx.yaml already exists"),
        ("pyproject.toml/a", "", "", "pyproject.toml already exists"),
        ("pyproject.toml", "tool = {black = {}}", "", "cannot be added"),
        ("lab", "", "lab", "lab is not a folder"),
        ("opdefs", "", "", "opdefs"),
        ("a", "", "lab --backend pytorch", "did you mean 'torch'?"),
        ("a", "", "lab --backend mine:backend", "leave out --backend"),
    ],
)
def test_a_refusal_changes_nothing(cli, tmp_path, file, text, arguments, message):
    write(tmp_path / file, text)
    before = everything(tmp_path)
    status, _, err = cli("init", *arguments.split())
    assert status == 2 and message in err
    assert everything(tmp_path) == before


def test_a_failure_to_generate_undoes_the_rest(cli, tmp_path):
    write(tmp_path / "pyproject.toml", '[project]\nname = "mine"')
    write(tmp_path / "opdefs/mine.yaml", "ops: [{nmae: A}]")
    before = everything(tmp_path)
    status, out, err = cli("init")
    assert status == 2 and "did you mean 'name'" in err and "removed what" in out
    assert everything(tmp_path) == before


def test_a_failure_removes_the_folders_that_init_made(cli, tmp_path):
    write(tmp_path / "pyproject.toml", "[tool.black]\nline-length = 'wide'")
    before = everything(tmp_path)
    status, out, _ = cli("init", "a/b")
    assert status == 2 and out.startswith("wrote ")
    assert everything(tmp_path) == before
