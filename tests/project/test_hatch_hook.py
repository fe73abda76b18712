import subprocess
import sys
import tarfile
import zipfile

import pytest
from helpers import python, write

pytestmark = pytest.mark.slow

PROJECT = """\
[project]
name = "{}"
version = "1"
[tool.hatch.build.hooks.gen-ops]
[tool.gen-ops]
paths = ["a.yaml"]
targets = [{{output = "lab/ops"}}, {{output = "lab/trial"}}]
[tool.hatch.build.targets.wheel]
"""


@pytest.mark.parametrize(
    ("name", "selection", "shipped"),
    [
        ("lab", "", ["ops", "trial"]),
        ("other", "", ["ops", "trial"]),
        ("lab", "exclude = ['lab/trial']", ["ops"]),
        ("lab", "include = ['lab/ops']", ["ops"]),
        ("lab", "packages = ['lab']\nexclude = ['trial/']", ["ops"]),
    ],
)
def test_ignored_files_ship_unless_excluded(tmp_path, name, selection, shipped):
    write(tmp_path / "pyproject.toml", PROJECT.format(name) + selection)
    write(tmp_path / "a.yaml", "ops: [{name: A}]")
    write(tmp_path / ".gitignore", "ops/\ntrial/\n")
    write(tmp_path / "lab/__init__.py", "")
    python("-m", "hatchling", "build", "-t", "wheel", cwd=tmp_path)
    names = zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist()
    assert [n.split("/")[1] for n in names if n.endswith("/a.py")] == shipped


WITH_LIBRARY = """\
[project]
name = "lab"
version = "1"
[tool.hatch.build.hooks.gen-ops]
{hook}
[tool.gen-ops]
paths = ["a.yaml"]
output = "lab"
backend = "torch"
{loading}
[tool.hatch.build.targets.wheel]
{selection}
"""


@pytest.fixture
def hatch(tmp_path):
    def call(target, loading='libraries = ["k.so"]', selection="", hook=""):
        settings = WITH_LIBRARY.format(loading=loading, selection=selection, hook=hook)
        write(tmp_path / "pyproject.toml", settings)
        write(tmp_path / "a.yaml", "ops: [{name: A}]")
        write(tmp_path / ".gitignore", "*.so\nlab/\n")
        command = sys.executable, "-m", "hatchling", "build", "-t", target
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return call


@pytest.mark.parametrize(
    ("file", "selection", "is_shipped"),
    [
        ("lab/k.so", "", True),
        ("lab/k.so", "packages = ['lab']", True),
        (
            "build/k.so",
            "packages = ['lab']\nforce-include = {'build/k.so' = 'lab/k.so'}",
            True,
        ),
        ("elsewhere.so", "exclude = ['*.so']", False),
    ],
)
def test_a_library_ships_and_tags_the_wheel(
    hatch, tmp_path, file, selection, is_shipped
):
    write(tmp_path / file, "")
    assert hatch("wheel", selection=selection).returncode == 0
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert ("lab/k.so" in zipfile.ZipFile(wheel).namelist()) == is_shipped
    assert wheel.name.endswith("-none-any.whl") != is_shipped


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("k.so", "lab/k.so does not exist"),
        ("../build/k.so", "lies outside what the wheel"),
    ],
)
def test_no_wheel_lacks_its_library(hatch, tmp_path, library, message):
    write(tmp_path / "build/k.so", "")
    process = hatch("wheel", f'libraries = ["{library}"]')
    assert process.returncode and message in process.stderr
    assert not list(tmp_path.glob("dist/*.whl"))


def test_an_sdist_carries_the_library_to_its_wheel(hatch, tmp_path):
    write(tmp_path / "lab/k.so", "")
    assert hatch("sdist").returncode == 0
    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as sdist:
        assert "lab-1/lab/k.so" in sdist.getnames()


@pytest.mark.parametrize(
    "file",
    [
        "_ops.py",
        "_ops/__init__.py",
        "_ops.abi3.so",
        "_ops.cp311-win_amd64.pyd",
        "_ops/inner/_C.abi3.so",
    ],
)
def test_the_modules_that_register_ops_ship_too(hatch, tmp_path, file):
    write(tmp_path / "lab" / file, "")
    assert hatch("wheel", loading='modules = ["lab._ops", "other"]').returncode == 0
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert f"lab/{file}" in zipfile.ZipFile(wheel).namelist()
    assert wheel.name.endswith("-none-any.whl") == file.endswith(".py")


@pytest.mark.parametrize(("excluded", "is_warned"), [("", True), ("'lab'", False)])
def test_a_wheel_without_the_package_gets_a_warning(
    hatch, tmp_path, excluded, is_warned
):
    write(tmp_path / "other/__init__.py", "")
    process = hatch("wheel", "", f"packages = ['other']\nexclude = [{excluded}]")
    assert process.returncode == 0
    assert ("the wheel does not hold lab" in process.stderr) == is_warned


def test_a_setting_in_the_hooks_own_table_is_refused(hatch):
    process = hatch("wheel", "", hook="standalone = true\ndependencies = []")
    assert process.returncode and "has no setting 'standalone'" in process.stderr


def test_an_sdist_carries_the_ignored_definitions_and_templates(tmp_path):
    settings = WITH_LIBRARY.format(loading="templates = 'own'", selection="", hook="")
    backend = "[build-system]\nrequires = []\nbuild-backend = 'hatchling.build'\n"
    write(tmp_path / "pyproject.toml", backend + settings)
    write(tmp_path / "a.yaml", "ops: [{name: A}]")
    footer = "{% block footer %}# Mine{% endblock %}"
    extends = '{% extends "gen_ops/module.py.jinja" %}'
    write(tmp_path / "own/module.py.jinja", extends + footer)
    write(tmp_path / ".gitignore", "a.yaml\nown/\nlab/\n")
    python("-m", "build", "--no-isolation", cwd=tmp_path)  # by way of the sdist
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert b"# Mine" in wheel.read("lab/a.py")
