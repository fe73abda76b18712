"""What docs say about an op and its members, in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...model import (
    KINDS,
    Arg,
    Attr,
    AttrType,
    DType,
    ListOf,
    Passing,
    ValueOf,
    rename_in_text,
)
from ...model.stated_defaults import states_default
from ...runtime.specs.attr_types import members_of, noun_of
from .. import prose
from .entries import Entry
from .literals import literal
from .signatures import Parameter

_MAX_SHOWN = 80
_Leaders = dict[object, Arg]
"""By type and by count, the input that has it and is documented first."""


class Item(NamedTuple):
    name: str
    text: str


class Description(NamedTuple):
    summary: str
    body: str
    parameters: list[Item]
    outputs: list[Item]


def describe(
    entry: Entry,
    with_defaults: bool = True,
    further_renames: Mapping[str, str] | None = None,
) -> Description:
    """`further_renames` are of Python's names, as when a method calls its tensor `self`."""
    op, signature = entry.op, entry.signature
    renames, further, leaders = (
        signature.renames(),
        further_renames or {},
        _leaders(entry),
    )

    def renamed(text: str) -> str:
        return rename_in_text(rename_in_text(text, renames), further)

    def item(name: str, member: Arg | Attr | None, notes: list[str]) -> Item:
        text = renamed(member.description) if member else ""
        return Item(name, _join(text, rename_in_text(" ".join(notes), further)))

    def parameter(p: Parameter) -> Item:
        name = "*" * (p.passing is Passing.STARRED) + further.get(p.name, p.name)
        return item(name, p.member, _parameter_notes(entry, p, leaders, with_defaults))

    return Description(
        renamed(op.summary).lstrip() or f"Calls the `{op.key}` op.",
        renamed(op.description),
        list(map(parameter, signature.parameters)),
        [
            item(signature.fields[a.name], a, _output_notes(entry, a, leaders))
            for a in op.outputs
        ],
    )


def deprecation(entry: Entry, entries: Iterable[Entry]) -> str:
    """What to tell callers of `entry`; empty if it is not deprecated."""
    if not entry.deprecated or entry.op.deprecated:
        return rename_in_text(entry.op.deprecated, entry.signature.renames())
    current = next((other for other in entries if not other.deprecated), None)
    return f"Use `{current.path}` instead." if current else "Do not use it in new code."


def _join(text: str, notes: str) -> str:
    if not text or not notes:
        return text or notes
    if not prose.is_paragraph(text) or text.endswith("\\"):
        return f"{text}\n\n{notes}"
    unfinished = text[-1].isalnum() or text[-1] in "`)]"
    return f"{text}{'.' * unfinished} {notes}"


def _code(attr: Attr, value: Any) -> str:
    if attr.kind == "type" and isinstance(value, str):
        return f"`{value}`"
    text = str(literal(value))
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _choices(attr: Attr, each: bool) -> str:
    groups, others = attr.grouped_allowed()
    values = [_code(attr, value) for value in others]
    if groups:
        listed = " or ".join(
            [
                *(f"any {group} dtype" for group in groups),
                *[", ".join(values)] * bool(values),
            ]
        )
        return f"Each of {listed}." if each else f"Of {listed}."
    if len(values) == 1:
        return f"{'Each' if each else 'Must be'} {values[0]}."
    return f"{'Each one' if each else 'One'} of {', '.join(values)}."


def _parameter_notes(
    entry: Entry, parameter: Parameter, leaders: _Leaders, with_defaults: bool
) -> list[str]:
    member = parameter.member
    if isinstance(member, Arg):
        notes = _tensor_notes(entry, member, leaders)
        if member.scalars:
            kinds = " or ".join(f"`{name}`" for name in member.scalars)
            if {"int", "float", "complex"}.issubset(member.scalars):
                kinds = "number"
            notes.append(f"A Python {kinds} is passed as it is.")
        return notes + ["Optional."] * member.optional
    if isinstance(member, Attr):
        return _attr_notes(member) if with_defaults else _limits(member)
    if parameter.role == "output_count":
        return ["How many outputs to make, where nothing else in the call fixes that."]
    return ["A name for the node."]


