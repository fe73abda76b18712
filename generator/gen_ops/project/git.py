"""Runs git, in the repository that a command or a hook is in."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import failure, real

LINK, SUBMODULE = "120000", "160000"


class TreeEntry(NamedTuple):
    mode: str
    id: str


class Git(NamedTuple):
    environment: Mapping[str, str]
    folder: Path = Path()

    def _call(
        self, *words: str, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", *words],
            input=stdin,
            capture_output=True,
            check=False,
            cwd=self.folder,
            env=self.environment,
        )

    def run(self, *words: str, stdin: bytes = b"") -> bytes:
        process = self._call(*words, stdin=stdin)
        if process.returncode:
            cause = process.stderr.decode(errors="replace").strip()
            raise failure(
                f"a side that is no file or folder is read by git, which says: {cause}"
            )
        return process.stdout

    def ask(self, *words: str) -> str:
        """Empty if git has no answer."""
        process = self._call(*words)
        return "" if process.returncode else os.fsdecode(process.stdout).rstrip("\n")

    def without(self, names: Iterable[str]) -> Git:
        kept = self.environment.keys() - names
        return self._replace(environment={n: self.environment[n] for n in kept})

    def at(self, folder: Path) -> Git:
        """Git in another repository, without the variables that a hook sets for this one."""
        local = self.ask("rev-parse", "--local-env-vars").split()
        settings = ("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT")
        return self.without(set(local).difference(settings))._replace(folder=folder)

    def tree(self, revision: str) -> dict[str, TreeEntry] | None:
        """Every file of a revision, by its path from the root."""
        # In two steps, since a suffix would become part of a search such as `:/text`.
        found = self.ask("rev-parse", "--verify", "--end-of-options", revision)
        tree = found and self.ask("rev-parse", "--verify", f"{found}^{{tree}}")
        if not tree:
            return None
        rows = _rows(self.run("ls-tree", "-rz", "--full-tree", tree))
        return {path: TreeEntry(mode, id) for (mode, _, id), path in rows}

    def staged(self, stage: str) -> dict[str, TreeEntry]:
        """Every staged file. One in conflict that lacks the stage has no id."""
        top = self.ask("rev-parse", "--show-cdup")
        rows = _rows(self.run("ls-files", "-sz", "--full-name", "--", top or "."))
        entries = {
            path: TreeEntry(mode, "") for (mode, _, _), path in rows if stage == "0"
        }
        return entries | {
            path: TreeEntry(mode, id)
            for (mode, id, at), path in rows
            if at in (stage, "0")
        }

    def check_out(self, entries: Mapping[str, TreeEntry], folder: Path) -> None:
        """Writes files under `folder` as a checkout would, with git's filters applied."""
        repository = self.ask("rev-parse", "--absolute-git-dir")
        rows = "".join(f"{e.mode} {e.id} 0\t{path}\0" for path, e in entries.items())
        with tempfile.TemporaryDirectory() as scratch:
            places = {
                "GIT_DIR": repository,
                "GIT_WORK_TREE": str(folder),
                "GIT_INDEX_FILE": os.path.join(scratch, "index"),
            }
            git = Git({**self.environment, **places}, folder)
            git.run("update-index", "-z", "--index-info", stdin=os.fsencode(rows))
            git.run("checkout-index", "--all", "--force")


def _rows(listing: bytes) -> list[tuple[list[str], str]]:
    rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0")[:-1])
    return [(details.split(), path) for details, _, path in rows]


def git_here() -> Git:
    """A hook's GIT_DIR would make git take any current folder for the root."""
    given = Git(dict(os.environ))
    found = given.without(("GIT_DIR", "GIT_WORK_TREE"))
    if given == found:
        return given
    named, around = (g.ask("rev-parse", "--absolute-git-dir") for g in (given, found))
    is_same = around and (not named or real(Path(named)) == real(Path(around)))
    return found if is_same else given
