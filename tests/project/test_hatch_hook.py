import zipfile

import pytest
from helpers import python, write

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
