from pathlib import Path

import pytest
import yaml
from helpers import ROOT, commit_all, run, write

pytestmark = pytest.mark.slow

HOOKS = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
GENERATE, CHECK, CHECK_CALLS = (hook["entry"].split() for hook in HOOKS)


def project(folder):
    write(folder / "opdefs/a.yaml", "ops: [{name: A}]")
    write(folder / "pyproject.toml", '[tool.gen-ops]\npaths = "opdefs"\noutput = "pkg"')


@pytest.mark.parametrize("folder", [Path(), Path("libs/lab")])
def test_new_files_fail_until_they_are_added(cli, folder):
    project(folder)
    commit_all(".")
    assert "missing: pkg/a.py" in run(*CHECK, status=1)
    run(*GENERATE, status=1)
    run(*CHECK, status=1)
    run("git", "add", ".")
    run(*CHECK)
    write(folder / "opdefs/more.yaml", "overrides: [{name: A, summary: New.}]")
    run(*GENERATE, status=1)
    run("git", "add", ".")
    run(*GENERATE)


def test_ignored_output_and_inner_projects(cli):
    project(Path())
    project(Path("example"))
    write(Path(".gitignore"), "pkg/\n")
    commit_all(".")
    run(*GENERATE, "genrate", status=2)
    run(*GENERATE, "generate", "opdefs", "-o", "pkg")
    assert "up to date" in run(*GENERATE) and not Path("example/pkg").exists()
    run(*GENERATE, "--project", ".", "--project", "example")
    assert Path("example/pkg").exists()
