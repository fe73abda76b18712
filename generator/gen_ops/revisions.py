"""Reads definition files out of git, given as `REV:path`."""

from __future__ import annotations

import io
import os
import subprocess

from .errors import Source, failure
from .sources import is_definition, limited


def _git(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def _read(name: str) -> tuple[str, bytes] | None:
    """An object's type and content; None if git has no such object."""
    request = os.fsencode(name) + b"\n"
    process = _git("cat-file", "--batch", "--follow-symlinks", stdin=request)
    if process.returncode:
        cause = process.stderr.decode(errors="replace").strip()
        raise failure(f"{name} is not a file or folder, and git says: {cause}")
    answer = io.BytesIO(process.stdout)
    kind = answer.readline().decode(errors="replace").split()[-2]
    return (kind, answer.read()[:-1]) if kind in ("blob", "tree") else None


def read_revision(side: str) -> tuple[list[Source], bool]:
    """The files, and whether `side` is a single one.

    As in git, the path starts at the repository's root; failing that, it starts here.
    """
    revision, _, path = side.partition(":")
    for name in (side, f"{revision}:./{path}"):
        if found := _read(name):
            break
    else:
        if _read(f"{revision}^{{tree}}") is None:
            raise failure(f"git has no revision {revision!r}; it may need fetching")
        raise failure(f"{revision} has no file or folder {path!r}")
    if found[0] == "blob":
        return [limited(side, found[1], path)], True
    listing = _git("ls-tree", "-r", "-z", "--full-tree", "--name-only", "--", name)
    files = sorted(filter(is_definition, os.fsdecode(listing.stdout).split("\0")))
    if not files:
        raise failure(f"{side} holds no .yaml or .yml file")
    folder = name if name.endswith((":", "/")) else f"{name}/"
    sources = []
    for file in files:
        found = _read(folder + file)
        if found is None:
            raise failure(f"{folder}{file} is a link that leads out of the repository")
        sources.append(limited(folder + file, found[1], file))
    return sources, False
