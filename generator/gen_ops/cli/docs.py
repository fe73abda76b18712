"""`gen-ops docs`."""

from __future__ import annotations

import argparse

from ..diagnostics import failure
from ..emitters.registry import find_emitter
from ..project.pipeline import plan
from ..project.targets import with_definitions
from . import console


def run(options: argparse.Namespace) -> int:
    target, *others = with_definitions(options.paths)
    if any(other.paths != target.paths for other in others):
        raise failure("[tool.gen-ops] has several targets; give the PATHs of one")
    target = target._replace(output=options.output, templates=None)
    finish = plan(target, cache=False, emitter=find_emitter("reference"))
    return console.report(finish(options.check), options.check)
