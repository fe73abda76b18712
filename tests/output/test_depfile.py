import os
import re
from pathlib import Path

import pytest
from helpers import ROOT, program, run, write

from gen_ops.output.depfile import refuse_foreign_depfile, write_depfile

pytestmark = pytest.mark.slow

OPS = "ops: [{name: A, attrs: [{name: k, type: int, default: %d}]}]"
SETTINGS = '[tool.gen-ops]\npaths = ["a.yaml"]\noutput = "my_ops"\n'
RULES = {
    "make": ("Makefile", "T = {0}\n$(T):\n\t{1} && touch $@\n-include out.d\n"),
    "ninja": (
        "build.ninja",
        "rule r\n  command = {1} && touch $out\n  depfile = out.d\nbuild {0}: r\n",
    ),
}
NAMES = [
    "a=b",
    "a;b",
    "a(1)",
    "d(1)/a",
    "a|b",
    "a%b",
    "a[1]",
    "a*b",
    "a\\b",
    "a'&b",
    "~a",
    "a:=b",
    "=",
]


@pytest.fixture(autouse=True)
def _outside_make(monkeypatch):
    monkeypatch.delenv("MAKELEVEL", raising=False)


def builder(tool, folder, target, command):
    """Gives a function that builds, and says whether the command ran."""
    name, rules = RULES[tool]
    write(folder / name, rules.format(target, command))
    return lambda: "touch" in run(program(tool), cwd=folder)


def age(*paths, to=1e9):
    for path in paths:
        os.utime(path, (to, to))


@pytest.mark.parametrize("tool", RULES)
@pytest.mark.parametrize("name", NAMES)
def test_any_path_counts_when_edited_or_deleted(tmp_path, monkeypatch, tool, name):
    monkeypatch.chdir(tmp_path)
    needed = [write(Path(name), ""), *Path(name).parents[:-1]]
    age(*needed, write(Path("a1"), ""))
    write_depfile(Path("out.d"), {Path("out"): needed})
    refuse_foreign_depfile(Path("out.d"))
    did_work = builder(tool, tmp_path, "out", "true")
    assert did_work() and not did_work()
    age(name, to=1.2e9)
    age("out", to=1.1e9)
    assert did_work() and not did_work()
    os.unlink(name)
    assert did_work()
    write_depfile(Path("out.d"), {Path("out"): [Path("a1")]})
    assert not list(tmp_path.glob(".out.d*"))


@pytest.mark.parametrize("tool", RULES)
@pytest.mark.parametrize("target", ["../my_ops", "{}/my_ops", "../a=b"])
def test_a_build_in_a_subfolder_sees_an_edit(tmp_path, tool, target):
    write(tmp_path / "a.yaml", OPS % 1)
    write(tmp_path / "pyproject.toml", SETTINGS)
    target = target.format(tmp_path)
    flag = "" if target == "../my_ops" else f"-o {target}"
    main = f"{target}/__init__.py"
    build = tmp_path / "build"
    did_work = builder(tool, build, main, f"gen-ops {flag} --depfile out.d")
    assert did_work() and ("=" in target and tool == "ninja" or not did_work())
    write(tmp_path / "a.yaml", OPS % 2)
    age(build / main)
    assert did_work() and "k: int = 2" in (build / target / "a.py").read_text()


def test_a_makefile_may_name_a_target_of_the_settings_absolutely(tmp_path):
    write(tmp_path / "a.yaml", OPS % 1)
    write(tmp_path / "pyproject.toml", SETTINGS)
    main = tmp_path / "my_ops/__init__.py"
    did_work = builder("make", tmp_path / "build", main, "gen-ops --depfile out.d")
    assert did_work() and not did_work()
    age(main)
    assert did_work()


def test_an_absolute_depfile_names_outside_paths_absolutely(cli, tmp_path, monkeypatch):
    write(tmp_path / "a.yaml", OPS % 1)
    write(tmp_path / "pyproject.toml", SETTINGS)
    monkeypatch.chdir(write(tmp_path / "build/out.d", "").parent)
    cli("--depfile", tmp_path / "build/out.d")
    assert Path("out.d").read_text().startswith(f"{tmp_path}/my_ops/__init__.py:")


def test_the_documented_makefile_runs_while_there_is_no_depfile(cli, tmp_path):
    page = (ROOT / "docs/build.md").read_text()
    write(tmp_path / "Makefile", re.search(r"(?s)```make\n(.*?)```", page)[1])
    write(tmp_path / "pyproject.toml", SETTINGS)
    write(tmp_path / "a.yaml", OPS % 1)
    cli()
    write(tmp_path / "a.yaml", OPS % 2)
    assert "1 file written" in run(program("make"))
    assert "gen-ops" not in run(program("make"))
