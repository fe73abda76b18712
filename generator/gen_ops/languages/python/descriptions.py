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
    Op,
    Passing,
    ValueOf,
    rename_in_text,
)
from ...model.stated_defaults import states_default
from ...runtime.specs.attr_types import noun_of
from ..notes import Notes, code_span, deprecation_note, with_notes
from .entries import Entry
from .literals import literal
from .signatures import Parameter

_MAX_SHOWN = 80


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
    renames, further = signature.renames(), further_renames or {}
    inputs = [p.member for p in signature.parameters if isinstance(p.member, Arg)]
    facts = Notes(op, inputs, signature.inputs, signature.attrs, _code)

    def renamed(text: str) -> str:
        return rename_in_text(rename_in_text(text, renames), further)

    def item(name: str, member: Arg | Attr | None, notes: list[str]) -> Item:
        text = renamed(member.description) if member else ""
        return Item(name, with_notes(text, rename_in_text(" ".join(notes), further)))

    def parameter(p: Parameter) -> Item:
        name = "*" * (p.passing is Passing.STARRED) + further.get(p.name, p.name)
        return item(name, p.member, _parameter_notes(p, facts, with_defaults))

    return Description(
        renamed(op.summary).lstrip() or f"Calls the `{op.key}` op.",
        renamed(op.description),
        list(map(parameter, signature.parameters)),
        [
            item(signature.fields[a.name], a, _output_notes(op, a, facts))
            for a in op.outputs
        ],
    )


def deprecation(entry: Entry, entries: Iterable[Entry]) -> str:
    """What to tell callers of `entry`; empty if it is not deprecated."""
    return deprecation_note(entry, entries, entry.signature.renames())


def _code(attr: Attr, value: Any) -> str:
    if attr.kind == "type" and isinstance(value, str):
        return f"`{value}`"
    return code_span(str(literal(value)))


def _parameter_notes(
    parameter: Parameter, facts: Notes, with_defaults: bool
) -> list[str]:
    member = parameter.member
    if isinstance(member, Arg):
        notes = facts.of_tensor(member)
        if member.scalars:
            kinds = " or ".join(f"`{name}`" for name in member.scalars)
            if {"int", "float", "complex"}.issubset(member.scalars):
                kinds = "number"
            notes.append(f"A Python {kinds} is passed as it is.")
        return notes + ["Optional."] * member.optional
    if isinstance(member, Attr):
        return _attr_notes(member, facts) if with_defaults else facts.limits(member)
    if parameter.role == "output_count":
        return ["How many outputs to make, where nothing else in the call fixes that."]
    return ["A name for the node."]


def _attr_notes(attr: Attr, facts: Notes) -> list[str]:
    notes = facts.limits(attr)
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


def _output_notes(op: Op, arg: Arg, facts: Notes) -> list[str]:
    if isinstance(arg.type, ValueOf):
        return [_type_note(arg.type.value, "A Python value of type")]
    notes = facts.of_tensor(arg)
    # A single result has no label, so its text must start with what it is.
    if len(op.outputs) == 1 and not arg.description and not notes[0].startswith("A "):
        notes.insert(0, "A tensor.")
    return notes
