"""Tells the files that gen-ops wrote from all others."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Problems, display, real

_TEMPORARY = re.compile(r"\.[0-9a-f]+\.gen-ops-tmp")
_HEADER_REACH = 16 * 1024
_FRONT_MATTER = r"\A---\n(?s:.*?)\n---\n"


class Kind(NamedTuple):
    """A kind of output, known by the first line of its files."""

    header: str
    """A comment. Others that open and close as it does may stand above it."""
    suffixes: tuple[str, ...]
    anchor: str | None
    """A file at the top of each such output. None if old files are to be kept."""
    preamble: str = ""
    """A regular expression for what else may stand above the header."""
    compiled: Callable[[Sequence[Path]], Iterable[Path]] = lambda files: ()
    """Finds what was compiled from files, and must not outlive them."""


def temporary_name() -> str:
    return f".{os.urandom(8).hex()}.gen-ops-tmp"


def is_temporary(path: Path) -> bool:
    return _TEMPORARY.fullmatch(path.name) is not None


def with_header(text: str, kind: Kind) -> bytes:
    return with_plain_endings(f"{kind.header}\n{text}".encode())


def with_plain_endings(data: bytes) -> bytes:
    """Git may check a file out with CRLF, which makes it no other file."""
    return data.replace(b"\r\n", b"\n")


@functools.cache
def _opening(kind: Kind) -> re.Pattern[str]:
    """The header, below a licence if a tool has put one there, but not in a quotation."""
    opener, *_, last = kind.header.split()
    rest = ".*" if re.search(r"\w", last) else f"(?s:.*?){re.escape(last)}"
    above = filter(
        None, (r"\s", re.escape(opener) + rest, _FRONT_MATTER, kind.preamble)
    )
    header = rf"(?m:^{re.escape(kind.header)}[ \t]*$)"
    return re.compile(rf"(?:(?!{header})(?:{'|'.join(above)}))*+{header}")


def has_header(path: Path, kind: Kind) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return _opening(kind).match(file.read(_HEADER_REACH)) is not None


def _files_under(folder: Path, kind: Kind) -> Iterator[Path]:
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".")
            # Another output nested in this one looks after itself.
            if not (kind.anchor and has_header(Path(root, name, kind.anchor), kind))
        ]
        yield from (Path(root, name) for name in names)


def content(path: Path) -> bytes:
    return with_plain_endings(path.read_bytes())


def owned_files(folder: Path, kind: Kind) -> dict[str, bytes]:
    """The content of each file that gen-ops wrote, or was stopped while writing."""
    return {
        path.relative_to(folder).as_posix(): content(path)
        for path in sorted(_files_under(folder, kind))
        if is_temporary(path)
        or (path.suffix in kind.suffixes and has_header(path, kind))
        if not path.is_symlink()
    }


def refuse_foreign(folder: Path, texts: Mapping[str, str], kind: Kind) -> None:
    """Raises if writing `texts` would replace a file that gen-ops did not write."""
    problems = Problems()
    for name, text in texts.items():
        if obstacle := _obstacle(folder, name, text, kind):
            problems.error(None, obstacle)
    problems.raise_errors()


def _obstacle(folder: Path, name: str, text: str, kind: Kind) -> str | None:
    path = folder / name
    blocker = next((p for p in path.parents if os.path.lexists(p)), folder)
    if os.path.lexists(blocker) and not blocker.is_dir():
        return f"{display(blocker)} is in the way: it must be a folder"
    if real(path.parent) != real(folder) / Path(name).parent:
        return f"{display(path)} lies behind a link; gen-ops will not follow it"
    if kind.anchor and any(
        has_header(folder / parent / kind.anchor, kind)
        for parent in (Path(name).with_suffix(""), *Path(name).parents[:-1])
    ):
        return f"{display(path)} clashes with another output there"
    if path.is_symlink():
        # Sandboxed builds present every file as a link, and a right one needs no writing.
        if path.is_file() and content(path) == with_header(text, kind):
            return None
        cause = "is a link"
    elif path.exists() and not has_header(path, kind):
        cause = "lacks gen-ops's header"
    else:
        return None
    return (
        f"{display(path)} {cause}, so gen-ops will not replace it; "
        "move it, or choose another output folder"
    )
