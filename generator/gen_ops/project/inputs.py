"""The files that the options of an importer or an emitter name."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..definitions.files import walk
from ..engines import Option


def named_paths(options: Iterable[Option], values: Mapping[str, Any]) -> list[Path]:
    paths: list[Path] = []
    for option in options:
        value = values.get(option.name)
        if option.type is Path and option.is_source and value:
            paths += value if option.many else [value]
    return paths


def with_contents(paths: Iterable[Path]) -> list[Path]:
    """Adds all that lies within each folder. Raises if a path does not exist."""
    found = []
    for path in paths:
        path.stat()
        folders, files = walk(path) if path.is_dir() else ([], [path])
        found += folders + files
    return found
