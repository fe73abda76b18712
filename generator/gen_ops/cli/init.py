"""`gen-ops init`."""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import os
import shlex
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import gen_ops_templates

from ..definitions.files import read_source, walk
from ..diagnostics import failure, hint, real, text_of
from ..engines.registry import built_in_names
from ..output.writer import replace_files
from ..project.settings import find_project
from . import run_command

_TEMPLATES = Path(gen_ops_templates.__file__).parent / "starters"
_SETTINGS = "pyproject.toml"


class Starter(NamedTuple):
    """Its files are in the folder of `_TEMPLATES` that has its name, each with `.txt` added."""

    outputs: tuple[str, ...]
    """The files and folders that `command` makes."""
    needs: tuple[str, ...] = ()
    """The modules that must be installed. The extra of the starter's name has them."""
    edited: str = "opdefs/"
    """What the user goes on to change."""
    command: tuple[str, ...] = ()
    """The arguments of the `gen-ops` command that completes the project."""


STARTERS = {
    "own_engine": Starter(("my_ops",)),
    "kernels": Starter(("my_ops",), edited="opdefs/ or kernels.h", command=("build",)),
    "numpy": Starter(("my_ops",), ("numpy",)),
    "onnx": Starter(
        ("my_ops", "opdefs/ai_onnx.yaml"),
        ("onnx", "onnxruntime"),
        "pyproject.toml or opdefs/overrides.yaml",
    ),
    "tensorflow": Starter(
        ("my_ops", "opdefs/ops.yaml"),
        ("tensorflow",),
        "pyproject.toml or opdefs/overrides.yaml",
    ),
    "torch": Starter(
        ("my_ops/ops.py", "opdefs/my_ops.yaml"),
        ("torch",),
        "my_ops/_kernels.py or opdefs/overrides.yaml",
    ),
}


def run(options: argparse.Namespace) -> int:
    name, folder = _starter_name(options), options.folder or Path()
    starter = STARTERS[name]
    if missing := [m for m in starter.needs if not importlib.util.find_spec(m)]:
        raise failure(
            f"this starter needs {missing[0]}, which is not installed; install it, "
            f"or install gen-ops with its `{name}` extra"
        )
    files = _files(name, folder)
    new = [*files, *(folder / output for output in starter.outputs)]
    for path in new:
        if os.path.lexists(path) and not (path.name == _SETTINGS and path.is_file()):
            raise failure(f"{path} already exists, and init replaces nothing")
    with _undone_on_failure(map(real, new)):
        replace_files({real(path): data for path, data in files.items()})
        print(f"wrote {', '.join(map(str, files))}")
        with contextlib.chdir(folder):
            if run_command(list(starter.command)):
                raise failure("the project could not be completed")
    change = f"cd {shlex.quote(str(folder))} && " if folder != Path() else ""
    again = " ".join(["gen-ops", *starter.command])
    print(
        f"Try `{change}python try_ops.py`. After you edit {starter.edited}, run `{again}`."
    )
    return 0


def _starter_name(options: argparse.Namespace) -> str:
    backend: str | None = options.backend
    if backend is None:
        return "kernels" if options.kernels else "own_engine"
    if backend not in built_in_names():
        raise failure(
            f"there is no starter for {backend!r}{hint(backend, built_in_names())} "
            "(for an engine of your own, leave out --backend)"
        )
    return backend


def _files(name: str, folder: Path) -> dict[Path, bytes]:
    """What to write. The settings go after those that the folder has."""
    if folder.exists() and not folder.is_dir():
        raise failure(f"{folder} is not a folder")
    files = {
        folder / path.relative_to(_TEMPLATES / name).with_suffix(""): path.read_bytes()
        for path in walk(_TEMPLATES / name)[1]
    }
    settings = folder / _SETTINGS
    if not settings.is_file():
        return files
    if find_project(real(folder)).file == real(folder) / _SETTINGS:
        raise failure(f"{settings} already has [tool.gen-ops]; run `gen-ops`")
    earlier = text_of(read_source(settings))
    ending = "\r\n" if "\r\n" in earlier else "\n"
    added = ("\n" + files[settings].decode()).replace("\n", ending)
    joined = earlier.removesuffix(ending) + ending + added
    try:
        tomllib.loads(joined)
    except tomllib.TOMLDecodeError:
        message = f"[tool.gen-ops] cannot be added to {settings} as it is written"
        raise failure(message) from None
    return {**files, settings: joined.encode()}


@contextlib.contextmanager
def _undone_on_failure(paths: Iterable[Path]) -> Iterator[None]:
    """Restores those of `paths` that exist, and removes the others with their new folders."""
    earlier, new = {}, set()
    for path in paths:
        if path.exists():
            earlier[path] = path.read_bytes()
        else:
            new.add([p for p in (path, *path.parents) if not os.path.lexists(p)][-1])
    try:
        yield
    except BaseException:
        for path in new:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_file():
                path.unlink()
        replace_files(
            {p: data for p, data in earlier.items() if p.read_bytes() != data}
        )
        print("init failed, so it removed what it had written")
        raise
