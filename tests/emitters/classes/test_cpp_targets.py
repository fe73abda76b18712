"""C++ as a target of a project: settings, `--check`, the cache, the writer, depfiles."""

import os
from pathlib import Path

import pytest
from cpp_tools import tensorflow_folder
from helpers import copy_example, program, run, snapshot, write

FLAGS = "--language", "cpp", "--backend", "tensorflow"
COMMAND = "generate", "defs", "-o", "lab", *FLAGS


@pytest.fixture(autouse=True)
def _definitions(cli):
    write(Path("defs/a.yaml"), "ops: [{name: A}]")


@pytest.mark.slow
def test_one_project_has_both_languages(cli):
    write(
        Path("pyproject.toml"),
        """
        [tool.gen-ops]
        paths = ["defs"]
        backend = "tensorflow"
        libraries = ["kernels.so"]
        standalone = true
        templates = "templates"

        [[tool.gen-ops.targets]]
        output = "package"

        [[tool.gen-ops.targets]]
        output = "cc"
        language = "cpp"
        namespace = "acme::ops"
        """,
    )
    for name, line in (("module.py.jinja", "# Mine"), ("module.h.jinja", "// Mine")):
        block = f"{{% block header %}}{line}{{% endblock %}}"
        write(Path("templates", name), f'{{% extends "gen_ops/{name}" %}}{block}')
    assert cli("--check").status == 1
    assert cli().status == cli("--check").status == 0
    assert list(snapshot(Path("cc"))) == ["a.cc", "a.h", "all-ops.h", "op-support.h"]
    header = Path("cc/a.h").read_text()
    assert "namespace acme::ops {" in header and "\n// Mine\n" in header
    assert "\n# Mine\n" in Path("package/a.py").read_text()


@pytest.mark.parametrize(
    ("folder", "namespace"),
    [
        ("my-ops", "my_ops"),
        ("2026", "ops_2026"),
        ("_build/.cc", "ops_cc"),
        ("new", "new_"),
        ("random", "random_"),
        ("tensorflow", "tensorflow_"),
        ("outer/inner/..", "outer"),
    ],
)
def test_the_folders_name_becomes_a_namespace(cli, folder, namespace):
    assert cli("generate", "defs", "-o", folder, *FLAGS).status == 0
    assert f"namespace {namespace} {{" in Path(folder, "a.h").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            'language = "cpp"\nbackend = "numpy"',
            "numpy has no cpp form; it works with tensorflow",
        ),
        ('language = "cpp"', "the cpp form needs --backend"),
        (
            'namespace = "a.class"\nlanguage = "cpp"\nbackend = "tensorflow"',
            "such as 'a::class_'",
        ),
        (
            'namespace = "a::std"\nlanguage = "cpp"\nbackend = "tensorflow"',
            "such as 'a::std_'",
        ),
    ],
)
def test_a_wrong_setting_has_its_place(cli, settings, message):
    write(Path("pyproject.toml"), f"[tool.gen-ops]\n{settings}")
    status, _, found = cli("generate", "defs", "-o", "lab")
    assert status == 2 and "pyproject.toml:2:1: error: " in found and message in found


def test_a_wrong_flag_is_not_blamed_on_the_settings(cli):
    write(Path("pyproject.toml"), '[tool.gen-ops]\nnamespace = "fine"')
    assert cli(*COMMAND, "--namespace", "1").err.startswith(
        "gen-ops: error: C++ cannot"
    )


def test_the_cache_misses_no_change(cli):
    cli(*COMMAND)
    assert cli(*COMMAND).out == "lab: 1 op, up to date\n"
    assert "4 files written" in cli(*COMMAND, "--namespace", "other").out
    write(Path("lab/a.cc"), Path("lab/a.cc").read_text() + "// edited\n")
    outcome = cli(*COMMAND, "--namespace", "other", "--check")
    assert outcome.status == 1 and "-// edited" in outcome.out


def test_only_its_own_files_are_replaced_or_removed(cli):
    write(Path("defs/b.yaml"), "{module: sub.b, ops: [{name: B}]}")
    cli(*COMMAND)
    cli("generate", "defs", "-o", "lab/nested", *FLAGS)
    write(Path("lab/mine.cc"), "int mine;")
    licensed = Path("lab/sub/b.h")
    licensed.write_text(f"/* Copyright\n */\n{licensed.read_text()}")
    Path("defs/b.yaml").rename("defs/b.txt")
    assert cli(*COMMAND).status == 0
    assert not Path("lab/sub").exists() and Path("lab/nested/sub/b.h").exists()
    write(Path("defs/mine.yaml"), "ops: [{name: C}]")
    assert "lab/mine.cc lacks gen-ops's header" in cli(*COMMAND).err


def test_a_folder_can_change_its_language(cli):
    python = "generate", "defs", "-o", "lab", "--backend", "tensorflow"
    cli(*python)
    package = snapshot(Path("lab"))
    assert cli(*COMMAND, "--check").status == 1 and cli(*COMMAND).status == 0
    assert snapshot(Path("lab")).items() > package.items()
    assert cli(*python, "--check").status == cli(*COMMAND, "--check").status == 0


@pytest.mark.slow
def test_ninja_follows_the_examples_depfile(tmp_path):
    """docs/cpp.md also compiles and runs the example, with Make."""
    tensorflow_folder()
    folder = copy_example("tensorflow_op", tmp_path)
    for old in (folder / "opdefs").iterdir():
        old.unlink()
    write(folder / "pyproject.toml", "[tool.gen-ops]")
    write(folder / "opdefs/kernels.yaml", "ops: [{name: A}]")
    run(program("cmake"), "-GNinja", "-S", folder / "cpp", "-B", "build")
    build = program("ninja"), "-C", "build", "lab/all-ops.h"
    assert "4 files written" in run(*build)
    assert "no work to do" in run(*build)
    write(folder / "opdefs/more.yaml", "overrides: [{name: A, endpoints: [B]}]")
    later = os.stat("build/lab/all-ops.h").st_mtime + 1
    os.utime(folder / "opdefs", (later, later))
    run(*build)
    assert "class B {" in Path("build/lab/kernels.h").read_text()
