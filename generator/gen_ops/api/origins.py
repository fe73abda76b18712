"""Why a function and its parameters have the names and defaults that they have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..languages.python import names
from ..languages.python.literals import literal
from ..model import Attr, Member, Named, Op
from ..model.names import snake_case
from ..rules import spelling
from .functions import Function
from .package import METHODS_CLASS, Api
from .plans import CallPlan


def origins(
    functions: Sequence[Function], defined: Op, api: Api
) -> Iterator[tuple[str, str]]:
    """Pairs of a Python name and a reason. `defined` is the op before overrides."""
    op, plan = functions[0].op, functions[0].plan
    for function in functions:
        yield function.path, _function(function, is_alias=function is not functions[0])
        if api.flat.get(function.name) is function:
            yield function.name, "also exported by the package itself, which is flat"
    for method in api.methods.values():
        if method.function.op is op:
            receiver = method.receiver.name
            yield f"{METHODS_CLASS}.{method.name}", f"set at {method.place}; self is {receiver}"
    for name, role, member, _, _ in functions[0].parameters:
        if member is None:
            if role in ("size", "dtype"):
                yield name, f"a {role} for the rules, added at {op.place('signature')}"
            elif name.endswith("_"):
                yield name, f"the {role.replace('_', ' ')}; another parameter has its name"
            continue
        yield name, _member(name, role, member)
        if member.no_default:
            yield "", f"no default, as set at {member.place('no_default')}"
        elif isinstance(member, Attr) and member.has_default:
            yield "", _default(member, defined.attr(member.name))
        elif member.has_default:
            yield "", f"default None set at {member.place('default')}"
    yield from _left_out(plan)
    if op.signature:
        yield "(order)", f"the signature {op.signature} is set at {op.place('signature')}"
    elif op.order:
        yield "(order)", f"the engine's order {op.order} is set at {op.place('order')}"
    elif op.arg_order:
        yield "(order)", f"inputs are reordered at {op.place('arg_order')}"
    if op.returns is not None:
        yield "(result)", f"set at {op.place('returns')}"
    if len(plan.results) > 1 and not api.options.plain_results:
        for arg in plan.results:
            field = plan.fields[arg.name]
            yield f".{field}", _member(field, "output", arg)
    for owner, key, value in extras(functions[0]):
        where = owner.places.get(key) or functions[0].place
        subject = "" if owner is op else f" of {owner.name!r}"
        yield key, f"{literal(value)}{subject}, set at {where}"


def _left_out(plan: CallPlan) -> Iterator[tuple[str, str]]:
    """What the function passes for each member that is none of its parameters."""
    if plan.rules is None:
        return
    for member in plan.rules.settled:
        name = (plan.attrs if isinstance(member, Attr) else plan.inputs)[member.name]
        if name in plan.constants:
            value, key = literal(plan.constants[name]), "default"
            yield f"({name})", f"always {value}, set at {member.place(key)}"
        elif isinstance(member, Attr):
            source = plan.rules.sizes[spelling(member.name)].rule.arg
            where = source.place("shape")
            yield f"({name})", f"a size of {plan.inputs[source.name]}, set at {where}"
        else:
            yield f"({name})", f"allocated, as set at {member.place('like')}"


def extras(function: Function) -> Iterator[tuple[Named, str, Any]]:
    """Each `x-` key of an op and of its members, with its owner and its value."""
    op = function.op
    yield from ((op, key, value) for key, value in function.extra.items())
    for member in (*op.inputs, *op.attrs, *op.outputs):
        yield from ((member, key, value) for key, value in member.extra.items())


def _function(function: Function, is_alias: bool) -> str:
    op = function.op
    reason = f"from the op's name {op.name!r}"
    if op.overload:
        reason += f" and its overload {op.overload!r}"
    if op.endpoints:
        reason = f"{'alias' if is_alias else 'endpoint'} set at {function.place}"
    if function.hidden:
        reason += f"; hidden at {op.place('visibility')}"
    is_exact = any(e.exact for e in op.endpoints if e.place() is function.place)
    usual = names.function_name(function.written, function.hidden, is_exact)
    if is_exact:
        reason += "; keeps its spelling"
    if function.deprecated and function.name != usual:
        reason += "; yields its name to an op that is not deprecated"
    elif function.name.endswith("_") and snake_case(function.written) in names.RESERVED:
        reason += "; a Python keyword gains _"
    return f"{reason}; deprecated" if function.deprecated else reason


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
