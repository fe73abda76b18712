"""What docs say about an op and its members, in Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..languages import prose
from ..languages.python.docstrings import Description, Item
from ..languages.python.literals import literal
from ..model import KINDS, Arg, Attr, rename_in_text
from ..model.stated_defaults import states_default
from .functions import Function
from .notes import Notes, code_span, deprecation_note, with_notes
from .options import ApiOptions
from .rule_notes import RuleNotes
from .signatures import Parameter

_MAX_SHOWN = 80


def describe(
    function: Function,
    options: ApiOptions,
    with_defaults: bool = True,
    further_renames: Mapping[str, str] | None = None,
) -> Description:
    """A text is empty where it could only repeat the signature.

    `further_renames` are of Python's names, as when a method calls its tensor `self`.
    """
    op, plan, is_brief = function.op, function.plan, options.brief_docs
    renames, further = plan.renames(), further_renames or {}
    inputs = [p.member for p in function.parameters if isinstance(p.member, Arg)]
    sentences = Notes(op, inputs, plan.inputs, plan.attrs, _code)
    given = set(map(id, inputs))
    rules = RuleNotes(plan.rules, plan.inputs, plan.names)

    def renamed(text: str) -> str:
        return rename_in_text(rename_in_text(text, renames), further)

    def text_of(member: Arg | Attr) -> str:
        if isinstance(member, Arg):
            is_parameter = id(member) in given
            notes = rules.of_tensor(member, is_parameter)
            is_own = member.ref and not is_parameter and plan.is_input(member)
            notes += sentences.of_tensor(member, with_ref=not (is_brief or is_own))
        else:
            notes = sentences.limits(member)
        if (notes or member.description) and not is_brief:
            notes += _further_notes(member, with_defaults)
        text = member.description and renamed(member.description)
        if not notes:
            return text
        return with_notes(text, rename_in_text(" ".join(notes), further))

    def parameter(p: Parameter) -> Item:
        name = p.passing.declared(further.get(p.name, p.name))
        return Item(name, text_of(p.member) if p.member else _own_text(p))

    def result(arg: Arg) -> Item:
        if id(arg) not in given:
            return Item(plan.fields[arg.name], text_of(arg))
        is_alone = len(plan.results) == 1
        text = renamed(f"`{arg.name}`.") if is_alone else ""
        return Item(plan.fields[arg.name], text)

    paragraphs = [prose.closed(renamed(op.description))] if op.description else []
    paragraphs += [rename_in_text(text, further) for text in rules.of_op()]
    written = [f"`{plan.inputs[arg.name]}`" for arg in inputs if arg.ref]
    if is_brief and written:
        paragraphs.append(f"Writes to {prose.joined(written)}.")
    outputs = list(map(result, plan.results))
    if options.plain_results and _needs_order(function, outputs):
        names = ", ".join(item.name for item in outputs)
        paragraphs.append(f"Returns `({names})`.")
    return Description(
        renamed(op.summary).lstrip(),
        "\n\n".join(paragraphs),
        list(map(parameter, function.parameters)),
        outputs,
    )


def _needs_order(function: Function, outputs: list[Item]) -> bool:
    """Whether docs name some items of a plain tuple, but would not list them all."""
    op = function.op
    is_named = op.returns is not None or any(arg.rename_to for arg in op.outputs)
    described = [item for item in outputs if item.text]
    is_partial = len(described) < len(outputs) and bool(described or is_named)
    return len(outputs) > 1 and is_partial


def deprecation(function: Function, functions: Iterable[Function]) -> str:
    """What to tell callers of `function`; empty if it is not deprecated."""
    return deprecation_note(function, functions, function.plan.renames())


def _code(attr: Attr, value: Any) -> str:
    if attr.kind == "type" and isinstance(value, str):
        return f"`{value}`"
    return code_span(str(literal(value)))


def _own_text(parameter: Parameter) -> str:
    """For a parameter that gen-ops adds."""
    if parameter.role == "output_count":
        return "How many outputs to make, where nothing else in the call fixes that."
    is_puzzling = parameter.role == "node_name" and parameter.name != "name"
    return "A name for the node." if is_puzzling else ""


def _further_notes(member: Arg | Attr, with_defaults: bool) -> list[str]:
    """These complete a member's text, but are not worth an entry of their own."""
    if isinstance(member, Attr):
        return _default_notes(member) if with_defaults and not member.no_default else []
    notes = []
    if member.scalars:
        kinds = " or ".join(f"`{name}`" for name in member.scalars)
        if {"int", "float", "complex"}.issubset(member.scalars):
            kinds = "number"
        notes.append(f"A Python {kinds} is passed as it is.")
    return [*notes, "Optional."] if member.optional else notes


def _default_notes(attr: Attr) -> list[str]:
    if states_default(attr.description, attr.default):
        return []
    if attr.has_default:
        shown = _code(attr, attr.default)
        if attr.type is KINDS["shape"] and attr.default is None:
            shown += ", an unknown rank"
        return [f"Defaults to {shown}."] if len(shown) <= _MAX_SHOWN else []
    if attr.optional and "default" not in attr.description.lower():
        return ["Unset by default."]
    return []
