"""`gen-ops generate`."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import pipeline
from ..depfile import write_depfile
from ..errors import GenOpsError, Problems, failure
from ..settings import Target, find_project
from ..sources import display
from . import console
from .targets import select

_FLAGS = ("backend", "libraries", "positional_attrs", "templates", "standalone")


def run(options: argparse.Namespace) -> int:
    project = find_project(Path.cwd())
    flags = {
        key: value for key in _FLAGS if (value := getattr(options, key)) is not None
    }
    if "libraries" in flags:
        flags["libraries"] = tuple(flags["libraries"])
    targets = [
        t._replace(**flags) for t in select(project, options.paths, options.output)
    ]
    _refuse_shared_output(targets)
    plans, problems = [], Problems()
    # Every target is checked before any is written.
    for target in targets:
        try:
            plans.append(pipeline.plan(target, cache=not options.no_cache))
        except GenOpsError as error:
            problems.errors += error.problems
    problems.raise_errors()
    statuses = [console.report(plan(options.check), options.check) for plan in plans]
    if options.depfile and not options.check:
        write_depfile(options.depfile, targets, project.file)
    return max(statuses)


def _refuse_shared_output(targets: list[Target]) -> None:
    outputs = [target.output.resolve() for target in targets if target.output]
    for output in outputs:
        if outputs.count(output) > 1:
            raise failure(
                f"two targets have the output {display(output)}; give each its own"
            )
