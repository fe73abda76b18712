"""Imports PyTorch's schemas, one module per namespace."""

from __future__ import annotations

import importlib.util
from typing import Any

from ...definitions.dump import Document
from ...diagnostics import failure
from ...languages.python.names import function_name
from ...model.names import claim, overloaded_name
from ..engine import ImportRequest, module_name_problem
from ..importing import needing_extra
from .messages import ProbeRequest, run

_Fields = dict[str, Any]


def import_modules(request: ImportRequest) -> list[Document]:
    options = request.options
    wanted = ProbeRequest(
        options["sources"], options["modules"], options["namespaces"], request.folder
    )
    for module in wanted.modules:
        if problem := module_name_problem(module):
            raise failure(problem)
    with needing_extra("torch"):
        if importlib.util.find_spec("torch") is None:
            raise ModuleNotFoundError(name="torch")
    request.progress("loading PyTorch")
    reply = run(wanted, request)
    if reply.imported and not wanted.namespaces:
        reply = run(wanted._replace(preloaded=tuple(reply.imported)), request)
    for key, reason in reply.left_out.items():
        forms = (key.partition(".")[0], key)
        if request.wants(*(form.partition("::")[2] for form in forms), *forms):
            request.warn(f"left out {key}: {reason}", reply.places.get(key))
    namespaces: dict[str, list[_Fields]] = {}
    for op in reply.ops:
        namespaces.setdefault(op["domain"], []).append(op)
    return [
        {
            "module": name,
            "description": f"The ops of `torch.ops.{name}`.",
            "ops": _named(ops),
        }
        for name, ops in namespaces.items()
    ]


def _named(ops: list[_Fields]) -> list[_Fields]:
    """Of ops that want one function, the plainest keeps it and the others get endpoints.

    It sees the whole namespace, so that `--only` changes no name.
    """
    owners: dict[str, _Fields] = {}
    for op in sorted(ops, key=_claim_to_name):
        owners.setdefault(_function(op), op)
    taken, named = set(owners), []
    for op in ops:
        name = _function(op)
        if owners[name] is not op:
            wanted = f"{name}_overload" if "overload" in op else name
            op = {**op, "endpoints": [claim(wanted, taken)]}
        named.append(op)
    return named


def _function(op: _Fields) -> str:
    return function_name(overloaded_name(op["name"], op.get("overload", "")), False)


def _claim_to_name(op: _Fields) -> tuple[bool, bool, int]:
    return "overload" in op, op["name"] != _function(op), -len(op["name"])
