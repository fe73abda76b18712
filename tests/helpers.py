"""What tests share besides fixtures."""

import importlib
import itertools
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import gen_ops
from gen_ops.definitions.reading import read
from gen_ops.diagnostics import Problems
from gen_ops.project.settings import Target
from gen_ops.project.styles import emitter_of, request_for
from gen_ops.runtime import Graph

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests/cases"
_DEFAULT_CORPUS = ROOT.parent / "shared/corpus/tensorflow"
CORPUS = Path(os.environ.get("GEN_OPS_CORPUS") or _DEFAULT_CORPUS).absolute()
NO_CORPUS = "the corpus of TensorFlow's op definitions is absent; see CONTRIBUTING.md"
# The default linker takes ten seconds to read TensorFlow's libraries, and gold takes one.
QUICK_LINKER = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []

_numbers = itertools.count()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), "utf-8")
    return path


def import_generated(paths, folder, **options):
    """Generates a package of a fresh name in `folder`, and imports it."""
    name = f"generated_{next(_numbers)}"
    gen_ops.generate(paths, folder / name, cache=False, **options)
    sys.path.insert(0, str(folder))
    try:
        importlib.invalidate_caches()
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def emitted(source, style, backend):
    """The files that a style makes of one source, without writing them."""
    target, problems = (
        Target(output=Path("lab"), backend=backend, style=style),
        Problems(),
    )
    emitter = emitter_of(target)
    return emitter.emit(
        request_for(target, emitter, read([source], problems), problems)
    )


def folder_of(package):
    return Path(package.__file__).parent


def recorded(function, *args, **kwargs):
    """The node that a call makes."""
    with Graph() as graph:
        function(*args, **kwargs)
    return graph.nodes[-1]


def run(*command, status=0, **options):
    process = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process.stdout


def python(*arguments, **options):
    return run(sys.executable, *arguments, **options)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def other_python(version):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = next(pyenv.glob(f"versions/{version}.*/bin/python"), None)
    return found or program(f"python{version}")


def assert_lints_clean(*folders, types=True):
    here = folders[0].parent
    python("-m", "black", "--check", "--diff", "-q", *folders, cwd=here)
    python("-m", "ruff", "check", "--no-cache", "--isolated", *folders, cwd=here)
    if types:
        python("-m", "mypy", "--strict", *folders, cwd=here)


def commit_all(folder):
    git = program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"
    for command in ("init -b main", "add .", "commit -m Start"):
        run(*git, *command.split(), cwd=folder)


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def copy_example(name, folder):
    ignored = shutil.ignore_patterns("*.so", "dist", "__pycache__")
    return shutil.copytree(ROOT / "examples" / name, folder / name, ignore=ignored)
