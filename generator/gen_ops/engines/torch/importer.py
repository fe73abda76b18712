"""Imports PyTorch's schemas, one module per namespace."""

from __future__ import annotations

from typing import Any

from ...definitions.dump import Document
from ...languages.python.names import function_name
from ...model.names import claim, overloaded_name
from ..engine import ImportRequest
from ..importing import Unsupported
from .conversion import convert
from .sources import read_entries, warn_left_out

_Fields = dict[str, Any]


def import_modules(request: ImportRequest) -> list[Document]:
    namespaces: dict[str, list[_Fields]] = {}
    for entry in read_entries(request):
        try:
            op = convert(entry)
        except Unsupported as reason:
            warn_left_out(request, entry.schema.key, str(reason), entry.place)
        else:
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
