"""`gen-ops docs`."""

from __future__ import annotations

import argparse

from ..errors import failure
from ..sources import read_definitions
from ..stages import analyse, reference_files
from ..write import REFERENCE, synchronise
from . import console
from .targets import with_definitions


def run(options: argparse.Namespace) -> int:
    target, *others = with_definitions(options.paths)
    if any(other.paths != target.paths for other in others):
        raise failure("[tool.gen-ops] has several targets; give the PATHs of one")
    analysis = analyse(read_definitions(target.paths), target)
    files = reference_files(analysis.api, target)
    report = synchronise(options.output, files, REFERENCE, options.check)
    count = sum(not entries[0].hidden for entries in analysis.api.ops.values())
    return console.report(report._replace(op_count=count), options.check)
