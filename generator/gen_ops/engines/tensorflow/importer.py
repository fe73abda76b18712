"""Imports TensorFlow's OpDefs, with any ApiDefs laid over them."""

from __future__ import annotations

from collections import Counter

from ...definitions.dump import Document, as_document
from ...diagnostics import plural
from ..engine import ImportRequest
from ..importing import convert_all
from .api_defs import apply_api_defs
from .op_defs import convert, fields_without_key
from .op_lists import read_op_lists


def import_modules(request: ImportRequest) -> list[Document]:
    op_lists = read_op_lists(request.options["sources"], request)
    everything = [op_def for op_defs in op_lists.values() for op_def in op_defs]
    names = [op_def.name for op_def in everything]
    converted = {
        m: convert_all(found, convert, request) for m, found in op_lists.items()
    }

    kept = (op_def for op_def in everything if request.wants(op_def.name))
    dropped = Counter(field for op_def in kept for field in fields_without_key(op_def))
    if dropped:
        listed = ", ".join(
            f"{name} ({plural(n, 'op')})" for name, n in sorted(dropped.items())
        )
        request.warn(f"left out fields that do not affect wrappers: {listed}")

    ops = {op.name: op for module in converted.values() for op in module}
    for folder in request.options["api-defs"]:
        request.progress(f"applying {folder}")
        apply_api_defs(folder, ops, frozenset(names), request)
    return [
        as_document(name, [ops[op.name] for op in module])
        for name, module in converted.items()
    ]
