"""Runs an engine's importer, and writes the YAML."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..definitions.check import check
from ..definitions.documents import load
from ..definitions.dump import Document, dump
from ..definitions.reading import without_collector
from ..diagnostics import Hints, Source, failure, real
from ..engines import ImportRequest
from ..engines.probing import module_files
from ..engines.registry import importer_of
from ..output.ownership import with_header
from ..output.writer import Report, synchronise
from ..runtime.specs.ops import op_key
from .import_jobs import IMPORTED, Import


class Imported(NamedTuple):
    """What an importer gave, checked and ready to be written."""

    files: dict[str, str]
    op_count: int
    warnings: tuple[str, ...]
    files_read: set[str]

    def write(self, output: Path, check: bool) -> Report:
        report = synchronise(output, self.files, IMPORTED, check)
        return report._replace(warnings=self.warnings, op_count=self.op_count)


def run_importer(job: Import, progress: Callable[[str], None]) -> Imported:
    name, importer = job.engine, importer_of(job.engine)
    request = ImportRequest(job.options, job.only, progress, job.folder)
    problems = request.problems
    for path in job.sources():
        path.stat()  # a wrong path should not have to wait for an engine to load
    try:
        documents = [_chosen(found, job, request) for found in importer.read(request)]
    except ModuleNotFoundError as error:
        raise failure(f"importing from {name} needs {error.name}; install it") from None
    hints = Hints(request.offered)
    for pattern in request.unmatched:
        request.error(f"--only {pattern!r} matches no op{hints(pattern)}")
    problems.raise_errors()
    count = sum(len(document["ops"]) for document in documents)
    if not count:
        reasons = "".join(f"\n{warning}" for warning in problems.warnings)
        raise failure(f"there are no ops to import{reasons}")
    request.progress(f"writing {count:,} ops")
    files = _files([document for document in documents if document["ops"]], name)
    # What an engine accepts is not always valid here, and must not be written then.
    written = [Source(n, with_header(text, IMPORTED)) for n, text in files.items()]
    with without_collector():
        check(load(written, problems).library, problems)
    problems.raise_errors()
    warnings = tuple(map(str, problems.warnings))
    # A source counts by its content, so that a rebuild that changes nothing costs nothing.
    sources = {str(real(path)) for path in job.sources()}
    read = {*request.files_read, *module_files()} - sources
    return Imported(files, count, warnings, read)


def _chosen(document: Any, job: Import, request: ImportRequest) -> Document:
    """With the ops that `--only` keeps, and by default in the module of the engine."""
    ops = document.get("ops", []) if isinstance(document, Mapping) else None
    if not isinstance(ops, (list, tuple)) or not all(
        isinstance(o, Mapping) for o in ops
    ):
        wanted = "a list of mappings like {'module': ..., 'ops': [{'name': ...}]}"
        raise failure(f"the importer of {job.engine} must give {wanted}")
    kept = [op for op in ops if request.wants(*_names(op))]
    split = {"split": True} if job.split else {}
    return {"module": job.engine, **document, **split, "ops": kept}


def _names(op: Mapping[str, Any]) -> list[str]:
    """`add`, `add.Tensor`, `aten::add` and `aten::add.Tensor`."""
    name, domain, overload = (
        str(op.get(key, "")) for key in ("name", "domain", "overload")
    )
    return [op_key(name, d, o) for d in ("", domain) for o in ("", overload)]


def _files(documents: list[Document], engine: str) -> dict[str, str]:
    texts: dict[str, list[str]] = {}
    for document in documents:
        try:
            texts.setdefault(f"{document['module']}.yaml", []).append(dump(document))
        except yaml.representer.RepresenterError as error:
            value = error.args[-1]
            message = f"the importer of {engine} gave {value!r}, which YAML cannot hold"
            raise failure(message) from None
    return {name: "---\n".join(parts) for name, parts in texts.items()}
