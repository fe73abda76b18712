"""A revision or the index as a file system, with its links and submodules."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path

from ..diagnostics import GenOpsError, display, failure
from .git import LINK, SUBMODULE, Entry, Git

_MAX_LINKS = 40


class Outside(Exception):
    """A path leads out of the repository."""


def not_checked_out(folder: Path) -> GenOpsError:
    return failure(
        f"the submodule {display(folder)} is not checked out, so its ops cannot be "
        "compared; run `git submodule update --init --recursive`"
    )


class Snapshot:
    """Paths start at the root, which is ``""``. A submodule is read when it is entered."""

    def __init__(self, git: Git, entries: dict[str, Entry]) -> None:
        self._top = Path(git.ask("rev-parse", "--show-toplevel") or os.getcwd())
        self._repositories: dict[str, Git] = {}
        self._files: dict[str, tuple[str, Entry]] = {}  # each with its repository
        self.folders: dict[str, set[str]] = {}
        self._add("", git, entries)

    def _add(self, root: str, git: Git, entries: dict[str, Entry]) -> None:
        self._repositories[root] = git
        self.folders[root] = set()
        for name, entry in entries.items():
            path = posixpath.join(root, name)
            self._files[path] = root, entry
            while path != root:
                path, _, child = path.rpartition("/")
                self.folders.setdefault(path, set()).add(child)

    def resolve(self, path: str, start: str = "") -> str | None:
        """The path without links; None if there is no such file or folder."""
        parts, here, links = path.split("/")[::-1], start, 0
        while parts:
            part = parts.pop()
            if part in ("", "."):
                continue
            if part == "..":
                if not here:
                    raise Outside
                here = posixpath.dirname(here)
                continue
            if part not in self.folders.get(here, ()) or links > _MAX_LINKS:
                return None
            there = posixpath.join(here, part)
            mode = self._files[there][1].mode if there in self._files else None
            if mode == LINK:
                target = os.fsdecode(self.read([there])[there])
                if target.startswith("/"):
                    raise Outside
                parts += target.split("/")[::-1]
                links += 1
                continue
            if mode == SUBMODULE:
                self._enter(there)
            here = there
        return here

    def read(self, paths: list[str]) -> dict[str, bytes]:
        """With one call of git for each repository."""
        ids: dict[str, dict[str, str]] = {}
        for path in paths:
            root, entry = self._files[path]
            ids.setdefault(root, {})[path] = _merged(path, entry).id
        found: dict[str, bytes] = {}
        for root, wanted in ids.items():
            blobs = self._repositories[root].blobs(wanted.values())
            found |= {path: blobs[id] for path, id in wanted.items()}
        return found

    def _enter(self, path: str) -> None:
        root, entry = self._files.pop(path)
        git = self._submodule(root, path)
        entries = git.tree(_merged(path, entry).id)
        if entries is None:
            raise failure(
                f"the submodule {display(self._top / path)} has no commit "
                f"{entry.id[:12]}; it may need fetching"
            )
        self._add(path, git, entries)

    def _submodule(self, root: str, path: str) -> Git:
        parent, folder = self._repositories[root], self._top / path
        if (folder / ".git").exists():
            return parent.at(folder)
        is_empty = folder.is_dir() and not any(folder.iterdir())
        kept = None if is_empty else self._kept_copy(root, path)
        if kept is None:
            raise not_checked_out(folder)
        git = parent.at(kept)
        # Its settings name the folder that it once had.
        place = {"GIT_DIR": ".", "GIT_WORK_TREE": "."}
        return git._replace(environment={**git.environment, **place})

    def _kept_copy(self, root: str, path: str) -> Path | None:
        """Git keeps a submodule that has since been moved or removed, under its name."""
        git = self._repositories[root]
        _, listing = self._files.get(posixpath.join(root, ".gitmodules"), (root, None))
        rows = (
            git.ask("config", "-z", "--list", "--blob", listing.id) if listing else ""
        )
        for key, _, value in (row.partition("\n") for row in rows.split("\0")):
            if key.endswith(".path") and posixpath.join(root, value) == path:
                name = key.removeprefix("submodule.").removesuffix(".path")
                kept = git.folder / git.ask(
                    "rev-parse", "--git-path", f"modules/{name}"
                )
                return kept if kept.is_dir() else None
        return None


def _merged(path: str, entry: Entry) -> Entry:
    if not entry.id:
        raise failure(f"{path} has a merge conflict; resolve it, and `git add` it")
    return entry
