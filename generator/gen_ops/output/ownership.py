"""Tells the files that gen-ops wrote from all others."""

from __future__ import annotations

import contextlib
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


class OutputFormat(NamedTuple):
    """A kind of output, known by the first line of its files."""

    header: str
    """A comment. Other comments, such as a licence, may stand above it."""
    suffixes: tuple[str, ...]
    marker: str | None = None
    """A file that is only at the top of an output, and so reveals a nested one."""
    keeps_old_files: bool = False
    only: str | None = None
    """The name of the one file, for an output that has no folder to itself."""
    preamble: str = ""
    """A regular expression for what else may stand above the header."""
    compiled: Callable[[Sequence[Path]], Iterable[Path]] = lambda files: ()
    """Finds what was compiled from files, and must not outlive them."""
    headers: tuple[tuple[str, str], ...] = ()
    """Suffixes, each with the header that its files have in place of `header`."""

    def header_of(self, name: str) -> str:
        own = (header for suffix, header in self.headers if name.endswith(suffix))
        return next(own, self.header)


def temporary_name() -> str:
    return f".{os.urandom(8).hex()}.gen-ops-tmp"


def is_temporary(path: Path) -> bool:
    return _TEMPORARY.fullmatch(path.name) is not None


def with_header(name: str, text: str, form: OutputFormat) -> bytes:
    return with_plain_endings(f"{form.header_of(name)}\n{text}".encode())


def with_plain_endings(data: bytes) -> bytes:
    """Git may check a file out with CRLF, which must not make it count as changed."""
    # Looking for one byte is many times quicker than looking for two.
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


@functools.cache
def _opening(line: str, preamble: str) -> re.Pattern[str]:
    """Matches a file that starts with the header, with only comments or a licence above."""
    opener, *_, last = line.split()
    rest = ".*" if re.search(r"\w", last) else f"(?s:.*?){re.escape(last)}"
    above = filter(None, (r"\s", re.escape(opener) + rest, _FRONT_MATTER, preamble))
    header = rf"(?m:^{re.escape(line)}[ \t]*$)"
    return re.compile(rf"(?:(?!{header})(?:{'|'.join(above)}))*+{header}")


def has_header(path: Path, form: OutputFormat) -> bool:
    with contextlib.suppress(FileNotFoundError):  # another run may remove it meanwhile
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                opening = _opening(form.header_of(path.name), form.preamble)
                return opening.match(file.read(_HEADER_REACH)) is not None
    return False


def _files_under(folder: Path, form: OutputFormat) -> Iterator[Path]:
    if form.only:
        yield from (folder / form.only, *filter(is_temporary, folder.glob(".*")))
        return
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".")
            # Another output nested in this one looks after itself.
            if not (form.marker and has_header(Path(root, name, form.marker), form))
        ]
        yield from (Path(root, name) for name in names)


def content(path: Path) -> bytes:
    return with_plain_endings(path.read_bytes())


def owned_files(folder: Path, form: OutputFormat) -> dict[str, bytes]:
    """The content of each file that gen-ops wrote, or was stopped while writing."""
    owned = {}
    for path in sorted(_files_under(folder, form)):
        may_be_ours = not form.suffixes or path.suffix in form.suffixes
        is_ours = is_temporary(path) or (may_be_ours and has_header(path, form))
        if is_ours and not path.is_symlink():
            with contextlib.suppress(FileNotFoundError):  # as in `has_header`
                owned[path.relative_to(folder).as_posix()] = content(path)
    return owned


def refuse_foreign(folder: Path, texts: Mapping[str, str], form: OutputFormat) -> None:
    """Raises if writing `texts` would replace a file that gen-ops did not write."""
    problems = Problems()
    for name, text in texts.items():
        if obstacle := _obstacle(folder, name, text, form):
            problems.error(None, obstacle)
    problems.raise_errors()


def _obstacle(folder: Path, name: str, text: str, form: OutputFormat) -> str | None:
    path = folder / name
    blocker = next((p for p in path.parents if os.path.lexists(p)), folder)
    if os.path.lexists(blocker) and not blocker.is_dir():
        return f"{display(blocker)} is in the way: it must be a folder"
    if real(path.parent) != real(folder) / Path(name).parent:
        return f"{display(path)} lies behind a link; gen-ops will not follow it"
    if form.marker and any(
        has_header(folder / parent / form.marker, form)
        for parent in (Path(name).with_suffix(""), *Path(name).parents[:-1])
    ):
        return f"{display(path)} clashes with another output there"
    if path.is_symlink():
        # Sandboxed builds present every file as a link, and a right one needs no writing.
        if path.is_file() and content(path) == with_header(name, text, form):
            return None
        cause = "is a link"
    elif not has_header(path, form) and path.exists():
        cause = "lacks gen-ops's header"
    else:
        return None
    return (
        f"{display(path)} {cause}, so gen-ops will not replace it; "
        "move it, or choose another output"
    )
