"""`gen-ops import`."""

from __future__ import annotations

import argparse
import os

from ..backends import missing_engine
from ..errors import Problems, failure
from ..importers.common import Module, write_modules
from . import console


def run(options: argparse.Namespace) -> int:
    problems = Problems()
    try:
        modules = _read(options, problems)
    except ModuleNotFoundError as error:
        raise failure(str(missing_engine(error, options.engine))) from None
    return console.report(write_modules(modules, options.output, problems, console.say))


def _read(options: argparse.Namespace, problems: Problems) -> list[Module]:
    if options.engine == "onnx":
        from ..importers import onnx

        return onnx.import_modules(
            options.domains, options.opset, options.only, problems
        )

    for path in (*options.sources, *options.api_defs):
        path.stat()  # a wrong path should not have to wait for TensorFlow
    console.say("loading TensorFlow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # which announces itself
    from ..importers import tensorflow

    return tensorflow.import_modules(
        options.sources, options.api_defs, options.only, problems, console.say
    )
