"""Tells Make, Ninja and CMake what a generated package depends on.

All three read one file and share few escapes, so an awkward path is named by a link.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..diagnostics import display, failure
from .cache import digest
from .ownership import content
from .writer import replace_files

_OURS = re.compile(rb"(([^\t\n].*: \\\n(  .*\n)+)+([^\t\n].*:\n)*)?")
# To Make, `a(b)` is a member of an archive. Ninja ends a name at most punctuation.
_AWKWARD = re.compile(r"""[\0-\x1f\\=;|%*?[<>^&'"`]|^~|\)$""")
_ALWAYS = ".gen-ops-always"
"""No file has this name, so a build that depends on it misses no edit."""


def _escape(name: str) -> str:
    return re.sub(r"[ #:]", r"\\\g<0>", name).replace("$", "$$")


def _target(path: Path) -> str:
    """Spelled for Make. Where Ninja does not know that spelling, it always rebuilds."""
    return _escape(re.sub("[=;]", "?", path.as_posix()).replace("%", r"\%"))


def refuse_foreign_depfile(path: Path) -> None:
    """Ninja allows no comment in a depfile, so one of ours is known by its form."""
    if os.path.lexists(path) and not _OURS.fullmatch(content(path)):
        raise failure(f"{display(path)} is not a depfile; gen-ops will not replace it")


def write_depfile(path: Path, dependencies: Mapping[Path, Iterable[Path]]) -> None:
    """One rule for each file that stands for an output."""
    folder = Path(display(path.with_name(f".{path.name}.links")))
    links: dict[Path, Path] = {}

    def spelled(needed: Path) -> str:
        if not _AWKWARD.search(needed.as_posix()):
            return _escape(needed.as_posix())
        if _AWKWARD.search(folder.as_posix()):
            return _ALWAYS
        link = folder / digest([str(needed.absolute())])[:16]
        links[link] = needed.absolute()
        return _escape(link.as_posix())

    rules = []
    everything: dict[str, None] = {}
    for target, paths in dependencies.items():
        needed = dict.fromkeys(map(spelled, paths))
        rules.append(" \\\n  ".join([_target(target) + ":", *needed]))
        everything.update(needed)
    _update_links(folder, links)
    # An empty rule for each keeps Make going when that file has been deleted.
    data = os.fsencode("\n".join([*rules, *(f"{name}:" for name in everything), ""]))
    if not path.is_file() or content(path) != data:
        replace_files({path: data})


def _update_links(folder: Path, links: Mapping[Path, Path]) -> None:
    """Where links cannot be made, the build finds them missing and always runs."""
    with contextlib.suppress(OSError):
        for old in set(folder.glob("[0-9a-f]" * 16)).difference(links):
            if old.is_symlink():
                old.unlink()
        if not links:
            folder.rmdir()
        for link, needed in links.items():
            folder.mkdir(parents=True, exist_ok=True)
            if not link.is_symlink():
                link.symlink_to(needed)
