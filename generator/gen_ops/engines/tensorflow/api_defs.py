"""Lays ApiDefs over ops, by TensorFlow's rule: whatever an ApiDef sets replaces the old."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...backends.tensorflow import internals
from ...definitions.files import read_source
from ...diagnostics import GenOpsError, Place, display, hint, listing
from ...model import Attr, Endpoint, Member, Op, tidy
from ..engine import ImportRequest
from ..importing import Unsupported
from .op_defs import with_default
from .text_protos import parse_text

_VISIBILITIES = {1: "visible", 2: "skip", 3: "hidden"}


def apply_api_defs(
    folder: Path,
    ops: dict[str, Op],
    known: Collection[str],
    request: ImportRequest,
) -> None:
    """Updates `ops`. `known` also names the ops that were not chosen."""
    problems = request.problems
    files = [folder] if folder.is_file() else _files_in(folder)
    if not files:
        problems.error(None, f"{display(folder)} holds no api_def_*.pbtxt file")
    strays = []
    for source in map(read_source, files):
        try:
            api_defs = parse_text(source, internals.ApiDefs()).op
        except GenOpsError as error:
            problems.errors += error.problems
            continue
        for api_def in api_defs:
            name = api_def.graph_op_name
            if name in ops:
                try:
                    ops[name] = _apply(ops[name], api_def)
                except Unsupported as reason:
                    place: Place = source.find(f'"{re.escape(name)}"')
                    problems.error(place, f"the ApiDef of {name}: {reason}")
            elif name not in known and request.is_chosen(name):
                strays.append(name)
    if strays:
        request.warn(
            f"left out the ApiDefs of ops that the sources lack: {listing(strays)}"
        )


def _files_in(folder: Path) -> list[Path]:
    """The file that is common to all ops comes first, so that an op's own wins."""
    return [*folder.glob("api_def.pbtxt"), *sorted(folder.glob("api_def_*.pbtxt"))]


def _apply(op: Op, api_def: Any) -> Op:
    inputs = [arg.name for arg in op.inputs]
    arg_order = tuple(api_def.arg_order) or op.arg_order
    if arg_order and sorted(arg_order) != sorted(inputs):
        raise Unsupported(f"arg_order must list each of {', '.join(inputs)} once")
    endpoints = tuple(
        Endpoint(name=e.name, deprecated=e.deprecated or e.deprecation_version > 0)
        for e in api_def.endpoint
    )
    endpoints = endpoints or op.endpoints
    paragraphs = (
        api_def.description_prefix,
        api_def.description or op.description,
        api_def.description_suffix,
    )
    deprecated = tidy(api_def.deprecation_message) or op.deprecated
    if not deprecated and api_def.deprecation_version > 0:
        deprecated = f"Removed in version {api_def.deprecation_version} of the API."
    return replace(
        op,
        visibility=_VISIBILITIES.get(api_def.visibility, op.visibility),
        endpoints=() if endpoints == (Endpoint(name=op.name),) else endpoints,
        arg_order=() if list(arg_order) == inputs else arg_order,
        summary=tidy(api_def.summary) or op.summary,
        description=tidy("\n".join(filter(None, paragraphs))),
        deprecated=deprecated,
        inputs=_members(op.inputs, api_def.in_arg, "input"),
        outputs=_members(op.outputs, api_def.out_arg, "output"),
        attrs=_members(op.attrs, api_def.attr, "attr"),
    )


def _members(
    members: Iterable[Member], changes: Iterable[Any], noun: str
) -> tuple[Any, ...]:
    by_name = {member.name: member for member in members}
    for change in changes:
        if change.name not in by_name:
            raise Unsupported(
                f"it has no {noun} {change.name!r}{hint(change.name, by_name)}"
            )
        member = by_name[change.name]
        if isinstance(member, Attr) and change.HasField("default_value"):
            default = change.default_value
            if member.kind == "func" and (default.list.func or not member.is_list):
                raise Unsupported(
                    f"{change.name!r} cannot have a function as its default"
                )
            member = with_default(member, default)
        rename = change.rename_to or member.rename_to
        by_name[change.name] = replace(
            member,
            rename_to=None if rename == member.name else rename,
            description=tidy(change.description) or member.description,
        )
    return tuple(by_name.values())
