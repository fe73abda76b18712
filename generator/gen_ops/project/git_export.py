"""Exports the definitions of a revision, or of the index, to a temporary folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

from ..definitions.files import YAML_SUFFIXES, walk
from ..diagnostics import GenOpsError, display, failure, real
from .git import LINK, SUBMODULE, Git, TreeEntry


def not_checked_out(folder: Path) -> GenOpsError:
    return failure(
        f"the submodule {display(folder)} is not checked out, so its ops cannot be "
        "compared; run `git submodule update --init --recursive`"
    )


class Export:
    """Writes only what may be a definition, since a whole tree can be very large."""

    def __init__(
        self, git: Git, entries: Mapping[str, TreeEntry], root: Path, file_name: str
    ) -> None:
        """A file called `file_name` is written whatever its suffix."""
        self._root = root
        self._top = Path(git.ask("rev-parse", "--show-toplevel") or os.getcwd())
        self._names = {file_name, ".gitattributes", ".gitmodules"}
        self._submodules: dict[Path, tuple[Git, Path, str]] = {}
        """The submodules not yet written, each with its parent, its folder and a commit."""
        self._conflicts: set[Path] = set()
        self._write(git, entries, root)

    def complete(self, path: Path) -> None:
        """Writes the submodules that `path` leads to. Raises if git lacks any part of it."""
        while True:
            folders, files = walk(path, self._root) if path.is_dir() else ([], [path])
            reached = set(map(real, (*folders, *files)))
            if conflicts := sorted(self._conflicts & reached):
                name = conflicts[0].relative_to(self._root)
                raise failure(
                    f"{name} has a merge conflict; resolve it, and `git add` it"
                )
            reached.update(*[each.parents for each in reached])
            if reached.isdisjoint(self._submodules):
                return
            for folder in sorted(reached.intersection(self._submodules)):
                self._write_submodule(folder)

    def _write(self, git: Git, entries: Mapping[str, TreeEntry], folder: Path) -> None:
        links = {name: e for name, e in entries.items() if e.mode == LINK and e.id}
        git.check_out(links, folder)
        self._names.update(real(folder / name).name for name in links)
        files = {}
        for name, entry in entries.items():
            path = folder / name
            if entry.mode == SUBMODULE:
                path.mkdir(parents=True)
                self._submodules[path] = git, folder, entry.id
            elif path.name in self._names or path.suffix.lower() in YAML_SUFFIXES:
                if entry.id:
                    files[name] = entry
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch()
            if not entry.id:
                self._conflicts.add(path)
        git.check_out(files, folder)

    def _write_submodule(self, folder: Path) -> None:
        parent, parent_folder, commit = self._submodules.pop(folder)
        checkout = self._top / folder.relative_to(self._root)
        if (checkout / ".git").exists():
            git = parent.at(checkout)
        else:
            is_empty = checkout.is_dir() and not any(checkout.iterdir())
            kept = _kept_copy(parent, parent_folder, folder.relative_to(parent_folder))
            if is_empty or kept is None:
                raise not_checked_out(checkout)
            git = kept
        entries = git.tree(commit)
        if entries is None:
            raise failure(
                f"the submodule {display(checkout)} has no commit {commit[:12]}; "
                "it may need fetching"
            )
        self._write(git, entries, folder)


def _kept_copy(parent: Git, exported: Path, path: PurePath) -> Git | None:
    """Git keeps a submodule that has since been moved or removed, under its name."""
    rows = parent.ask("config", "-z", "--list", "--file", str(exported / ".gitmodules"))
    for key, _, value in (row.partition("\n") for row in rows.split("\0")):
        if key.endswith(".path") and value == path.as_posix():
            name = key.removeprefix("submodule.").removesuffix(".path")
            kept = parent.folder / parent.ask(
                "rev-parse", "--git-path", f"modules/{name}"
            )
            if kept.is_dir():
                git = parent.at(kept)
                # Its settings name the folder that it once had.
                place = {"GIT_DIR": ".", "GIT_WORK_TREE": "."}
                return git._replace(environment={**git.environment, **place})
    return None
