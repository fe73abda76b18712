"""The override that makes an op's function the same as a hand-written one."""

from __future__ import annotations

import re
from typing import Any

from ..definitions.dump import dump_override
from ..languages.python import names
from ..languages.python.literals import ModuleConstant
from ..model import NO_DEFAULT, Arg, Layout, Member, Op, Passing, rename_in_text
from ..model.layouts import Slot
from ..model.names import overloaded_name
from ..model.sections import split_docstring
from .forwarders import Forwarder, Parameter, Stays, Variable
from .remarks import Remarks

Fields = dict[str, Any]

HEAD = """\
# Written by `gen-ops adopt`, and yours to edit. Only the ops named here get a function.
skip_others: true
overrides:
"""


def override_for(
    forwarder: Forwarder,
    docstring: str,
    remarks: Remarks,
    merged: Op,
    has_namesake: bool,
) -> str:
    """`merged` has the overrides that exist, whose keys this one leaves alone."""
    op = forwarder.op
    engine_names = {
        value.name: name
        for name, value in forwarder.arguments.items()
        if isinstance(value, Variable)
    }
    fields = _unless_set(
        {
            **_endpoint(forwarder),
            **_docs(docstring, remarks, engine_names, op),
            **_signature(forwarder, engine_names),
            **_returns(forwarder, engine_names),
        },
        op,
        merged,
    )
    for key, members, own in (
        ("inputs", op.inputs, merged.inputs),
        ("attrs", op.attrs, merged.attrs),
    ):
        changes = [
            {"name": member.name, **change}
            for member, current in zip(members, own)
            if member.name in forwarder.arguments
            and (
                change := _unless_set(
                    _member(member, forwarder, remarks), member, current
                )
            )
        ]
        fields.update({key: changes} if changes else {})
    picks = {
        "name": op.name,
        "domain": has_namesake and op.domain,
        "overload": op.overload,
    }
    return dump_override({**{k: v for k, v in picks.items() if v}, **fields})


def _unless_set(fields: Fields, defined: Op | Member, merged: Op | Member) -> Fields:
    return {
        key: value
        for key, value in fields.items()
        if merged.places.get(key) is defined.places.get(key)
    }


def _endpoint(forwarder: Forwarder) -> Fields:
    op, name = forwarder.op, forwarder.name
    usual = names.function_name(overloaded_name(op.name, op.overload), False)
    if name == usual and not op.endpoints:
        return {}
    is_plain = names.function_name(name, False) == name
    return {"endpoints": [name if is_plain else {"name": name, "exact": True}]}


def _docs(
    docstring: str, remarks: Remarks, engine_names: dict[str, str], op: Op
) -> Fields:
    """The function's own words take the place of any that the import found."""
    # Generating replaces an engine's name in backticks, so one that it would catch is undone.
    undone = {
        own: name for own, name in engine_names.items() if own in engine_names.values()
    }
    comments = [_as_sentence(paragraph) for paragraph in remarks.paragraphs]
    if not docstring:
        return (
            {"description_suffix": rename_in_text("\n\n".join(comments), undone)}
            if comments
            else {}
        )
    summary, description = split_docstring(rename_in_text(docstring, undone))
    description = "\n\n".join(filter(None, [description, *comments]))
    texts = {"summary": summary, "description": description}
    return {key: text for key, text in texts.items() if text or getattr(op, key)}


def _as_sentence(text: str) -> str:
    return f"{text}." if re.search(r"[\w`)]$", text) else text


def _signature(forwarder: Forwarder, engine_names: dict[str, str]) -> Fields:
    slots = (Slot(engine_names[p.name], p.passing) for p in forwarder.parameters)
    layout, op = Layout(tuple(slots)), forwarder.op
    is_usual = layout == (op.signature or op.order) or not forwarder.arguments
    return {} if is_usual else {"signature": str(layout)}


def _returns(forwarder: Forwarder, engine_names: dict[str, str]) -> Fields:
    op, returned = forwarder.op, forwarder.returns
    if returned is None or not (returned or op.outputs):
        return {}
    chosen = [engine_names[name] for name in returned]
    return {"returns": chosen[0] if len(chosen) == 1 else chosen}


def _member(member: Member, forwarder: Forwarder, remarks: Remarks) -> Fields:
    value = forwarder.arguments[member.name]
    parameters = {parameter.name: parameter for parameter in forwarder.parameters}
    usual = names.identifier(member.rename_to or member.name)
    if not isinstance(value, Variable):
        # It has no parameter, but would still take the name from one that has.
        renaming = {"rename_to": f"{usual}_"} if usual in parameters else {}
        return {**renaming, **_default(member, value, "it passes")}
    parameter: Parameter = parameters[value.name]
    fields: Fields = {} if value.name == usual else {"rename_to": value.name}
    if parameter.default is not NO_DEFAULT:
        fields.update(_default(member, parameter.default, f"{value.name} defaults to"))
    elif member.has_default or (
        member.optional and _could_default(parameter, forwarder)
    ):
        fields["no_default"] = True
    if comment := remarks.by_parameter.get(value.name):
        fields["description"] = comment
    return fields


def _could_default(parameter: Parameter, forwarder: Forwarder) -> bool:
    """An optional member gets no default if a required one follows it by position."""
    later = forwarder.parameters[forwarder.parameters.index(parameter) + 1 :]
    return not any(
        each.default is NO_DEFAULT and each.passing is not Passing.KEYWORD
        for each in later
    )


def _default(member: Member, value: Any, lead: str) -> Fields:
    if isinstance(value, ModuleConstant):
        value = value.name
    if isinstance(member, Arg) and value is not None:
        raise Stays(f"{lead} {value!r}, and the op wants a tensor")
    present = member.default if member.has_default or not member.optional else None
    return {} if is_same(present, value) else {"default": value}


def is_same(first: Any, second: Any) -> bool:
    """Whether an op cannot tell two constants apart."""
    if isinstance(first, (list, tuple)) and isinstance(second, (list, tuple)):
        return len(first) == len(second) and all(map(is_same, first, second))
    first, second = (
        v.name if isinstance(v, ModuleConstant) else v for v in (first, second)
    )
    return repr(first) == repr(second)
