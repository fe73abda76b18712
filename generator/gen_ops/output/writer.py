"""Brings a folder up to date, touching only files that gen-ops wrote."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .differences import describe
from .lock import locked
from .ownership import (
    Kind,
    content,
    is_temporary,
    owned_files,
    refuse_foreign,
    temporary_name,
    with_header,
)


class Report(NamedTuple):
    """What a run did, or with `check` what it would do. Paths are within `output`."""

    output: Path
    written: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    diff: str = ""
    """With `check`, how the files differ from what they should be."""
    warnings: tuple[str, ...] = ()
    op_count: int = 0

    @property
    def changed(self) -> bool:
        """Whether any file was written or removed, or with `check` would be."""
        return bool(self.written or self.removed)


def synchronise(
    folder: Path, texts: Mapping[str, str], kind: Kind, check: bool = False
) -> Report:
    """Writes `texts`, each under the header. With `check`, only says what differs."""
    wanted = {name: with_header(text, kind) for name, text in sorted(texts.items())}
    refuse_foreign(folder, texts, kind)
    if not check:
        folder.mkdir(parents=True, exist_ok=True)
    with contextlib.nullcontext() if check else locked(folder):
        present = owned_files(folder, kind)
        present |= {n: content(folder / n) for n in wanted if (folder / n).is_symlink()}
        stale = {
            name: data for name, data in wanted.items() if present.get(name) != data
        }
        orphans = [
            name
            for name in present
            if name not in wanted and (kind.anchor or is_temporary(folder / name))
        ]
        unchanged = tuple(name for name in wanted if name not in stale)
        report = Report(folder, tuple(stale), tuple(orphans), unchanged)
        if check:
            return report._replace(diff=_diff(report, present, wanted))
        files = {folder / name: data for name, data in stale.items()}
        gone = [folder / name for name in orphans]
        # Before, in case this run is stopped; after, in case of an import meanwhile.
        _remove_compiled([*files, *gone], kind)
        replace_files(files, gone)
        _remove_compiled([*files, *gone], kind)
        emptied = {parent for name in orphans for parent in Path(name).parents[:-1]}
        for parent in sorted(emptied, reverse=True):
            with contextlib.suppress(OSError):
                (folder / parent).rmdir()
        return report


def replace_files(
    files: Mapping[Path, bytes], remove: list[Path] | None = None
) -> None:
    """Stages every file before it replaces any, so that a full disk changes nothing."""
    staged: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(temporary_name())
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


def _remove_compiled(files: Sequence[Path], kind: Kind) -> None:
    compiled = list(kind.compiled(files))
    # Another user's import may have made them, and that must not stop a build.
    for path in compiled:
        with contextlib.suppress(OSError):
            path.unlink()
    for folder in {path.parent for path in compiled}:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _diff(report: Report, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> str:
    names = sorted([*report.written, *report.removed])
    return "".join(describe(report.output / n, old.get(n), new.get(n)) for n in names)
