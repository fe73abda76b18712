"""`gen-ops generate`."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..diagnostics import GenOpsError, Problem, Problems, display, failure, real
from ..emitters.registry import built_in_emitters
from ..output.depfile import refuse_foreign_depfile, write_depfile
from ..output.writer import Report
from ..project import pipeline
from ..project.settings import Project, Target, find_project
from ..project.styles import emitter_of
from ..project.targets import select
from . import console
from .parser import values_of

if TYPE_CHECKING:
    from ..project.refreshing import Refreshed


def run(options: argparse.Namespace) -> int:
    project, check = find_project(Path.cwd()), options.check
    targets = targets_of(options, project)
    _refuse_shared_output(targets)
    console.warnings(_idle_flags(options, targets))
    if options.depfile:
        refuse_foreign_depfile(options.depfile)
    imports = _refresh_imports(options, project, targets)
    statuses = [console.report(done.report, check) for done in imports]
    if check:  # code cannot be judged by YAML that is itself stale
        stale = [done.job for done in imports if done.report.changed]
        targets = [t for t in targets if not any(job.feeds(t.paths) for job in stale)]
    plans, problems = [], Problems()
    # Every target is checked before any is written.
    for target in targets:
        try:
            plans.append(pipeline.plan(target, cache=not options.no_cache))
        except GenOpsError as error:
            problems.errors += error.problems
    problems.raise_errors()
    reports = []
    for plan in plans:
        reports.append(plan(check))
        statuses.append(console.report(reports[-1], check))
    if options.depfile and not check:
        _write_depfile(options, zip(targets, reports), project, imports)
    return max(statuses)


def _refresh_imports(
    options: argparse.Namespace, project: Project, targets: list[Target]
) -> list[Refreshed]:
    """All of them, or if flags choose the targets, those that the targets read."""
    jobs = list(project.imports)
    if given(options).keys() & {"paths", "output"}:
        paths = [path for target in targets for path in target.paths]
        outputs = {real(job.output) for job in jobs if job.feeds(paths)}
        jobs = [job for job in jobs if real(job.output) in outputs]
    if not jobs:
        return []
    from ..project.refreshing import refresh
    from .progress import Progress

    with Progress() as progress:
        cache = not options.no_cache
        return refresh(jobs, check=options.check, cache=cache, progress=progress.show)


def given(options: argparse.Namespace) -> dict[str, Any]:
    """The settings that the command line has."""
    values = values_of(options.target_options, options)
    return {name: value for name, value in values.items() if value not in (None, ())}


def targets_of(options: argparse.Namespace, project: Project) -> list[Target]:
    flags = given(options)
    if project.only_imports and not flags:
        return []
    chosen = select(project, flags.pop("paths", ()), flags.pop("output", None))
    return [target.with_values(flags) for target in chosen]


def _idle_flags(
    options: argparse.Namespace, targets: list[Target]
) -> Iterator[Problem]:
    flags, used = given(options), {emitter_of(target).language for target in targets}
    if "markdown" in used:  # it describes the Python API, which those flags shape
        used.add("python")
    owners = {
        option.name: (option, emitter.language)
        for emitter in built_in_emitters().values()
        for option in emitter.options
    }
    own = {option.name for target in targets for option in emitter_of(target).options}
    for name, (option, language) in owners.items():
        if name in flags and name not in own and language not in used:
            message = f"{option.spelling} has no effect without --language {language}"
            yield Problem(message, severity="warning")


def _refuse_shared_output(targets: list[Target]) -> None:
    outputs = Counter(real(target.output) for target in targets if target.output)
    for output, count in outputs.items():
        outer = next((parent for parent in output.parents if parent in outputs), None)
        if outer or count > 1:
            raise failure(
                f"two targets have the output {display(outer or output)}, or a folder "
                "in it; give each its own"
            )


def _write_depfile(
    options: argparse.Namespace,
    written: Iterable[tuple[Target, Report]],
    project: Project,
    imports: list[Refreshed],
) -> None:
    flags = given(options)
    typed = [*flags.get("paths", ()), flags.get("output"), flags.get("templates")]

    def spelled(path: Path) -> Path:
        """Builds match names as text, so one from the settings follows the depfile's."""
        is_typed = any(path.is_relative_to(root) for root in typed if root)
        if is_typed or options.depfile.is_absolute() or path.drive != Path.cwd().drive:
            return Path(display(path))
        relative = Path(os.path.relpath(path))
        return relative if real(relative) == real(path) else Path(display(path))

    rules = {}
    for target, report in written:
        file = pipeline.main_file(target, report)
        needed = pipeline.dependencies(target, project.file)
        for done in imports:
            needed += done.needs if done.job.feeds(target.paths) else ()
        rules[spelled(file)] = list(map(spelled, needed))
        # A Makefile may name it absolutely instead. Ninja would refuse a second name.
        if "MAKELEVEL" in os.environ:
            rules[Path(display(file))] = rules[spelled(file)]
    write_depfile(options.depfile, rules)
