"""Finds and reads definition files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ..diagnostics import Place, Problems, Source, display, failure, hint, real

MAX_FILE_BYTES = 64 * 2**20
YAML_SUFFIXES = (".yaml", ".yml")
_ENGINE_SUFFIXES = (".pbtxt", ".pb", ".so")


def read_source(path: Path, name: str | None = None) -> Source:
    """`name` is what messages call the file, if not its path."""
    with path.open("rb") as file:
        source = Source(name or display(path), file.read(MAX_FILE_BYTES + 1), str(path))
    if len(source.data) > MAX_FILE_BYTES:
        limit = f"the limit of {MAX_FILE_BYTES >> 20} MiB"
        raise failure(f"this file's size is over {limit}; split it", Place(source))
    return source


def is_definition(name: str) -> bool:
    """Whether a relative path names a YAML file; editors' hidden files do not count."""
    hidden = any(part.startswith(".") for part in name.split("/"))
    return name.lower().endswith(YAML_SUFFIXES) and not hidden


def walk(folder: Path, within: Path | None = None) -> tuple[list[Path], list[Path]]:
    """The folders and files under `folder`, hidden ones aside, in a fixed order.

    A link to a folder that is not `within` the one given counts as a file.
    """

    def refuse(error: OSError) -> None:
        raise error

    folders, files, seen = [], [], {real(folder)}
    for root, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders.append(Path(root))
        files += [Path(root, name) for name in names if not name.startswith(".")]
        for name in sorted(subfolders):
            target = real(Path(root, name))
            if name.startswith(".") or target in seen:
                subfolders.remove(name)
            elif within and not target.is_relative_to(within):
                subfolders.remove(name)
                files.append(Path(root, name))
            seen.add(target)
    return sorted(folders, key=Path.as_posix), sorted(files, key=Path.as_posix)


def find_definitions(paths: Iterable[Path]) -> list[Path]:
    """Files in the order of `paths`, then by name. One that is met twice counts last."""
    problems = Problems()
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = [file for file in walk(path)[1] if is_definition(file.name)]
            if not files:
                problems.error(None, f"{display(path)} holds no .yaml or .yml file")
        elif not path.exists():
            siblings = os.listdir(path.parent) if path.parent.is_dir() else []
            near = hint(path.name, siblings).partition("; expected")[0]
            problems.error(None, f"{display(path)}: no such file or folder{near}")
        elif path.suffix in _ENGINE_SUFFIXES:
            cure = "`gen-ops import` turns an engine's ops into YAML"
            problems.error(None, f"{display(path)} is not YAML; {cure}")
        for file in files:
            target = real(file)
            found.pop(target, None)
            found[target] = file
    problems.raise_errors()
    return list(found.values())


def read_definitions(paths: Iterable[Path]) -> list[Source]:
    return [read_source(path) for path in find_definitions(paths)]
