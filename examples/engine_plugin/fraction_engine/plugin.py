"""Tells gen-ops about the engine."""

import inspect
from typing import Any

from gen_ops.engines import Engine, Importer, ImportRequest, Option

from . import OPS


def describe(name: str) -> dict[str, Any]:
    parameters = inspect.signature(OPS[name]).parameters.values()
    inputs = [p for p in parameters if p.kind is not p.KEYWORD_ONLY]
    attrs = [p for p in parameters if p.kind is p.KEYWORD_ONLY]
    return {
        "name": name,
        "summary": OPS[name].__doc__,
        "inputs": [{"name": p.name, "type": "any"} for p in inputs],
        "outputs": [{"name": "result", "type": "any"}],
        "attrs": [{"name": p.name, "type": "int", "default": p.default} for p in attrs],
    }


def read(request: ImportRequest) -> list[dict[str, Any]]:
    module = request.options["module"] or "arithmetic"
    return [{"module": module, "ops": [describe(name) for name in OPS]}]


engine = Engine(
    backend="fraction_engine.backend:backend",
    importer=Importer(
        read=read,
        options=[Option(name="module", help="the Python module for the ops")],
    ),
    node_names=False,
)
