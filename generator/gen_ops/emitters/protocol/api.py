"""Every op as `torch.ops` offers it: the engine's names and defaults, with the users' docs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from ...api import NO_DEFAULT, Api, Function
from ...api.signatures import signature
from ...diagnostics import Problems
from ...languages.python import names
from ...model import MEMBER_KEYS, Arg, Attr, Layout, Op, Passing, rename_in_text
from ...model.layouts import Slot
from ..emitter import Request
from ..torch_file import is_python_name, namespace_of
from ..torch_types import OPTIONS, in_torch_terms

_Member = TypeVar("_Member", Arg, Attr)


def protocol_api(request: Request) -> Api:
    """Its modules are the namespaces, and a function's name is such as `add.Tensor`."""
    library, problems = request.library, request.problems
    modules: dict[str, list[Function]] = {}
    descriptions: dict[str, str] = {}
    for defined, merged in zip(request.defined.ops, library.ops):
        op = in_torch_terms(_as_in_the_engine(defined, merged), problems)
        function = _function(op, problems)
        modules.setdefault(function.module, []).append(function)
        descriptions[function.module] = library.descriptions.get(op.module, "")
    extra = {k: v for keys in library.extras.values() for k, v in keys.items()}
    return Api(
        ops={each.op.key: (each,) for own in modules.values() for each in own},
        modules={name: tuple(modules[name]) for name in sorted(modules)},
        descriptions=descriptions,
        children={"": sorted(modules)},
        extras={"": extra},
        methods={},
        flat={},
        split=frozenset(),
        options=OPTIONS,
    )


def _function(op: Op, problems: Problems) -> Function:
    parameters, plan = signature(op, OPTIONS, problems)
    name = f"{op.name}.{op.overload}" if op.overload else op.name
    module = names.identifier(namespace_of(op), "op_")
    return Function(
        op, module, name, False, op.place(), parameters, plan, name, op.extra
    )


def _as_in_the_engine(defined: Op, merged: Op) -> Op:
    """The facts of `defined` and the texts of `merged`, with no other choice."""
    members: dict[str, Any] = {
        key: tuple(map(_member, getattr(defined, key), getattr(merged, key)))
        for key in MEMBER_KEYS
    }
    op = Op(
        name=defined.name,
        places=defined.places,
        extra=merged.extra,
        module=defined.module,
        domain=defined.domain,
        overload=defined.overload,
        summary=merged.summary,
        description=merged.description,
        output_count=False,
        **members,
    )
    everyone = [m for key in MEMBER_KEYS for m in getattr(merged, key)]
    taken = {member.name for member in everyone}
    engine_names = {
        m.rename_to: m.name
        for m in everyone
        if m.rename_to and m.rename_to not in taken
    }
    op = op.with_texts(lambda text: rename_in_text(text, engine_names))
    return _with_order(op, defined.order)


def _member(defined: _Member, merged: _Member) -> _Member:
    member = replace(defined, rename_to=None, description=merged.description)
    if isinstance(member, Arg):
        return replace(member, tuple=False, default=NO_DEFAULT)
    # Such an attr can be left out, but does not take None.
    return replace(member, optional=False, default=...) if member.omit_none else member


def _with_order(op: Op, order: Layout | None) -> Op:
    """A parameter such as `from` cannot be a keyword, and so neither can those before it."""
    members: list[Arg | Attr] = [*op.inputs, *op.settable_attrs()]
    given = order.slots if order else [Slot(m.name, Passing.EITHER) for m in members]
    slots, is_positional = [], False
    for name, passing in reversed(given):
        if passing is not Passing.KEYWORD:
            is_positional |= not is_python_name(name)
            passing = Passing.POSITION if is_positional else Passing.EITHER
        slots.append(Slot(name, passing))
    return replace(op, order=Layout(tuple(reversed(slots))))
