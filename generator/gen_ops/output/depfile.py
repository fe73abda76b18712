"""Tells Make, Ninja and CMake what a generated package depends on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..diagnostics import display, failure
from .writer import replace_files

_OURS = re.compile(rb"(([^\t\n].*: \\\n(  .*\n)+)+([^\t\n].*:\n)*)?")


def _escape(path: Path) -> str:
    return re.sub(r"[ #:]", r"\\\g<0>", Path(display(path)).as_posix()).replace(
        "$", "$$"
    )


def refuse_foreign_depfile(path: Path) -> None:
    """Ninja allows no comment in a depfile, so one of ours is known by its form."""
    if os.path.lexists(path) and not _OURS.fullmatch(path.read_bytes()):
        raise failure(f"{display(path)} is not a depfile; gen-ops will not replace it")


def write_depfile(path: Path, dependencies: Mapping[Path, Iterable[Path]]) -> None:
    """One rule for each file that stands for an output."""
    rules = []
    everything: dict[str, None] = {}
    for target, paths in dependencies.items():
        needed = dict.fromkeys(map(_escape, paths))
        rules.append(" \\\n  ".join([_escape(target) + ":", *needed]))
        everything.update(needed)
    # An empty rule for each keeps Make going when that file has been deleted.
    data = os.fsencode("\n".join([*rules, *(f"{name}:" for name in everything), ""]))
    if not path.is_file() or path.read_bytes() != data:
        replace_files({path: data})
