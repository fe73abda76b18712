import os
import shutil
from pathlib import Path

import pytest
from helpers import commit_all, program, run, write

pytestmark = pytest.mark.slow

ONE, TWO = "ops: [{name: A}]", "ops: [{name: A}, {name: B}]"
SETTINGS = "user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"


def git(command, **options):
    settings = (word for setting in SETTINGS for word in ("-c", setting))
    return run(program("git"), *settings, *command.split(), **options)


@pytest.fixture
def app(cli, tmp_path, monkeypatch):
    """The current folder: a repository with B in the submodule opdefs/vendor."""
    write(tmp_path / "vendor/v.yaml", TWO)
    write(tmp_path / "app/opdefs/own.yaml", "ops: [{name: Own}]")
    commit_all(tmp_path / "vendor")
    commit_all(tmp_path / "app")
    monkeypatch.chdir("app")
    git(f"submodule add {tmp_path}/vendor opdefs/vendor")
    git("commit -m Add")
    return tmp_path / "app"


@pytest.mark.parametrize(
    ("revision", "path"),
    [
        ("HEAD", "opdefs"),
        ("", "opdefs"),
        (":0", "./opdefs/"),
        ("HEAD^{/Add|a:b}", "opdefs/vendor"),
        ("HEAD", "opdefs/vendor/v.yaml"),
    ],
)
def test_submodules_are_read(cli, app, revision, path):
    assert cli("diff", f"{revision}:{path}", path).out == "no changes\n"
    write(app / "opdefs/vendor/v.yaml", ONE)
    assert "B: op removed" in cli("diff", f"{revision}:{path}", path).out


def test_a_submodule_that_is_not_checked_out(cli, app):
    git("submodule deinit --all")
    for sides in (["HEAD:opdefs", ":opdefs"], ["HEAD~:opdefs", "opdefs"]):
        status, _, message = cli("diff", *sides)
        assert status == 2 and "opdefs/vendor is not checked out" in message


def test_a_submodule_that_was_removed(cli, app):
    git("rm opdefs/vendor")
    assert "B: op removed" in cli("diff", "HEAD:opdefs", "opdefs").out
    shutil.rmtree(".git/modules")
    assert "not checked out" in cli("diff", "HEAD:opdefs", "opdefs").err


def test_a_commit_that_the_submodule_lacks(cli, app):
    git(f"update-index --cacheinfo 160000,{'1' * 40},opdefs/vendor")
    assert "may need fetching" in cli("diff", ":opdefs", "opdefs").err


@pytest.mark.parametrize("worktree", [False, True])
def test_inside_a_hook(app, monkeypatch, worktree):
    script = "#!/bin/sh\ncd opdefs && gen-ops diff HEAD:. :. >&2 && gen-ops diff :vendor vendor"
    write(app / ".git/hooks/pre-commit", script).chmod(0o755)
    if worktree:
        git("worktree add ../other")
        monkeypatch.chdir("../other")
        git("submodule update --init")
    write(Path("opdefs/own.yaml"), "ops: [{name: Own}, {name: New}]")
    git("commit -am Grow")
    write(Path("opdefs/own.yaml"), "ops: [{name: Own}]")
    git("commit -am Shrink", status=1)


def test_a_relative_git_dir_from_a_hook(cli, app, monkeypatch):
    monkeypatch.chdir("opdefs")
    monkeypatch.setattr(os, "environ", {**os.environ, "GIT_DIR": ".git"})
    assert cli("diff", "HEAD:vendor", "vendor").out == "no changes\n"


def test_a_hidden_folder_starts_here_and_a_bare_repository_works(cli, monkeypatch):
    write(Path("repo/sub/.ops/a.yaml"), TWO)
    commit_all("repo")
    git("clone --bare repo bare")
    monkeypatch.chdir("repo/sub")
    assert cli("diff", "HEAD:.ops", ".ops").out == "no changes\n"
    monkeypatch.chdir("../../bare")
    monkeypatch.setenv("GIT_DIR", ".")
    assert cli("diff", "HEAD:sub/.ops", "main:sub/.ops").out == "no changes\n"


def test_a_conflict_is_reported_and_its_stages_are_read(cli):
    write(Path("opdefs/a.yaml"), "ops: []")
    commit_all(".")
    for branch, text in (("one", ONE), ("two", TWO)):
        git(f"checkout -b {branch} main")
        write(Path("opdefs/a.yaml"), text)
        git("commit -am Edit")
    git("merge one", status=1)
    assert "merge conflict" in cli("diff", "HEAD:opdefs", ":opdefs").err
    assert "B: op removed" in cli("diff", ":2:opdefs", ":3:opdefs").out


@pytest.mark.parametrize("revision", ["HEAD", ""])
@pytest.mark.parametrize("place", [".gitattributes", ".git/info/attributes"])
def test_a_filter_applies_as_in_a_checkout(cli, revision, place):
    """As with git-crypt or LFS, what git stores is not the YAML."""
    git("init")
    git("config filter.packed.clean base64")
    run("git", "config", "filter.packed.smudge", "base64 -d")
    write(Path(place), "*.yaml filter=packed")
    write(Path("opdefs/a.yaml"), TWO)
    commit_all(".")
    assert "ops" not in git("show HEAD:opdefs/a.yaml")
    write(Path("opdefs/a.yaml"), ONE)
    for path in ("opdefs", "opdefs/a.yaml"):
        assert "B: op removed" in cli("diff", f"{revision}:{path}", path).out


def test_attributes_are_the_revisions_and_export_rules_do_not_apply(cli):
    rules = "*.yaml working-tree-encoding=UTF-16 eol=crlf export-ignore"
    write(Path("opdefs/.gitattributes"), rules)
    Path("opdefs/a.yaml").write_text(TWO, "utf-16")
    commit_all(".")
    Path("opdefs/.gitattributes").unlink()
    write(Path("opdefs/a.yaml"), ONE)
    before = git("status --porcelain")
    assert "B: op removed" in cli("diff", "HEAD:opdefs", "opdefs").out
    assert git("status --porcelain") == before


def test_a_sparse_checkout_hides_no_definition(cli):
    write(Path("old/a.yaml"), TWO)
    write(Path("new/a.yaml"), ONE)
    commit_all(".")
    git("sparse-checkout set new")
    assert not Path("old").exists()
    assert "B: op removed" in cli("diff", "HEAD:old", "new").out
