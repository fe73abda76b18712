"""Runs an engine's importer, and writes the YAML."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ..definitions.check import check
from ..definitions.documents import load
from ..definitions.dump import Document, dump
from ..definitions.reading import without_collector
from ..diagnostics import Hints, Source, failure
from ..engines import Importer, ImportRequest
from ..output.ownership import Kind, with_header
from ..output.writer import Report, synchronise
from ..runtime.specs.ops import op_key

IMPORTED = Kind(
    "# Imported by gen-ops, which replaces this file. Put overrides in another.",
    (".yaml",),
    None,
)


def run_import(
    name: str, importer: Importer, request: ImportRequest, output: Path
) -> Report:
    problems = request.problems
    for option in importer.options:
        value = request.options[option.name]
        if option.type is Path and value:
            for path in value if option.many else [value]:
                path.stat()  # a wrong path should not have to wait for an engine to load
    try:
        documents = [_chosen(found, name, request) for found in importer.read(request)]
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
    sources = [Source(n, with_header(text, IMPORTED)) for n, text in files.items()]
    with without_collector():
        check(load(sources, problems).library, problems)
    problems.raise_errors()
    report = synchronise(output, files, IMPORTED)
    return report._replace(warnings=tuple(map(str, problems.warnings)), op_count=count)


def _chosen(document: Any, engine: str, request: ImportRequest) -> Document:
    """With the ops that `--only` keeps, and by default in the module of the engine."""
    ops = document.get("ops", []) if isinstance(document, Mapping) else None
    if not isinstance(ops, (list, tuple)) or not all(
        isinstance(o, Mapping) for o in ops
    ):
        wanted = "a list of mappings like {'module': ..., 'ops': [{'name': ...}]}"
        raise failure(f"the importer of {engine} must give {wanted}")
    kept = [op for op in ops if request.wants(*_names(op))]
    return {"module": engine, **document, "ops": kept}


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
