"""Brings a folder up to date, touching only files that gen-ops wrote."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .lock import LOCK_FILE, locked
from .ownership import (
    OutputFormat,
    content,
    is_temporary,
    owned_files,
    refuse_foreign,
    temporary_name,
    with_header,
)


class Report(NamedTuple):
    """What a run did, or with `check` what it would do. Paths are within `folder`."""

    output: Path
    written: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    diff: str = ""
    """With `check`, how the files differ from what they should be."""
    warnings: tuple[str, ...] = ()
    op_count: int = 0
    is_one_file: bool = False

    @property
    def folder(self) -> Path:
        """`output`, or the folder that holds it if it is one file."""
        return self.output.parent if self.is_one_file else self.output

    @property
    def paths(self) -> list[Path]:
        """The whole path of each file that the output has."""
        return [self.folder / name for name in sorted(self.written + self.unchanged)]

    @property
    def changed(self) -> bool:
        """Whether any file was written or removed, or with `check` would be."""
        return bool(self.written or self.removed)


def synchronise(
    folder: Path, texts: Mapping[str, str], form: OutputFormat, check: bool = False
) -> Report:
    """Writes `texts`, each under the header. With `check`, only says what differs."""
    wanted = {
        name: with_header(name, text, form) for name, text in sorted(texts.items())
    }
    refuse_foreign(folder, texts, form)
    report, present = _compare(folder, wanted, form)
    if check:
        return report._replace(diff=_diff(report, present, wanted))
    if not report.changed and not has_stale_lock(folder):
        return report  # without a lock, which a read-only folder could not have
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        report, _ = _compare(folder, wanted, form)  # another run may have had its turn
        files = {folder / name: wanted[name] for name in report.written}
        gone = [folder / name for name in report.removed]
        # Twice: this run may be stopped, and an import may write bytecode meanwhile.
        _remove_compiled([*files, *gone], form)
        replace_files(files, gone)
        _remove_compiled([*files, *gone], form)
        emptied = {parent for n in report.removed for parent in Path(n).parents[:-1]}
        for parent in sorted(emptied, reverse=True):
            with contextlib.suppress(OSError):
                (folder / parent).rmdir()
    return report


def has_stale_lock(folder: Path) -> bool:
    """Whether a killed run may have left its lock, which taking the lock will remove."""
    return (folder / LOCK_FILE).exists() and os.access(folder, os.W_OK)


def _compare(
    folder: Path, wanted: Mapping[str, bytes], form: OutputFormat
) -> tuple[Report, dict[str, bytes]]:
    """What must change, and the files that are there now."""
    present = owned_files(folder, form)
    present |= {n: content(folder / n) for n in wanted if (folder / n).is_symlink()}
    stale = tuple(name for name, data in wanted.items() if present.get(name) != data)
    orphans = tuple(
        name
        for name in present
        if name not in wanted
        and (not form.keeps_old_files or is_temporary(folder / name))
    )
    unchanged = tuple(name for name in wanted if present.get(name) == wanted[name])
    return Report(folder, stale, orphans, unchanged), present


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
        # Removing comes first, since to some file systems the old `A.py` is the new `a.py`.
        for path in remove or ():
            path.unlink(missing_ok=True)
        for path, temporary in staged.items():
            temporary.replace(path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _remove_compiled(files: Sequence[Path], form: OutputFormat) -> None:
    compiled = list(form.compiled(files))
    # Another user's import may have made them, and that must not stop a build.
    for path in compiled:
        with contextlib.suppress(OSError):
            path.unlink()
    for folder in {path.parent for path in compiled}:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _diff(report: Report, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> str:
    from .differences import describe  # slow, and only a check needs it

    names = sorted([*report.written, *report.removed])
    return "".join(describe(report.output / n, old.get(n), new.get(n)) for n in names)
