"""What docs say about an op and its members, in Markdown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...model import KINDS, Arg, Attr, DType, Op, rename_in_text
from .. import prose
from .api import Entry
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


def describe(entry: Entry, with_defaults: bool = True) -> Description:
    op, signature = entry.op, entry.signature
    renames = signature.renames()

    def item(name: str, member: Arg | Attr | None, notes: list[str]) -> Item:
        text = rename_in_text(member.description, renames) if member else ""
        return Item(name, _join(text, " ".join(notes)))

    summary, body = op.summary, op.description
    return Description(
        rename_in_text(summary, renames).lstrip() or f"Calls the `{op.name}` op.",
        rename_in_text(body, renames),
        [
            item(p.name, p.member, _parameter_notes(entry, p, with_defaults))
            for p in signature.parameters
        ],
        [
            item(signature.fields[a.name], a, _tensor_notes(entry, a))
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
    values = [_code(attr, value) for value in attr.allowed or ()]
    if len(values) == 1:
        return f"{'Each' if each else 'Must be'} {values[0]}."
    return f"{'Each one' if each else 'One'} of {', '.join(values)}."


def _parameter_notes(
    entry: Entry, parameter: Parameter, with_defaults: bool
) -> list[str]:
    member = parameter.member
    if isinstance(member, Arg):
        return _tensor_notes(entry, member) + ["Optional."] * member.optional
    if isinstance(member, Attr):
        return _attr_notes(member) if with_defaults else _limits(member)
    if parameter.role == "output_count":
        return ["How many outputs to make, where nothing else in the call fixes that."]
    return ["A name for the node."]


def _limits(attr: Attr) -> list[str]:
    notes = []
    if attr.allowed:
        notes.append(_choices(attr, attr.is_list))
    if attr.minimum is not None and (attr.minimum or not attr.is_list):
        notes.append(f"{'Length at' if attr.is_list else 'At'} least {attr.minimum}.")
    return notes


def _attr_notes(attr: Attr) -> list[str]:
    notes = _limits(attr)
    if attr.has_default:
        shown = _code(attr, attr.default)
        if attr.type is KINDS["shape"] and attr.default is None:
            shown += ", an unknown rank"
        notes.append(
            f"Defaults to {shown}." if len(shown) <= _MAX_SHOWN else "Has a default."
        )
    elif attr.optional:
        notes.append("Unset by default.")
    return notes or [f"Of type `{attr.type}`."] * (not attr.description)


def _tensor_notes(entry: Entry, arg: Arg) -> list[str]:
    op, signature = entry.op, entry.signature
    is_list = op.is_list(arg)
    notes = [_length_note(entry, arg)] if is_list else []
    attr = op.type_attr(arg)
    leader = _first_input(op, arg, "type")
    if attr is None:
        if isinstance(arg.type, DType):
            notes.append(f"{'Each of' if is_list else 'Of'} dtype `{arg.type}`.")
    elif attr.name in signature.attrs:
        notes.append(
            f"Its dtype{'s are' if attr.is_list else ' is'} `{signature.attrs[attr.name]}`."
        )
    elif leader is not None:
        notes.append(
            f"Same dtype{'s' * attr.is_list} as `{signature.inputs[leader.name]}`."
        )
    elif attr.allowed:
        notes.append(_choices(attr, is_list))
    if arg.ref:
        notes.append("A mutable reference.")
    return notes or ["A tensor."] * (not arg.description)


def _length_note(entry: Entry, arg: Arg) -> str:
    op, signature = entry.op, entry.signature
    if arg.count and arg.count in signature.attrs:
        return f"A list of `{signature.attrs[arg.count]}` tensors."
    leader = _first_input(op, arg, "count") if arg.count else None
    if leader is not None:
        return f"A list as long as `{signature.inputs[leader.name]}`."
    length = op.attr(arg.count) or op.type_attr(arg)
    if length is not None and length.minimum:
        return f"A list of {length.minimum} or more tensors."
    return "A list of tensors."


def _first_input(op: Op, arg: Arg, key: str) -> Arg | None:
    """The input that shares `arg`'s type or count and is documented first."""
    sharing = [other for other in op.inputs if getattr(other, key) == getattr(arg, key)]
    if op.arg_order:
        sharing.sort(key=lambda other: op.arg_order.index(other.name))
    return sharing[0] if sharing and sharing[0] is not arg else None
