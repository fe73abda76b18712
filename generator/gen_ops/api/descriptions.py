"""What docs say about an op and its members, in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..languages.python.docstrings import Description, Item
from ..languages.python.literals import literal
from ..model import KINDS, Arg, Attr, AttrType, Op, ValueOf, rename_in_text
from ..model.stated_defaults import states_default
from ..runtime.specs.attr_types import noun_of
from .functions import Function
from .notes import Notes, code_span, deprecation_note, with_notes
from .signatures import Parameter

_MAX_SHOWN = 80


def describe(
    function: Function,
    with_defaults: bool = True,
    further_renames: Mapping[str, str] | None = None,
) -> Description:
    """`further_renames` are of Python's names, as when a method calls its tensor `self`."""
    op, plan = function.op, function.plan
    renames, further = plan.renames(), further_renames or {}
    inputs = [p.member for p in function.parameters if isinstance(p.member, Arg)]
    sentences = Notes(op, inputs, plan.inputs, plan.attrs, _code)

    def renamed(text: str) -> str:
        return rename_in_text(rename_in_text(text, renames), further)

    def item(name: str, member: Arg | Attr | None, notes: list[str]) -> Item:
        text = renamed(member.description) if member else ""
        return Item(name, with_notes(text, rename_in_text(" ".join(notes), further)))

    def parameter(p: Parameter) -> Item:
        name = p.passing.declared(further.get(p.name, p.name))
        return item(name, p.member, _parameter_notes(p, sentences, with_defaults))

    return Description(
        renamed(op.summary).lstrip() or f"Calls the `{op.key}` op.",
        renamed(op.description),
        list(map(parameter, function.parameters)),
        [
            item(plan.fields[a.name], a, _output_notes(op, a, sentences))
            for a in op.outputs
        ],
    )


def deprecation(function: Function, functions: Iterable[Function]) -> str:
    """What to tell callers of `function`; empty if it is not deprecated."""
    return deprecation_note(function, functions, function.plan.renames())


def _code(attr: Attr, value: Any) -> str:
    if attr.kind == "type" and isinstance(value, str):
        return f"`{value}`"
    return code_span(str(literal(value)))


def _parameter_notes(
    parameter: Parameter, sentences: Notes, with_defaults: bool
) -> list[str]:
    member = parameter.member
    if isinstance(member, Arg):
        notes = sentences.of_tensor(member)
        if member.scalars:
            kinds = " or ".join(f"`{name}`" for name in member.scalars)
            if {"int", "float", "complex"}.issubset(member.scalars):
                kinds = "number"
            notes.append(f"A Python {kinds} is passed as it is.")
        return [*notes, "Optional."] if member.optional else notes
    if isinstance(member, Attr):
        return (
            _attr_notes(member, sentences)
            if with_defaults
            else sentences.limits(member)
        )
    if parameter.role == "output_count":
        return ["How many outputs to make, where nothing else in the call fixes that."]
    return ["A name for the node."]


def _attr_notes(attr: Attr, sentences: Notes) -> list[str]:
    notes = sentences.limits(attr)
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
    return notes if notes or attr.description else [_type_note(attr.type, "Of type")]


def _type_note(declared: AttrType, lead: str) -> str:
    """The format's notation for unions, objects and dtypes means nothing to a caller."""
    written = str(declared)
    if "|" not in written and "object(" not in written and written != "type":
        return f"{lead} `{written}`."
    words = re.sub(r"\w+(\.\w+)+|\bNone\b", r"`\g<0>`", noun_of(declared))
    return f"{words[0].upper()}{words[1:]}."


def _output_notes(op: Op, arg: Arg, sentences: Notes) -> list[str]:
    if isinstance(arg.type, ValueOf):
        return [_type_note(arg.type.value, "A Python value of type")]
    notes = sentences.of_tensor(arg)
    # A single result has no label, so its text must start with what it is.
    if len(op.outputs) == 1 and not arg.description and not notes[0].startswith("A "):
        notes.insert(0, "A tensor.")
    return notes
