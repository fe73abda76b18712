"""Paths as messages show them, and as the disk has them."""

import os
from pathlib import Path


def display(path: Path) -> str:
    """A path as short as it can be said from the working directory."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def real(path: Path) -> Path:
    """`Path.resolve`, which before Python 3.13 has an error of its own for a loop."""
    return Path(os.path.realpath(path))


def on_disk(name: str) -> str:
    """A path from a file's text, such that it is UTF-8 on disk under any locale."""
    return os.fsdecode(name.encode())
