"""Imports TensorFlow's OpDefs, with any ApiDefs laid over them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...definitions.dump import Document, as_document
from ...diagnostics import plural
from ...model import Op
from ..engine import ImportRequest
from ..importing import Unsupported, convert_all
from .api_defs import apply_api_defs
from .hidden import with_own_endpoints
from .op_defs import convert, fields_without_key, unknown_allowed_dtypes
from .op_lists import ParsedOp, read_op_lists


def import_modules(
    libraries: Mapping[Path, bytes], request: ImportRequest
) -> list[Document]:
    op_lists = read_op_lists(request.options["sources"], libraries, request)
    everything = {op.name: op for listed in op_lists.values() for op in listed}
    converted = {
        m: convert_all(found, _convert, request) for m, found in op_lists.items()
    }
    ops = {op.name: op for module in converted.values() for op in module}
    _report_losses([everything[name] for name in ops], request)

    for folder in request.options["api-defs"]:
        request.progress(f"applying {folder}")
        apply_api_defs(folder, ops, everything, request)
    modules = {op.name: name for name, module in converted.items() for op in module}
    if renamed := with_own_endpoints(ops, modules):
        ops.update(renamed)
        listed = ", ".join(renamed)
        request.warn(
            f"hidden ops that share an endpoint take their own names: {listed}"
        )
    return [
        as_document(name, [ops[op.name] for op in module])
        for name, module in converted.items()
    ]


def _convert(listed: ParsedOp) -> Op:
    for unknown in listed.unknowns:
        if unknown.is_vital:
            raise Unsupported(f"it needs the unknown {unknown.what}")
    return convert(listed.op_def)


def _report_losses(kept: Iterable[ParsedOp], request: ImportRequest) -> None:
    dropped: Counter[str] = Counter()
    losers: dict[str, dict[str, None]] = {}
    for listed in kept:
        dropped.update(fields_without_key(listed.op_def))
        dtypes = (f"dtype {n}" for n in unknown_allowed_dtypes(listed.op_def))
        for what in (*(unknown.what for unknown in listed.unknowns), *dtypes):
            losers.setdefault(what, {})[listed.name] = None
    if dropped:
        fields = ", ".join(
            f"{name} ({plural(n, 'op')})" for name, n in sorted(dropped.items())
        )
        request.warn(f"left out fields that do not affect wrappers: {fields}")
    for what, names in losers.items():
        request.warn(f"left the unknown {what} out of {', '.join(names)}")
