"""Reads definition files out of git, given as `REV:path`."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from ..definitions.files import YAML_SUFFIXES, is_definition, limited
from ..diagnostics import Source, failure


class _Object(NamedTuple):
    id: str
    kind: str
    data: bytes


def _git(*arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", *arguments]
    process = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if process.returncode:
        cause = process.stderr.decode(errors="replace").strip()
        raise failure(
            f"a side that is no file or folder is read by git, which says: {cause}"
        )
    return process.stdout


def _read(name: str) -> _Object | None:
    """None if git has no such file or folder."""
    request = os.fsencode(name) + b"\n"
    answer = _git("cat-file", "--batch", "--follow-symlinks", stdin=request)
    header, _, data = answer.partition(b"\n")
    words = header.decode(errors="replace").split()
    if len(words) == 3 and words[1] in ("blob", "tree") and words[2].isdecimal():
        return _Object(words[0], words[1], data[:-1])
    if words[0] == "symlink" and (PurePath(name).suffix in ("", *YAML_SUFFIXES)):
        raise failure(f"{name} is a link that leads out of the repository")
    return None


def _files(folder: str, tree: _Object, seen: set[str]) -> Iterator[tuple[str, bytes]]:
    """Follows links to folders, once each, as reading from disk does."""
    seen.add(tree.id)
    listing = os.fsdecode(_git("ls-tree", "-z", "--full-tree", tree.id))
    for details, _, name in (row.partition("\t") for row in listing.split("\0")[:-1]):
        is_plain_file = details.startswith("100")
        if name.startswith(".") or (is_plain_file and not is_definition(name)):
            continue
        found = _read(folder + name)
        if found is None:
            continue
        if found.kind == "blob" and is_definition(name):
            yield folder + name, found.data
        elif found.kind == "tree" and found.id not in seen:
            yield from _files(f"{folder}{name}/", found, seen)


def read_revision(side: str) -> tuple[list[Source], bool]:
    """The files, and whether `side` is a single one.

    The path starts here, like the other side's; failing that, at the repository's root.
    """
    revision, _, path = side.partition(":")
    here = side if path.startswith(".") else f"{revision}:./{path}"
    for name in (here, side):
        if found := _read(name):
            break
    else:
        if _read(f"{revision}^{{tree}}") is None:
            raise failure(f"git has no revision {revision!r}; it may need fetching")
        raise failure(f"{revision} has no file or folder {path!r}")
    if found.kind == "blob":
        return [limited(side, found.data, path)], True
    folder = name if name.endswith((":", "/")) else f"{name}/"
    sources = [
        limited(file.replace(":./", ":", 1), data, file.partition(":")[2])
        for file, data in sorted(_files(folder, found, set()))
    ]
    if not sources:
        raise failure(f"{side} holds no .yaml or .yml file")
    return sources, False
