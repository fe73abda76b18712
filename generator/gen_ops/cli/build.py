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
    if status := generate.run(options):  # a check found stale files
        return status
    return max(_compile(each, not options.no_cache, options.check) for each in compiled)


def _compile(target: Target, use_cache: bool, check: bool) -> int:
    with Progress(in_logs=True) as progress:
        built = compile_kernels(target, progress.show, use_cache, check)
    if built.messages:
        console.say(built.messages)
    change = "stale; run without --check to compile it" if check else "compiled"
    print(f"{display(built.library)}: {change if built.is_new else 'up to date'}")
    return int(check and built.is_new)