def _limits(attr: Attr) -> list[str]:
    notes = []
    if attr.allowed:
        notes.append(_choices(attr, attr.is_list))
    members = members_of(attr.type)
    if attr.minimum is not None and KINDS["int"] in members:
        notes.append(f"At least {attr.minimum}.")
    if attr.minimum and any(isinstance(member, ListOf) for member in members):
        notes.append(f"Length at least {attr.minimum}.")
    return notes


def _attr_notes(attr: Attr) -> list[str]:
    notes = _limits(attr)
    if states_default(attr.description, attr.default):
        return notes
    if attr.has_default:
        shown = _code(attr, attr.default)
        if attr.type is KINDS["shape"] and attr.default is None:
            shown += ", an unknown rank"
        notes.append(
            f"Defaults to {shown}." if len(shown) <= _MAX_SHOWN else "Has a default."
        )
    elif attr.optional and "default" not in attr.description.lower():
        notes.append("Unset by default.")
    return notes or [_type_note(attr.type, "Of type")] * (not attr.description)


def _type_note(declared: AttrType, lead: str) -> str:
    """The format's notation for unions, objects and dtypes means nothing to a caller."""
    written = str(declared)
    if "|" not in written and "object(" not in written and written != "type":
        return f"{lead} `{written}`."
    words = re.sub(r"\w+(\.\w+)+|\bNone\b", r"`\g<0>`", noun_of(declared))
    return f"{words[0].upper()}{words[1:]}."


def _output_notes(entry: Entry, arg: Arg, leaders: _Leaders) -> list[str]:
    if isinstance(arg.type, ValueOf):
        return [_type_note(arg.type.value, "A Python value of type")]
    return _tensor_notes(entry, arg, leaders)


def _tensor_notes(entry: Entry, arg: Arg, leaders: _Leaders) -> list[str]:
    op, signature = entry.op, entry.signature
    is_list = op.is_list(arg)
    notes = [_length_note(entry, arg, leaders)] if is_list else []
    attr = op.type_attr(arg)
    leader = leaders.get(arg.item_type, arg)
    if attr is None:
        if isinstance(arg.item_type, DType):
            notes.append(f"{'Each of' if is_list else 'Of'} dtype `{arg.item_type}`.")
    elif attr.name in signature.attrs:
        notes.append(
            f"Its dtype{'s are' if attr.is_list else ' is'} `{signature.attrs[attr.name]}`."
        )
    elif leader is not arg:
        notes.append(
            f"Same dtype{'s' * attr.is_list} as `{signature.inputs[leader.name]}`."
        )
    elif attr.allowed:
        notes.append(_choices(attr, is_list))
    if arg.ref:
        is_input = any(arg is other for other in op.inputs)
        notes.append(
            "A mutable reference" + ", which the op may write to" * is_input + "."
        )
    if arg.nullable:
        notes.append(f"{'An item may' if is_list else 'May'} be `None`.")
    # A single result has no label, so its text must say what it is.
    is_unlabelled = len(op.outputs) == 1 and arg is op.outputs[0] and not is_list
    is_unclear = not arg.description and (is_unlabelled or not notes)
    return ["A tensor."] * is_unclear + notes


def _length_note(entry: Entry, arg: Arg, leaders: _Leaders) -> str:
    op, signature = entry.op, entry.signature
    if arg.count and arg.count in signature.attrs:
        return f"A list of `{signature.attrs[arg.count]}` tensors."
    leader = leaders.get(arg.count, arg) if arg.count else arg
    if leader is not arg:
        return f"A list as long as `{signature.inputs[leader.name]}`."
    length = op.attr(arg.count) or op.type_attr(arg)
    if length is not None and length.minimum:
        return f"A list of {length.minimum} or more tensors."
    return "A list of tensors."


def _leaders(entry: Entry) -> _Leaders:
    members = [parameter.member for parameter in entry.signature.parameters]
    inputs = [member for member in reversed(members) if isinstance(member, Arg)]
    return {key: arg for arg in inputs for key in (arg.item_type, arg.count)}
