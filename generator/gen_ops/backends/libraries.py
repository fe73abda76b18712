"""Finds out whether this process has loaded a library, or a copy of it."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterable
from pathlib import Path


def loaded_libraries() -> set[str]:
    """The files whose code this process has loaded, by any means. Only Linux lists them."""
    maps = Path("/proc/self/maps")
    lines = os.fsdecode(maps.read_bytes()).splitlines() if maps.exists() else ()
    rows = (line.split(maxsplit=5) for line in lines)
    return {row[5] for row in rows if len(row) == 6 and "x" in row[1]}


def is_loaded(path: str, known: Iterable[str]) -> bool:
    """Whether a file with the same bytes is loaded. `known` serves on other systems."""
    others = filter(os.path.isfile, loaded_libraries().union(known))
    return any(filecmp.cmp(path, other, shallow=False) for other in others)
