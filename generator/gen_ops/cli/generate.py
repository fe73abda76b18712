"""`gen-ops generate`."""

from __future__ import annotations

import argparse
import itertools
from pathlib import Path

from ..diagnostics import GenOpsError, Problems, display, failure, real
from ..output.depfile import refuse_foreign_depfile, write_depfile
from ..project import pipeline
from ..project.settings import Target, find_project, target_options
from ..project.targets import select
from . import console
from .parser import values_of


def run(options: argparse.Namespace) -> int:
    project = find_project(Path.cwd())
    values = values_of(target_options().values(), options)
    chosen = select(project, values.pop("paths"), values.pop("output"))
    flags = {name: value for name, value in values.items() if value not in (None, ())}
    targets = [target.with_values(flags) for target in chosen]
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
        rules = dict(pipeline.dependencies(t, project.file) for t in targets)
        write_depfile(options.depfile, rules)
    return max(statuses)


def _refuse_shared_output(targets: list[Target]) -> None:
    outputs = [real(target.output) for target in targets if target.output]
    for inner, outer in itertools.permutations(outputs, 2):
        if inner.is_relative_to(outer):
            raise failure(
                f"two targets have the output {display(outer)}, or a folder in it; "
                "give each its own"
            )
