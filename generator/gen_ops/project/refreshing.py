"""Repeats the imports of a project's settings whose YAML may have gone stale."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import gen_ops_templates

from ..definitions.files import walk
from ..diagnostics import Problem, display, failure, real
from ..languages import languages
from ..output import cache as memories
from ..output.ownership import has_header, owned_files, refuse_foreign, with_header
from ..output.writer import Report, replace_files
from .import_jobs import IMPORTED, Import
from .pipeline import kind_of

_OURS = Path(__file__).parents[1], Path(gen_ops_templates.__file__).parent


class _Record(NamedTuple):
    """What one import read and wrote."""

    sources: str
    """A digest of their content."""
    modules: Mapping[str, str]
    """The size and time of each other file that it read, such as the engine's own."""
    outputs: Mapping[str, str]
    """A digest of each file."""
    op_count: int
    warnings: Sequence[str]


class Refreshed(NamedTuple):
    job: Import
    report: Report
    needs: list[Path]
    """The user's files and folders that the YAML is made from."""


def refresh(
    jobs: Sequence[Import],
    *,
    check: bool = False,
    cache: bool = True,
    progress: Callable[[str], None] = lambda line: None,
) -> list[Refreshed]:
    """Writes nothing unless every import succeeds. With `check`, only reports."""
    folders: dict[Path, list[Import]] = {}
    for job in jobs:
        folders.setdefault(real(job.output), []).append(job)
    plans = [_plan(sharing, cache, progress) for sharing in folders.values()]
    return [refreshed for finish in plans for refreshed in finish(check)]


def _plan(
    jobs: Sequence[Import], cache: bool, progress: Callable[[str], None]
) -> Callable[[bool], list[Refreshed]]:
    """For the imports that share one folder."""
    output = jobs[0].output
    known = _recall(output) if cache else {}
    present = _digests(owned_files(output, IMPORTED))
    keys = [memories.digest([repr(job), sys.prefix]) for job in jobs]
    records, writers = {}, {}
    for key, job in zip(keys, jobs):
        sources, record = _digest_sources(job), known.get(key)
        if record is None or not _holds(record, sources, present):
            from .imports import run_importer  # slow to load, and seldom needed

            imported = run_importer(job, progress)
            refuse_foreign(output, imported.files, IMPORTED)
            files = {n: with_header(t, IMPORTED) for n, t in imported.files.items()}
            stamps = _stamps(f for f in imported.files_read if not _is_generated(f))
            record = _Record(
                sources, stamps, _digests(files), imported.op_count, imported.warnings
            )
            writers[key] = imported.write
        records[key] = record
    _refuse_shared_files(output, [records[key] for key in keys])
    left = {n for n in present if all(n not in r.outputs for r in records.values())}
    # Only what these settings wrote is removed; `gen-ops import` may share the folder.
    gone = sorted(
        n for n in left if any(r.outputs.get(n) == present[n] for r in known.values())
    )

    def finish(check: bool) -> list[Refreshed]:
        reports = [
            (
                writers[key](output, check)
                if key in writers
                else _unchanged(output, records[key])
            )
            for key in keys
        ]
        strays = [_stray(output / name) for name in sorted(left.difference(gone))]
        last = reports[-1]
        lines = "".join(f"{display(output / n)} is no longer imported\n" for n in gone)
        reports[-1] = last._replace(
            removed=(*last.removed, *gone),
            diff=last.diff + lines * check,
            warnings=(*last.warnings, *strays),
        )
        if not check:
            replace_files({}, [output / name for name in gone])
        # What `check` finds to be right need not start the engine again either.
        is_true = not check or not any(report.changed for report in reports)
        if cache and is_true and records != known:
            _remember(output, records)
        return [
            Refreshed(job, report, _needs(job, records[key]))
            for key, job, report in zip(keys, jobs, reports)
        ]

    return finish


def _holds(record: _Record, sources: str, present: Mapping[str, str]) -> bool:
    return (
        record.sources == sources
        and record.outputs.items() <= present.items()
        and record.modules == _stamps(record.modules)
    )


def _unchanged(output: Path, record: _Record) -> Report:
    warnings, names = tuple(record.warnings), tuple(record.outputs)
    return Report(output, unchanged=names, warnings=warnings, op_count=record.op_count)


def _stray(path: Path) -> str:
    message = (
        f"{display(path)} comes from no import in [[tool.gen-ops.imports]], so it may be "
        "stale; add its import there, or delete it, or delete its first line to keep it"
    )
    return str(Problem(message, severity="warning"))


def _refuse_shared_files(output: Path, records: Iterable[_Record]) -> None:
    seen: set[str] = set()
    for name in (name for record in records for name in record.outputs):
        if name in seen:
            raise failure(
                f"two imports both write {display(output / name)}; join them into one, "
                "or give each its own `output`"
            )
        seen.add(name)


def _walked(job: Import) -> list[Path]:
    """Its sources, with the folders and files within them."""
    found = []
    for path in job.sources():
        folders, files = walk(path) if path.is_dir() else ([], [path])
        found += [*folders, *files]
    # A source may be a folder that also holds the YAML.
    output = real(job.output)
    return [p for p in found if p.suffix != ".yaml" or real(p).parent != output]


def _digest_sources(job: Import) -> str:
    parts: list[bytes | str] = []
    for path in _walked(job):
        if not path.is_dir():
            with path.open("rb") as file:
                parts += str(path), hashlib.file_digest(file, "sha256").digest()
    return memories.digest(parts)


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: memories.digest([data]) for name, data in files.items()}


def _stamps(files: Iterable[str]) -> dict[str, str]:
    stamps = {}
    for file in files:
        with contextlib.suppress(OSError):
            status = os.stat(file)
            stamps[file] = f"{status.st_size} {status.st_mtime_ns}"
    return stamps


def _needs(job: Import, record: _Record) -> list[Path]:
    modules = map(Path, sorted(filter(_is_users, record.modules)))
    return list(dict.fromkeys([*_walked(job), *modules]))


def _is_users(file: str) -> bool:
    is_installed = f"-packages{os.sep}" in file
    return not is_installed and not any(map(Path(file).is_relative_to, _OURS))


def _is_generated(file: str) -> bool:
    """A module that registers ops may lie in the package, and so import it."""
    return _is_users(file) and has_header(Path(file), kind_of(languages()["python"]))


def _recall(output: Path) -> dict[str, _Record]:
    memo = memories.recall(output / "imports", str(_Record._fields)).memo or {}
    return {key: _Record(*json.loads(text)) for key, text in memo.items()}


def _remember(output: Path, records: Mapping[str, _Record]) -> None:
    memo = {key: json.dumps(record) for key, record in records.items()}
    memories.remember(
        output / "imports", memories.Memory(str(_Record._fields), memo=memo)
    )
