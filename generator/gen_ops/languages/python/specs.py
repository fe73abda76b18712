"""The source of the `OpSpec` that tells the runtime about an op."""

from __future__ import annotations

from collections.abc import Mapping

from ...model import Arg, Attr, Op
from .api import Entry
from .layout import Brackets, Code, around
from .literals import literal, string
from .scope import Scope


def _member(call: str, member: Arg | Attr, param: str | None) -> tuple[str, list[Code]]:
    items: list[Code] = [string(member.name), string(str(member.type))]
    if param is not None and param != member.name:
        items.append(f"param={string(param)}")
    if member.optional:
        items.append("optional=True")
    return call + "(", items


def _arg(op: Op, arg: Arg, param: str, scope: Scope) -> Code:
    head, items = _member(scope.spell("_Arg"), arg, param)
    if arg.count is not None:
        items.append(f"count={string(arg.count)}")
    flags = {"mixed": op.is_mixed(arg), "variadic": arg.variadic, "ref": arg.ref}
    return Brackets(
        head, items + [f"{flag}=True" for flag, on in flags.items() if on], ")"
    )


def _attr(attr: Attr, param: str | None, constant: str | None, scope: Scope) -> Code:
    head, items = _member(scope.spell("_Attr"), attr, param)
    if attr.has_default:
        items.append(around("default=", constant or literal(attr.default, scope.spell)))
    if attr.allowed is not None:
        items.append(around("allowed=", literal(attr.allowed, scope.spell)))
    if attr.minimum is not None:
        items.append(f"minimum={attr.minimum}")
    return Brackets(head, items, ")")


def spec_call(
    entry: Entry,
    constants: Mapping[str, str],
    result: str | None,
    is_alias: bool,
    scope: Scope,
) -> Brackets:
    """`constants` name the defaults that are defined apart, by attr."""
    op, names = entry.op, entry.signature
    items: list[Code] = [string(op.name), string(entry.name), scope.spell("_PACKAGE")]
    if op.domain:
        items.append(f"domain={string(op.domain)}")
    if op.version is not None:
        items.append(f"version={op.version}")
    members = {
        "inputs": [_arg(op, arg, names.inputs[arg.name], scope) for arg in op.inputs],
        "outputs": [_arg(op, arg, names.fields[arg.name], scope) for arg in op.outputs],
        "attrs": [
            _attr(attr, names.attrs.get(attr.name), constants.get(attr.name), scope)
            for attr in op.attrs
        ],
    }
    items += [Brackets(f"{key}=[", rows, "]") for key, rows in members.items() if rows]
    if result is not None:
        items.append(f"result={result}")
    flags = {"stateful": op.stateful, "alias": is_alias}
    items += [f"{flag}=True" for flag, on in flags.items() if on]
    return Brackets(scope.spell("_Op") + "(", items, ")")
