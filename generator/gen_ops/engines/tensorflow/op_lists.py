"""Reads OpDefs from the registry, from OpList files and from compiled libraries."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from ...backends.tensorflow import internals
from ...definitions.files import read_source
from ...diagnostics import (
    GenOpsError,
    Place,
    Source,
    display,
    failure,
    plural,
)
from ..engine import ImportRequest
from .text_protos import expand_heredocs, parse_text
from .unknowns import Unknown, Unknowns, in_binary, in_text


class ParsedOp(NamedTuple):
    """An OpDef, and what was left out of it as it was read."""

    op_def: Any
    unknowns: Sequence[Unknown] = ()

    @property
    def name(self) -> str:
        return str(self.op_def.name)


def read_op_lists(
    sources: Sequence[Path], libraries: Mapping[Path, bytes], request: ImportRequest
) -> dict[str, list[ParsedOp]]:
    """OpDefs by the module that they will be in. `libraries` are read already."""
    problems = request.problems
    if not sources:
        return {"ops": list(map(ParsedOp, _registry(request)))}
    modules: dict[str, list[ParsedOp]] = {}
    firsts: dict[str, tuple[Path, ParsedOp]] = {}
    for path in sources:
        request.progress(f"reading {display(path)}")
        is_library = path in libraries
        op_list, unknowns = (
            (internals.OpList.FromString(libraries[path]), {})
            if is_library
            else _file(path)
        )
        if not op_list.op:
            cause = "registers no ops of its own" if is_library else "holds no ops"
            problems.error(None, f"{display(path)} {cause}")
        for unknown in dict.fromkeys(unknowns.get(None, ())):
            request.warn(f"left out the unknown {unknown.what} in {display(path)}")
        for index, op_def in enumerate(op_list.op):
            listed = ParsedOp(op_def, unknowns.get(index, ()))
            origin, first = firsts.setdefault(listed.name, (path, listed))
            if first is listed:
                modules.setdefault(_module_name(path), []).append(listed)
            elif first != listed:
                where = (
                    f"in both {display(origin)} and" if origin != path else "twice in"
                )
                problems.error(
                    None,
                    f"{listed.name} is {where} {display(path)}, and the two differ",
                )
    problems.raise_errors()
    return modules


def _module_name(path: Path) -> str:
    """The file's name less any version, so that an upgrade keeps its module."""
    stem = re.split(r"\.|-v?\d", path.name)[0]
    return re.sub(r"\W", "_", stem).strip("_") or "ops"


def _registry(request: ImportRequest) -> list[Any]:
    op_defs = internals.OpList.FromString(internals.all_ops()).op
    public = [op_def for op_def in op_defs if not op_def.name.startswith("_")]
    internal = (op_def.name for op_def in op_defs if op_def.name.startswith("_"))
    if count := sum(map(request.is_chosen, internal)):
        request.warn(
            f"left out {plural(count, 'op')} that a leading _ marks as internal"
        )
    return public


def _file(path: Path) -> tuple[Any, Unknowns]:
    source = read_source(path)
    try:
        return _text(source)
    except GenOpsError:
        if path.suffix in (".pbtxt", ".txt", ".txtpb", ".textproto"):
            raise
    try:
        op_list = internals.OpList.FromString(source.data)
    except DecodeError:
        message = "this is neither an op library (.so) nor an OpList, as text or binary"
        raise failure(message, Place(source)) from None
    return op_list, in_binary(op_list)


def _text(source: Source) -> tuple[Any, Unknowns]:
    try:
        return parse_text(source, internals.OpList()), {}
    except GenOpsError:
        whole = "\n".join(expand_heredocs(source))
        text, unknowns = in_text(whole, internals.OpList.DESCRIPTOR)
        op_list = parse_text(source, internals.OpList(), text)
        if not op_list.op or not all(op_def.name for op_def in op_list.op):
            raise  # a typo or another kind of message, not a later version's OpList
        return op_list, unknowns
