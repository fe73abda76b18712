"""`gen-ops check-calls`."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..callers.checking import NO_CALLS, check_calls
from ..callers.op_calls import Catalogue
from ..callers.python_files import PythonFile, python_files
from ..definitions.files import read_definitions
from ..definitions.reading import read
from ..diagnostics import GenOpsError, Problems, failure, plural
from ..diagnostics.problems import position
from ..project.settings import Target, find_project
from ..project.targets import with_definitions
from . import console


def run(options: argparse.Namespace) -> int:
    catalogues = [_catalogue(target, options.ops_from) for target in _targets(options)]
    paths, problems = python_files(options.files), Problems()
    count, is_unreadable = 0, False
    for path in paths:
        try:
            count += check_calls(PythonFile.read(path), catalogues, problems)
        except GenOpsError as error:
            problems.errors += error.problems
            is_unreadable = True
    console.warnings(sorted([*problems.warnings, *problems.errors], key=position))
    found = [
        plural(len(items), noun)
        for items, noun in ((problems.errors, "error"), (problems.warnings, "warning"))
        if items
    ]
    summary = f"{plural(count, 'call')} in {plural(len(paths), 'file')}"
    verdict = "all fit their schemas" if count else NO_CALLS
    print(f"{summary}: {', '.join(found) or verdict}")
    return 2 if is_unreadable else int(bool(problems.errors))


def _targets(options: argparse.Namespace) -> list[Target]:
    if options.definitions:
        return with_definitions(options.definitions)[:1]
    project = find_project(Path.cwd())
    targets = [t for t in (*project.targets, project.shared) if t.paths]
    if not targets:
        raise failure("give --definitions PATH, or set `paths` in [tool.gen-ops]")
    chosen = [target for target in targets if target.backend == "torch"] or targets
    return list({(t.paths, t.options.get("ops-from")): t for t in chosen}.values())


def _catalogue(target: Target, ops_from: str | None) -> Catalogue:
    problems = Problems()
    libraries = read(read_definitions(target.paths), problems)
    problems.raise_errors()
    return Catalogue(libraries.defined.ops, ops_from or target.options.get("ops-from"))
