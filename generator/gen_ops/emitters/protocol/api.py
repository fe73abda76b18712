"""Every op as `torch.ops` offers it: the engine's names and defaults, with the users' docs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from ...api import Api, Function
from ...api.signatures import signature
from ...diagnostics import Problems
from ...languages.python import names
from ...model import MEMBER_KEYS, Arg, Attr, Op, rename_in_text
from .._torch.file import namespace_of
from .._torch.types import OPTIONS, as_in_the_schema, in_torch_terms
from ..emitter import Request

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
    parameters, plan = signature(op, None, OPTIONS, problems)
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
        order=defined.order,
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
    return as_in_the_schema(op)


def _member(defined: _Member, merged: _Member) -> _Member:
    member = replace(defined, rename_to=None, description=merged.description)
    if isinstance(member, Arg):
        return replace(member, tuple=False, shape=None, like=None)
    # Such an attr can be left out, but does not take None.
    return replace(member, optional=False, default=...) if member.omit_none else member
