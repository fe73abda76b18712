"""The source of the `OpSpec` that tells the runtime about an op."""

from __future__ import annotations

from collections.abc import Mapping

from ...api.functions import Function
from ...languages.python.layout import Brackets, Code, around
from ...languages.python.literals import literal, string, tuple_of
from ...languages.python.scope import Scope
from ...model import Arg, Attr, Op
from .dtype_lists import DTypeLists


def _member(
    call: str, member: Arg | Attr, param: str | None, scope: Scope
) -> tuple[str, list[Code]]:
    declared = member.item_type if isinstance(member, Arg) else member.type
    items: list[Code] = [string(member.name), string(str(declared))]
    if param is not None and param != member.name:
        items.append(f"param={string(param)}")
    if member.optional:
        items.append("optional=True")
    if member.extra:
        items.append(around("extra=", literal(member.extra, scope.spell)))
    return scope.spell(call) + "(", items


def _arg(op: Op, arg: Arg, param: str, scope: Scope) -> Code:
    head, items = _member("_Arg", arg, param, scope)
    if arg.count is not None:
        items.append(f"count={string(arg.count)}")
    if arg.scalars:
        items.append(around("scalars=", tuple_of(list(map(scope.spell, arg.scalars)))))
    if op.is_mixed(arg):
        items.append("mixed=True")
    if arg.variadic:
        items.append("variadic=True")
    if arg.ref:
        items.append("ref=True")
    if arg.nullable:
        items.append("nullable=True")
    if arg.is_value:
        items.append("value=True")
    if arg.tuple:
        items.append("as_tuple=True")
    return Brackets(head, items, ")")


def _attr(
    attr: Attr,
    param: str | None,
    constant: str | None,
    shared: str | None,
    scope: Scope,
) -> Code:
    head, items = _member("_Attr", attr, param, scope)
    if attr.has_default:
        items.append(around("default=", constant or literal(attr.default, scope.spell)))
    groups, others = attr.grouped_allowed()
    if groups:
        items.append(around("groups=", literal(tuple(groups))))
    if others:
        items.append(around("allowed=", shared or literal(tuple(others), scope.spell)))
    if attr.minimum is not None:
        items.append(f"minimum={attr.minimum}")
    return Brackets(head, items, ")")


def spec_call(
    function: Function,
    constants: Mapping[str, str],
    dtype_lists: DTypeLists,
    result: str | None,
    is_alias: bool,
    scope: Scope,
) -> Brackets:
    """`constants` has, by attr, the name of each default that is a module's constant."""
    op, names = function.op, function.plan
    items: list[Code] = [
        string(op.name),
        string(function.name),
        scope.spell("_PACKAGE"),
    ]
    if op.domain:
        items.append(f"domain={string(op.domain)}")
    if op.overload:
        items.append(f"overload={string(op.overload)}")
    if op.order is not None:
        items.append(around("order=", literal(tuple(op.order.words()))))
    if op.version is not None:
        items.append(f"version={op.version}")
    members = {
        "inputs": [_arg(op, arg, names.inputs[arg.name], scope) for arg in op.inputs],
        "outputs": [_arg(op, arg, names.fields[arg.name], scope) for arg in op.outputs],
        "attrs": [
            _attr(
                attr,
                names.attrs.get(attr.name),
                constants.get(attr.name),
                dtype_lists.name_for(attr),
                scope,
            )
            for attr in op.attrs
        ],
    }
    items += [Brackets(f"{key}=[", rows, "]") for key, rows in members.items() if rows]
    if result is not None:
        items.append(f"result={result}")
    if not op.output_count:
        items.append("output_count=False")
    if function.extra:
        items.append(around("extra=", literal(function.extra, scope.spell)))
    if op.stateful:
        items.append("stateful=True")
    if is_alias:
        items.append("alias=True")
    return Brackets(scope.spell("_Op") + "(", items, ")")
