import os
from pathlib import Path

import pytest
from helpers import python, write

OPS = "ops: [{name: Scale, attrs: [{name: k, type: int, default: %d}]}]"


def warnings(cli, output="pkg", *flags):
    """They are the same with a cache and under --check, and change no status."""
    command = "generate", write(Path("a.yaml"), OPS % 1), "-o", output, *flags
    first, *later = cli(*command), cli(*command), cli(*command, "--check")
    assert first.status == 0 and all(
        o.status == 0 and o.err == first.err for o in later
    )
    return first.err


@pytest.mark.slow
@pytest.mark.parametrize("prefix", [None, "bytecode"])
def test_regenerating_within_a_second_shows_in_the_next_import(
    monkeypatch, cli, prefix
):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", os.path.abspath(prefix) if prefix else "")
    show = "from pkg.a import scale; print(scale.__kwdefaults__['k'])"
    for default in (1, 2):
        write(Path("a.yaml"), OPS % default)
        python("-m", "gen_ops", "generate", "a.yaml", "-o", "pkg")
        os.utime("pkg/a.py", (1e9, 1e9))  # stands for "in the same second"
        assert python("-c", show) == f"{default}\n"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("typing", "Python's own typing"),
        ("yaml", "yaml/__init__.py"),
        ("my-ops", "not a Python name"),
        ("class", "not a Python name"),
    ],
)
def test_a_package_that_cannot_be_imported_by_its_name(cli, name, words):
    assert words in warnings(cli, name)


@pytest.mark.parametrize("rival", ["pkg/a/__init__.py", "pkg/a.so", "pkg.py"])
def test_a_hidden_module_is_reported_even_if_the_cache_is_older(cli, rival):
    assert warnings(cli) == ""
    write(Path(rival), "")
    assert rival in warnings(cli)


def test_what_hides_nothing(cli):
    for name in ("mine/__init__.py", "mine/typing/a.so", "mine/typing/a/data.txt"):
        write(Path(name), "")
    assert warnings(cli, "mine/typing", "--library", "a.so") == ""


def test_a_package_that_becomes_a_module_leaves_nothing(cli):
    write(Path("a.yaml"), "ops: [{name: A, endpoints: [a.b.c]}]")
    command = "generate", "a.yaml", "-o", "pkg"
    cli(*command)
    python("-m", "compileall", "pkg")
    write(Path("a.yaml"), OPS % 1)
    assert cli(*command, "--check").err == cli(*command).err == ""
    assert not Path("pkg/a").exists()
