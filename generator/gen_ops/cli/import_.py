"""`gen-ops import`."""

from __future__ import annotations

import argparse

from ..engines import ImportRequest
from ..project.imports import run_import
from . import console
from .parser import values_of


def run(options: argparse.Namespace) -> int:
    importer = options.importer
    request = ImportRequest(
        values_of(importer.options, options), options.only, console.say
    )
    return console.report(run_import(options.engine, importer, request, options.output))
