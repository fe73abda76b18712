"""`gen-ops docs`."""

from __future__ import annotations

import argparse

from ..diagnostics import failure
from ..project.pipeline import plan
from ..project.targets import with_definitions
from . import console


def run(options: argparse.Namespace) -> int:
    target, *others = with_definitions(options.paths)
    if any(other.paths != target.paths for other in others):
        raise failure("[tool.gen-ops] has several targets; give the PATHs of one")
    target = target._replace(language="markdown", output=options.output, templates=None)
    return console.report(plan(target, cache=False)(options.check), options.check)
