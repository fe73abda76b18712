"""`gen-ops import`."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..project.import_jobs import import_from, import_options
from ..project.imports import run_importer
from ..project.settings import find_project
from . import console
from .parser import values_of
from .progress import Progress


def run(options: argparse.Namespace) -> int:
    values = values_of(import_options(options.engine), options)
    job = import_from(options.engine, values, Path.cwd())
    job = job._replace(generated=find_project(Path.cwd()).outputs)
    with Progress() as progress:
        imported = run_importer(job, progress.show)
    return console.report(imported.write(job.output, options.check), options.check)
