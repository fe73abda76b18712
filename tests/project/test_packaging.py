"""Installs into clean environments, and works outside the checkout."""

import shutil
import zipfile

import pytest
import yaml
from helpers import ROOT, commit_all, copy_example, python, run, write

pytestmark = pytest.mark.slow

PARTS = [
    "generator",
    "templates",
    "generated",
    "pyproject.toml",
    "README.md",
    "LICENSE",
]


def environment(folder, *requirements):
    python("-m", "venv", "--without-pip", folder)
    python("-m", "pip", "--python", folder / "bin/python", "install", *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    python("-m", "build", "--no-isolation", "-o", folder, ROOT)  # by way of the sdist
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_three_typed_packages(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    packages = {name.split("/")[0] for name in names if ".dist-info" not in name}
    assert packages == {"gen_ops", "gen_ops_templates", "gen_ops_lib"}
    assert all(f"{package}/py.typed" in names for package in packages)


def test_the_wheel_works_without_any_engine(wheel, tmp_path):
    programs = environment(tmp_path / "env", wheel)
    run(programs / "gen-ops", "init", cwd=tmp_path)
    assert run(programs / "python", "try_ops.py", cwd=tmp_path) == "1.5\n2.0\n"
    *hooks, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    for hook in hooks:
        name, *arguments = hook["entry"].split()
        assert "up to date" in run(programs / name, *arguments, cwd=tmp_path)
    for engine in ("tensorflow", "onnx"):
        command = f"{programs}/gen-ops import {engine} -o out 2>&1"
        assert f"its `{engine}` extra" in run(
            "bash", "-c", command, cwd=tmp_path, status=2
        )
    for engine in ("numpy", "onnx", "tensorflow", "torch"):
        command = f"{programs}/gen-ops init new --backend {engine} 2>&1"
        message = run("bash", "-c", command, cwd=tmp_path, status=2)
        assert f"its `{engine}` extra" in message and not (tmp_path / "new").exists()

    folder, gen_ops = tmp_path / "extension", programs / "gen-ops"
    write(folder / "pyproject.toml", "[tool.gen-ops]")
    write(folder / "a.cpp", 'TORCH_LIBRARY(lab, m) { m.def("f(Tensor x) -> ()"); }')
    write(folder / "mine.py", "import torch\ndef f(x): torch.ops.lab.f(x)")
    run(gen_ops, "import", "torch", "a.cpp", "-o", "defs", cwd=folder)
    given = "mine.py", "--definitions", "defs"
    assert "all fit" in run(gen_ops, "check-calls", *given, cwd=folder)
    assert "+def f(" in run(gen_ops, "adopt", *given, "-o", "made.py", cwd=folder)


def test_installing_from_git(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for part in PARTS:
        copy = shutil.copytree if (ROOT / part).is_dir() else shutil.copy
        copy(ROOT / part, source / part)
    commit_all(source)
    programs = environment(tmp_path / "env", f"git+{source.as_uri()}", "numpy")
    script = "from gen_ops_lib import math_ops; print(repr(math_ops.mat_mul([[1., 2.]], [[3.], [4.]])))"
    assert (
        run(programs / "python", "-c", script, cwd=tmp_path)
        == "array([[11.]], dtype=float32)\n"
    )


def test_a_development_install_generates_and_follows_the_source(tmp_path):
    project, site = copy_example("hatch_project", tmp_path), tmp_path / "site"
    pip = "-m", "pip", "install", "--no-index", "--no-build-isolation"
    python(*pip, "--target", site, "-e", ".", cwd=project)
    script = f"""
import site; site.addsitedir({str(site)!r})
import signal_ops; print(signal_ops.__file__, signal_ops.moving_average([1, 3]))
"""
    found = python("-c", script, cwd=tmp_path)
    assert found == f"{project}/signal_ops/__init__.py [2.0]\n"


def test_an_isolated_build_can_require_gen_ops_by_its_path(wheel, tmp_path):
    project = copy_example("hatch_project", tmp_path)
    settings = project / "pyproject.toml"
    requires = f'["hatchling", "gen-ops @ {wheel.as_uri()}"]'
    write(settings, settings.read_text().replace('["hatchling"]', requires))
    python("-m", "build", "--wheel", cwd=project)
    names = zipfile.ZipFile(next(project.glob("dist/*.whl"))).namelist()
    assert "signal_ops/generated/filters.py" in names


def test_the_hatch_hook_builds_a_wheel_that_needs_nothing(tmp_path):
    project = copy_example("hatch_project", tmp_path)
    python("-m", "build", "--no-isolation", cwd=project)
    programs = environment(tmp_path / "env", *project.glob("dist/*.whl"))
    script = """
import importlib.util, signal_ops
print(signal_ops.moving_average([1, 3, 7]), importlib.util.find_spec("gen_ops"))
"""
    assert run(programs / "python", "-c", script, cwd=tmp_path) == "[2.0, 5.0] None\n"
    write(project / "opdefs/filters.yaml", "ops: [{nmae: A}]")
    message = run("bash", "-c", "hatchling build 2>&1", cwd=project, status=1)
    assert "did you mean 'name'" in message and "Traceback" not in message
