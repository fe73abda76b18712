"""Reads definition files out of git, given as `REV:path`, or `:path` for the index."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from ..definitions.files import YAML_SUFFIXES, is_definition, limited, walk
from ..diagnostics import Source, failure, real
from .git import SUBMODULE, Git, git_here
from .snapshots import Outside, Snapshot, not_checked_out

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
    snapshot = _snapshot(git, revision)
    starts = [git.ask("rev-parse", "--show-prefix")]
    if path.partition("/")[0] not in (".", ".."):
        starts.append("")
    places = (
        _resolve(snapshot, posixpath.normpath(s + path), "", side) for s in starts
    )
    found = next((place for place in places if place is not None), None)
    if found is None:
        raise failure(f"{revision or 'the index'} has no file or folder {path!r}")
    if found not in snapshot.folders:
        return [limited(side, snapshot.read([found])[found], path)], True
    shown = f"{revision}:{posixpath.join(path, '').removeprefix('./')}"
    # As on disk, a file that is met twice counts once, under its last name.
    names = {
        file: name for name, file in sorted(_files(snapshot, found, shown, {found}))
    }
    if not names:
        raise failure(f"{side} holds no .yaml or .yml file")
    data = snapshot.read(list(names))
    return [
        limited(names[file], data[file], split_side(names[file])[1])
        for file in sorted(names, key=names.__getitem__)
    ], False


def _snapshot(git: Git, revision: str) -> Snapshot:
    is_index = revision[:1] in ("", ":")
    entries = git.staged(revision[1:] or "0") if is_index else git.tree(revision)
    if entries is None:
        raise failure(f"git has no revision {revision!r}; it may need fetching")
    return Snapshot(git, entries)


def _resolve(snapshot: Snapshot, path: str, start: str, shown: str) -> str | None:
    try:
        return snapshot.resolve(path, start)
    except Outside:
        if PurePath(path).suffix in ("", *YAML_SUFFIXES):
            raise failure(f"{shown} leads out of the repository") from None
        return None


def _files(
    snapshot: Snapshot, folder: str, shown: str, seen: set[str]
) -> Iterator[tuple[str, str]]:
    """Each file's name and path. Follows links to folders, once each, as on disk."""
    subfolders = []
    for name in sorted(n for n in snapshot.folders[folder] if not n.startswith(".")):
        found = _resolve(snapshot, name, folder, shown + name)
        if found is None or found in seen:
            continue
        if found in snapshot.folders:
            seen.add(found)
            subfolders.append((found, f"{shown}{name}/"))
        elif is_definition(name):
            yield shown + name, found
    for subfolder in subfolders:
        yield from _files(snapshot, *subfolder, seen)


def refuse_absent_submodules(path: Path) -> None:
    """On disk, one that is not checked out is an empty folder."""
    for folder in map(real, walk(path)[0] if path.is_dir() else ()):
        is_empty = not any(folder.iterdir())
        if is_empty and any((parent / ".git").exists() for parent in folder.parents):
            git, name = git_here().at(folder.parent), f":(literal){folder.name}"
            if git.ask("ls-files", "-s", "--", name).startswith(SUBMODULE):
                raise not_checked_out(folder)
