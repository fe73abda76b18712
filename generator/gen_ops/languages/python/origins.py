"""Why a function and its parameters have the names and defaults that they have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...model import Attr, Member, Op
from ...model.names import snake_case
from . import names
from .api import Entry
from .literals import literal


def origins(entries: Sequence[Entry], defined: Op) -> Iterator[tuple[str, str]]:
    """Pairs of a Python name and a reason. `defined` is the op before overrides."""
    op, signature = entries[0].op, entries[0].signature
    for entry in entries:
        yield entry.path, _function(entry, is_alias=entry is not entries[0])
    for name, role, member, _, _ in signature.parameters:
        if member is None:
            if name.endswith("_"):
                yield name, f"the {role.replace('_', ' ')}; another parameter has its name"
            continue
        yield name, _member(name, role, member)
        if isinstance(member, Attr) and member.has_default:
            yield "", _default(member, defined.attr(member.name))
    if op.arg_order:
        yield "(order)", f"inputs are reordered at {op.place('arg_order')}"
    if len(op.outputs) > 1:
        for arg in op.outputs:
            field = signature.fields[arg.name]
            yield f".{field}", _member(field, "output", arg)


def _function(entry: Entry, is_alias: bool) -> str:
    op = entry.op
    reason = f"from the op's name {op.name!r}"
    if op.endpoints:
        reason = f"{'alias' if is_alias else 'endpoint'} set at {entry.place}"
    if entry.hidden:
        reason += f"; hidden at {op.place('visibility')}"
    if entry.name != names.function_name(entry.written, entry.hidden):
        reason += "; yields its name to an op that is not deprecated"
    elif snake_case(entry.written) in names.RESERVED:
        reason += "; a Python keyword gains _"
    return reason + "; deprecated" * entry.deprecated


def _member(name: str, role: str, member: Member) -> str:
    reason = f"{role} {member.name!r}"
    wanted = member.rename_to or member.name
    if member.rename_to:
        reason += f", renamed to {wanted!r} at {member.place('rename_to')}"
    if wanted in names.RESERVED:
        reason += "; a Python keyword gains _"
    elif name.rstrip("_") != wanted.rstrip("_") or not wanted.isidentifier():
        reason += "; Python does not allow that spelling"
    if name.removeprefix("arg").endswith(names.identifier(wanted) + "_"):
        reason += "; gains _ because another has the name"
    return reason


def _default(attr: Attr, defined: Attr | None) -> str:
    reason = f"default {literal(attr.default)} set at {attr.place('default')}"
    if defined is None or defined.place("default") is attr.place("default"):
        return reason
    if not defined.has_default:
        return f"{reason}; the engine has none"
    return f"{reason}; the engine's is {literal(defined.default)}"
