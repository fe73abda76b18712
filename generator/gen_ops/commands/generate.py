"""`gen-ops generate`."""

from __future__ import annotations

import argparse
import itertools
from pathlib import Path

from .. import pipeline
from ..depfile import refuse_foreign_depfile, write_depfile
from ..errors import GenOpsError, Problems, failure
from ..settings import Target, find_project
from ..sources import display, real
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
    if options.depfile:
        refuse_foreign_depfile(options.depfile)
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
    outputs = [real(target.output) for target in targets if target.output]
    for inner, outer in itertools.permutations(outputs, 2):
        if inner.is_relative_to(outer):
            raise failure(
                f"two targets have the output {display(outer)}, or a folder in it; "
                "give each its own"
            )
