"""Brings a folder up to date, touching only files that gen-ops wrote."""

from __future__ import annotations

import contextlib
import difflib
import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Problems, display, real
from .lock import locked

_TEMPORARY = ".gen-ops-tmp"
_HEADER_REACH = 1024


class Kind(NamedTuple):
    """A kind of output, known by the first line of its files."""

    header: str
    suffixes: tuple[str, ...]
    anchor: str | None
    """A file at the top of each such output. None if old files are to be kept."""
    compiled: Sequence[str] = ()
    """Patterns, beside a file and with its `{stem}`, for what is compiled from it."""


class Report(NamedTuple):
    """What a run did, or with `check` what it would do. Paths are within `output`."""

    output: Path
    written: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    diff: str = ""
    warnings: tuple[str, ...] = ()
    op_count: int = 0

    @property
    def changed(self) -> bool:
        return bool(self.written or self.removed)


def _is_ours(path: Path, kind: Kind) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        lines = file.read(_HEADER_REACH).decode("utf-8-sig", "replace").splitlines()
    # A tool may have put a licence above it.
    return kind.header in map(str.rstrip, lines)


def _files_under(folder: Path, kind: Kind) -> Iterator[Path]:
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".")
            # Another output nested in this one looks after itself.
            if not (kind.anchor and _is_ours(Path(root, name, kind.anchor), kind))
        ]
        yield from (Path(root, name) for name in names)


def owned_files(folder: Path, kind: Kind) -> dict[str, bytes]:
    """The content of each file that gen-ops wrote, or was stopped while writing."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(_files_under(folder, kind))
        if path.name.endswith(_TEMPORARY)
        or (path.suffix in kind.suffixes and _is_ours(path, kind))
    }


def synchronise(
    folder: Path, texts: Mapping[str, str], kind: Kind, check: bool = False
) -> Report:
    """Writes `texts`, each under the header. With `check`, only says what differs."""
    wanted = {name: with_header(text, kind) for name, text in sorted(texts.items())}
    refuse_foreign(folder, wanted, kind)
    if not check:
        folder.mkdir(parents=True, exist_ok=True)
    with contextlib.nullcontext() if check else locked(folder):
        present = owned_files(folder, kind)
        stale = {
            name: data for name, data in wanted.items() if present.get(name) != data
        }
        orphans = [
            name
            for name in present
            if name not in wanted and (kind.anchor or name.endswith(_TEMPORARY))
        ]
        unchanged = tuple(name for name in wanted if name not in stale)
        report = Report(folder, tuple(stale), tuple(orphans), unchanged)
        if check:
            names = sorted([*stale, *orphans])
            diffs = [_diff(folder / n, present.get(n), wanted.get(n)) for n in names]
            return report._replace(diff="".join(diffs))
        replace_files(
            {folder / name: data for name, data in stale.items()},
            [folder / n for n in orphans],
        )
        for name in orphans:
            _remove_remains(folder, name, kind)
        return report


def with_header(text: str, kind: Kind) -> bytes:
    return f"{kind.header}\n{text}".encode()


def refuse_foreign(folder: Path, names: Iterable[str], kind: Kind) -> None:
    """Raises if writing `names` would replace a file that gen-ops did not write."""
    problems = Problems()
    for name in names:
        path = folder / name
        blocker = next((p for p in path.parents if os.path.lexists(p)), folder)
        if os.path.lexists(blocker) and not blocker.is_dir():
            problems.error(
                None, f"{display(blocker)} is in the way: it must be a folder"
            )
        elif real(path.parent) != real(folder) / Path(name).parent:
            problems.error(
                None, f"{display(path)} lies behind a link; gen-ops will not follow it"
            )
        elif kind.anchor and any(
            _is_ours(folder / parent / kind.anchor, kind)
            for parent in (Path(name).with_suffix(""), *Path(name).parents[:-1])
        ):
            problems.error(None, f"{display(path)} clashes with another output there")
        elif os.path.lexists(path) and not _is_ours(path, kind):
            problems.error(
                None,
                f"{display(path)} lacks gen-ops's header, so gen-ops will not replace it; "
                "move it, or choose another output folder",
            )
    problems.raise_errors()


def replace_files(
    files: Mapping[Path, bytes], remove: list[Path] | None = None
) -> None:
    """Stages every file before it replaces any, so that a full disk changes nothing."""
    staged: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{os.urandom(8).hex()}{_TEMPORARY}")
            try:
                staged[path].write_bytes(data)
                if path.exists():
                    staged[path].chmod(path.stat().st_mode)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(path)) from None
        # First, because where case is ignored an orphan may be a new file's namesake.
        for path in remove or ():
            path.unlink(missing_ok=True)
        for path, temporary in staged.items():
            temporary.replace(path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _remove_remains(folder: Path, name: str, kind: Kind) -> None:
    """What was compiled from a removed file, and the folders that are then empty."""
    path = folder / name
    emptied = [folder / parent for parent in Path(name).parents[:-1]]
    for pattern in kind.compiled:
        for compiled in path.parent.glob(pattern.format(stem=glob.escape(path.stem))):
            compiled.unlink()
        emptied.insert(0, (path.parent / pattern).parent)
    for empty in emptied:
        with contextlib.suppress(OSError):
            empty.rmdir()


def _diff(path: Path, old: bytes | None, new: bytes | None) -> str:
    name = display(path)
    state = "missing" if old is None else "orphaned" if new is None else "changed"
    before, after = (
        (data or b"").decode(errors="replace").splitlines() for data in (old, new)
    )
    lines = list(difflib.unified_diff(before, after, name, name, lineterm=""))
    return "\n".join(
        [f"{state}: {name}", *(lines or ["(only line endings differ)"]), ""]
    )
