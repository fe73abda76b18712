"""Reads definition files out of git, given as `REV:path`, or `:path` for the index."""

from __future__ import annotations

import os
import posixpath
import re
import tempfile
from pathlib import Path

from ..definitions.files import is_definition, read_source, walk
from ..diagnostics import Source, failure, real
from .git import SUBMODULE, git_here
from .git_export import Export, not_checked_out

# A revision may hold a colon between braces, and one of the index may name a stage.
_SIDE = re.compile(r"(:[0-3]|(?:\{[^}]*\}|[^:])*):(.*)", re.DOTALL)


def split_side(side: str) -> tuple[str, str]:
    """The revision and the path."""
    match = _SIDE.fullmatch(side)
    assert match is not None
    return match[1], match[2]


def read_revision(side: str) -> tuple[list[Source], bool]:
    """The files, and whether `side` is a single one.

    The path starts here, like the other side's; failing that, at the repository's root.
    """
    revision, path = split_side(side)
    git = git_here()
    git.run("rev-parse", "--git-dir")  # says why, if this is no repository
    is_index = revision[:1] in ("", ":")
    entries = git.staged(revision[1:] or "0") if is_index else git.tree(revision)
    if entries is None:
        raise failure(f"git has no revision {revision!r}; it may need fetching")
    starts = [git.ask("rev-parse", "--show-prefix")]
    if path.partition("/")[0] not in (".", ".."):
        starts.append("")
    with tempfile.TemporaryDirectory() as scratch:
        root = real(Path(scratch))
        export = Export(git, entries, root, posixpath.basename(path))
        for start in starts:
            found = Path(os.path.normpath(root / start / path))
            _refuse_outside(found, root, side)
            export.complete(found)
            if found.is_file():
                return [read_source(found, side)], True
            if found.is_dir():
                shown = f"{revision}:{posixpath.join(path, '').removeprefix('./')}"
                return _read_folder(found, root, shown), False
    raise failure(f"{revision or 'the index'} has no file or folder {path!r} with YAML")


def _read_folder(folder: Path, root: Path, shown: str) -> list[Source]:
    """As on disk, a file that is met twice counts once, under its last name."""
    sources: dict[Path, Source] = {}
    for path in walk(folder, root)[1]:
        name = shown + path.relative_to(folder).as_posix()
        if is_definition(path.name) or not path.suffix:
            _refuse_outside(path, root, name)
        if is_definition(path.name) and path.is_file():
            sources.pop(real(path), None)
            sources[real(path)] = read_source(path, name)
    if not sources:
        raise failure(f"{shown} holds no .yaml or .yml file")
    return list(sources.values())


def _refuse_outside(path: Path, root: Path, shown: str) -> None:
    if not real(path).is_relative_to(root):
        raise failure(f"{shown} leads out of the repository")


def refuse_absent_submodules(path: Path) -> None:
    """On disk, one that is not checked out is an empty folder."""
    for folder in map(real, walk(path)[0] if path.is_dir() else ()):
        is_empty = not any(folder.iterdir())
        if is_empty and any((parent / ".git").exists() for parent in folder.parents):
            git, name = git_here().at(folder.parent), f":(literal){folder.name}"
            if git.ask("ls-files", "-s", "--", name).startswith(SUBMODULE):
                raise not_checked_out(folder)
