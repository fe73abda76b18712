"""Runs an engine's importer, and writes the YAML."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..definitions.check import check
from ..definitions.documents import load
from ..definitions.dump import Document, dump
from ..definitions.files import read_source
from ..definitions.reading import without_collector
from ..diagnostics import (
    Hints,
    Problem,
    Problems,
    Source,
    display,
    failure,
    listing,
    plural,
)
from ..engines import ImportRequest
from ..engines.probing import module_files
from ..engines.registry import importer_of
from ..engines.stand_ins import generated_code_hidden
from ..model import Op
from ..output.ownership import content, has_header, with_header
from ..output.writer import Report, synchronise
from ..runtime.specs.ops import op_key
from .import_jobs import IMPORTED, Import


class Imported(NamedTuple):
    """What an importer gave, checked and ready to be written."""

    files: dict[str, str]
    op_keys: frozenset[str]
    warnings: tuple[str, ...]
    files_read: set[str]
    looked_up: dict[str, str | None]

    def write(self, output: Path, check: bool) -> Report:
        dropped = () if check else tuple(self._dropped(output))
        report = synchronise(output, self.files, IMPORTED, check)
        return report._replace(
            warnings=self.warnings + dropped, op_count=len(self.op_keys)
        )

    def _dropped(self, output: Path) -> Iterator[str]:
        """An import replaces whole files, which an earlier one may have filled."""
        for name, text in self.files.items():
            path, new = output / name, with_header(name, text, IMPORTED)
            if has_header(path, IMPORTED) and content(path) != new:
                old = load([read_source(path)], Problems()).library.ops
                if lost := [op.key for op in old if op.key not in self.op_keys]:
                    message = (
                        f"{display(path)} loses {plural(len(lost), 'op')} that this "
                        f"import does not have: {listing(lost)}"
                    )
                    yield str(Problem(message, severity="warning"))


@without_collector()
def run_importer(job: Import, progress: Callable[[str], None]) -> Imported:
    name, importer = job.engine, importer_of(job.engine)
    request = ImportRequest(job.options, job.only, progress, job.folder, job.generated)
    problems = request.problems
    for path in job.sources():
        path.stat()  # a wrong path should not have to wait for an engine to load
    try:
        with generated_code_hidden(job.folder, job.generated):
            documents = [_chosen(each, job, request) for each in importer.read(request)]
    except ModuleNotFoundError as error:
        raise failure(f"importing from {name} needs {error.name}; install it") from None
    hints = Hints(request.offered)
    for pattern in request.unmatched:
        request.error(f"--only {pattern!r} matches no op{hints(pattern)}")
    problems.raise_errors()
    request.progress("writing the definitions")
    files, ops, errors = _written(documents)
    if errors:  # what an engine accepts is not always valid here
        dtypes = [name for each in documents for name in each.get("dtypes", ())]
        documents = [_without_invalid(each, dtypes, request) for each in documents]
        files, ops, errors = _written(documents)
    if errors:
        raise failure(f"the importer of {name} gave wrong definitions: {errors[0]}")
    if not ops:
        reasons = "".join(f"\n{warning}" for warning in problems.warnings)
        raise failure(f"there are no ops to import{reasons}")
    warnings = tuple(map(str, problems.warnings))
    read = {*request.files_read, *module_files()}
    keys = frozenset(op.key for op in ops)
    return Imported(files, keys, warnings, read, request.looked_up)


def _written(
    documents: list[Document],
) -> tuple[dict[str, str], Sequence[Op], list[str]]:
    """The text of each file, its ops as they load, and what is wrong with them."""
    texts: dict[str, list[str]] = {}
    try:
        for document in documents:
            if document["ops"]:
                texts.setdefault(f"{document['module']}.yaml", []).append(
                    dump(document)
                )
    except yaml.representer.RepresenterError as error:
        return {}, (), [f"it has {error.args[-1]!r}, which YAML cannot hold"]
    files = {name: "---\n".join(parts) for name, parts in texts.items()}
    problems = Problems()
    sources = [Source(name, text.encode()) for name, text in files.items()]
    library = check(load(sources, problems).library, problems)
    return files, library.ops, [error.message for error in problems.errors]


def _without_invalid(
    document: Document, dtypes: list[str], request: ImportRequest
) -> Document:
    kept = []
    for op in document["ops"]:
        *_, errors = _written([{**document, "dtypes": dtypes, "ops": [op]}])
        if errors:
            request.warn(f"left out {_names(op)[-1]}: {errors[0]}")
        else:
            kept.append(op)
    return {**document, "ops": kept}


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
