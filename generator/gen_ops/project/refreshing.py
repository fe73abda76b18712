"""Runs the imports of a project's settings.

Code can depend on anything, so an import that runs code is always repeated. One that only
reads text is skipped while that text stays the same.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Problem, display, failure, real
from ..engines.engine import content_digest, content_if_file
from ..engines.registry import importer_of
from ..output import cache as caching
from ..output.ownership import owned_files, refuse_foreign, with_header
from ..output.writer import Report, replace_files
from .import_jobs import IMPORTED, Import
from .inputs import with_contents
from .tool_digests import digest_tools, is_users


class _CachedImport(NamedTuple):
    """What one import read and wrote."""

    inputs: str | None
    """A digest of its sources and tools. None if it must be repeated on every run."""
    outputs: Mapping[str, str]
    """A digest of each file."""
    op_count: int
    warnings: Sequence[str]
    looked_up: Mapping[str, str | None]
    """A digest of each file that its sources refer to, or None where there was none."""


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
    """Runs the imports that share one folder, and returns `finish(check)`, which writes."""
    output = jobs[0].output
    known = _recall(output) if cache else {}
    present = _digests(owned_files(output, IMPORTED))
    keys = [caching.digest([repr(job)]) for job in jobs]
    records, writers, needs = {}, {}, {}
    for key, job in zip(keys, jobs):
        inputs, record, needs[key] = _digest_inputs(job), known.get(key), _walked(job)
        if record is None or not _is_current(record, inputs, present):
            from .imports import run_importer  # slow to load, and not always needed

            imported = run_importer(job, progress)
            refuse_foreign(output, imported.files, IMPORTED)
            if inputs != _digest_inputs(job):  # a source was saved meanwhile
                inputs = None
            files = {n: with_header(n, t, IMPORTED) for n, t in imported.files.items()}
            count = len(imported.op_keys)
            record = _CachedImport(
                inputs, _digests(files), count, imported.warnings, imported.looked_up
            )
            writers[key] = imported.write
            needs[key] += map(Path, sorted(filter(is_users, imported.files_read)))
        records[key] = record
        needs[key] += [Path(file) for file, found in record.looked_up.items() if found]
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
            diff=last.diff + lines if check else "",
            warnings=(*last.warnings, *strays),
        )
        if not check:
            replace_files({}, [output / name for name in gone])
        # A `check` that passes fills the cache too, so the next one is quick.
        is_on_disk = not check or not any(report.changed for report in reports)
        if cache and is_on_disk and records != known:
            _remember(output, records)
        return [
            Refreshed(job, report, list(dict.fromkeys(needs[key])))
            for key, job, report in zip(keys, jobs, reports)
        ]

    return finish


def _is_current(
    record: _CachedImport, inputs: str | None, present: Mapping[str, str]
) -> bool:
    is_same = inputs is not None and record.inputs == inputs
    return (
        is_same
        and record.outputs.items() <= present.items()
        and all(
            content_digest(content_if_file(Path(file))) == digest
            for file, digest in record.looked_up.items()
        )
    )


def _unchanged(output: Path, record: _CachedImport) -> Report:
    warnings, names = tuple(record.warnings), tuple(record.outputs)
    return Report(output, unchanged=names, warnings=warnings, op_count=record.op_count)


def _stray(path: Path) -> str:
    message = (
        f"{display(path)} comes from no import in [[tool.gen-ops.imports]], so it may be "
        "stale; add its import there, or delete it, or delete its first line to keep it"
    )
    return str(Problem(message, severity="warning"))


def _refuse_shared_files(output: Path, records: Iterable[_CachedImport]) -> None:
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
    # A source may be a folder that also holds the YAML.
    found, output = with_contents(job.sources()), real(job.output)
    return [p for p in found if p.suffix != ".yaml" or real(p).parent != output]


def _digest_inputs(job: Import) -> str | None:
    importer = importer_of(job.engine)
    if not importer.reads_only_text(job.options):
        return None
    parts: list[bytes | str] = [digest_tools(importer.read, importer.requires)]
    for path in _walked(job):
        if not path.is_dir():
            with path.open("rb") as file:
                parts += str(path), hashlib.file_digest(file, "sha256").digest()
    return caching.digest(parts)


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: caching.digest([data]) for name, data in files.items()}


def _recall(output: Path) -> dict[str, _CachedImport]:
    saved = caching.load(output / "imports", str(_CachedImport._fields)).results or {}
    return {key: _CachedImport(*json.loads(text)) for key, text in saved.items()}


def _remember(output: Path, records: Mapping[str, _CachedImport]) -> None:
    saved = {key: json.dumps(record) for key, record in records.items()}
    caching.save(
        output / "imports", caching.LastRun(str(_CachedImport._fields), results=saved)
    )
