"""Tells Make, Ninja and CMake what a generated package depends on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from .errors import failure
from .settings import Target, black_settings
from .sources import display, find_definitions, real, walk
from .write import replace_files

_OURS = re.compile(rb"((.*__init__\.py: \\\n(  .*\n)+)+([^\t\n].*:\n)*)?")


def _escape(path: Path) -> str:
    return re.sub(r"[ #:]", r"\\\g<0>", Path(display(path)).as_posix()).replace(
        "$", "$$"
    )


def _dependencies(
    target: Target, output: Path, project_file: Path | None
) -> list[Path]:
    found = find_definitions(target.paths)
    # A folder's time changes when a file is added to it.
    found += [
        folder for path in target.paths if path.is_dir() for folder in walk(path)[0]
    ]
    if target.templates:
        folders, files = walk(target.templates)
        found += folders + files
    found += filter(None, (project_file, black_settings(output)[0]))
    return [path for path in found if not real(path).is_relative_to(real(output))]


def refuse_foreign_depfile(path: Path) -> None:
    """Ninja allows no comment in a depfile, so one of ours is known by its form."""
    if os.path.lexists(path) and not _OURS.fullmatch(path.read_bytes()):
        raise failure(f"{display(path)} is not a depfile; gen-ops will not replace it")


def write_depfile(
    path: Path, targets: Iterable[Target], project_file: Path | None
) -> None:
    """One rule per package, whose `__init__.py` stands for it."""
    rules = []
    everything: dict[str, None] = {}
    for target in targets:
        assert target.output is not None
        needed = dict.fromkeys(
            map(_escape, _dependencies(target, target.output, project_file))
        )
        rules.append(
            " \\\n  ".join([_escape(target.output / "__init__.py") + ":", *needed])
        )
        everything.update(needed)
    # An empty rule for each keeps Make going when that file has been deleted.
    data = os.fsencode("\n".join([*rules, *(f"{name}:" for name in everything), ""]))
    if not path.is_file() or path.read_bytes() != data:
        replace_files({path: data})
