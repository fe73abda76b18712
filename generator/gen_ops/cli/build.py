"""`gen-ops build`."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..diagnostics import display, failure
from ..project.pipeline import compile_kernels
from ..project.settings import Target, find_project
from ..project.styles import has_kernels
from . import console, generate
from .progress import Progress


def run(options: argparse.Namespace) -> int:
    targets = generate.targets_of(options, find_project(Path.cwd()))
    compiled = list(filter(has_kernels, targets))
    if not compiled:
        raise failure(
            "there is nothing to compile; name the C++ with --kernels FILE (`kernels`), "
            "or run `gen-ops init --kernels` to start a project"
        )
    status = generate.run(options)
    for target in () if options.check else compiled:
        compile_and_report(target, use_cache=not options.no_cache)
    return status


def compile_and_report(target: Target, use_cache: bool) -> None:
    with Progress(in_logs=True) as progress:
        built = compile_kernels(target, use_cache, progress.show)
    if built.messages:
        console.say(built.messages)
    print(f"{display(built.library)}: {'compiled' if built.is_new else 'up to date'}")
