"""The functions of the plain style, and the keys that it must refuse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...api import Api, build_api
from ...diagnostics import Place, Problems
from ...model import KINDS, DType, ListOf, Op
from ...runtime.specs.attr_types import members_of
from .._torch.types import CONSTANTS, OPTIONS, in_torch_terms
from ..emitter import Request

_Refusal = tuple[Place | None, str]
"""Where a key stands, and its name with the reason."""


def plain_api(request: Request) -> Api:
    library = request.library
    ops = [op for op in library.ops if op.visibility != "skip"]
    refusals: list[_Refusal] = [
        (place, "'split', since it writes one file; import without --split")
        for place in library.split.values()
    ]
    unknown = Problems()
    own = tuple(replace(in_torch_terms(op, unknown), methods=()) for op in ops)
    for problem in unknown.errors:
        request.error(problem.message, problem.place)
    for place, reason in [*refusals, *(found for op in ops for found in _refusals(op))]:
        request.error(f"the plain style cannot honour {reason}", place)
    by_position = bool(request.options["positional-attrs"])
    options = OPTIONS._replace(positional_attrs=by_position)
    return build_api(replace(library, ops=own), options, request.problems)


def _refusals(op: Op) -> Iterator[_Refusal]:
    if op.methods:
        cure = "remove them, or use the default style"
        yield op.place("methods"), f"'methods', since it writes no class; {cure}"
    for arg in op.outputs:
        if arg.variadic and op.output_count:
            reason = "'output_count', since PyTorch chooses a list's length"
            yield arg.place("variadic"), f"{reason}; give the op 'output_count: false'"
    for arg in (*op.inputs, *op.outputs):
        dtype = arg.item_type
        if isinstance(dtype, DType) and dtype.name not in CONSTANTS[KINDS["type"]]:
            yield arg.place("type"), f"the dtype {dtype}, which PyTorch lacks"
        if op.is_mixed(arg):
            cure = "write 'type: any' and 'variadic: true'"
            yield arg.place("type"), f"a list(type), which PyTorch lacks; {cure}"
    for attr in op.attrs:
        lists = [m for m in members_of(attr.type) if isinstance(m, ListOf)]
        has_depth = any(
            isinstance(item, ListOf) for m in lists for item in members_of(m.item)
        )
        if attr.allowed and has_depth:
            yield attr.place("allowed"), "'allowed' on a list of lists; remove it"
