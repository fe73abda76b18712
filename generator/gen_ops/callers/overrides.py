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

_TYPES = "torch tensor dtype int float bool str list tuple sequence optional none or"
TYPE_WORDS = frozenset(_TYPES.split())
"""What a docstring need not keep, since annotations say it."""
_ARGUMENT_NOTE = re.compile(r"(?m)^([-*+ ]+[`*]*\w+[`*]*) *(\([^()]*\)) *:")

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
    fields = _unless_set(
        {
            **_endpoint(forwarder),
            **_docs(docstring, remarks, forwarder),
            **_signature(forwarder),
            **_returns(forwarder),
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
    return dump_override({**selector(op, has_namesake), **fields})


def selector(op: Op, has_namesake: bool) -> Fields:
    """The keys by which an override picks its op."""
    domain = op.domain if has_namesake else ""
    picks = {"name": op.name, "domain": domain, "overload": op.overload}
    return {key: text for key, text in picks.items() if text}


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


def _docs(docstring: str, remarks: Remarks, forwarder: Forwarder) -> Fields:
    """The function's own words take the place of any that the import found."""
    comments = _escaped("\n\n".join(map(_as_sentence, remarks.paragraphs)), forwarder)
    if not docstring:
        return {"description_suffix": comments} if comments else {}
    docstring = _ARGUMENT_NOTE.sub(_without_type, _escaped(docstring, forwarder))
    summary, description = split_docstring(docstring)
    description = "\n\n".join(filter(None, [description, comments]))
    texts = {"summary": summary, "description": description}
    return {
        key: text for key, text in texts.items() if text or getattr(forwarder.op, key)
    }


def _escaped(text: str, forwarder: Forwarder) -> str:
    """Generating renames an engine's name in backticks, which a parameter may also have."""
    given, names = forwarder.arguments, forwarder.engine_names
    return rename_in_text(
        text, {own: name for own, name in names.items() if own in given}
    )


def _without_type(note: re.Match[str]) -> str:
    """Generating drops the brackets of `x (Tensor):`, so any other note moves behind them."""
    is_type = TYPE_WORDS.issuperset(re.findall(r"\w+", note[2].lower()))
    return note[0] if is_type else f"{note[1]}: {note[2]}"


def _as_sentence(text: str) -> str:
    return f"{text}." if re.search(r"[\w`)]$", text) else text


def _signature(forwarder: Forwarder) -> Fields:
    engine_names = forwarder.engine_names
    slots = (Slot(engine_names[p.name], p.passing) for p in forwarder.parameters)
    layout, op = Layout(tuple(slots)), forwarder.op
    is_usual = layout == (op.signature or op.order) or not forwarder.arguments
    return {} if is_usual else {"signature": str(layout)}


def _returns(forwarder: Forwarder) -> Fields:
    op, returned = forwarder.op, forwarder.returns
    if returned is None or not (returned or op.outputs):
        return {}
    chosen = [forwarder.engine_names[name] for name in returned]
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
        fields["description"] = _escaped(comment, forwarder)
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
