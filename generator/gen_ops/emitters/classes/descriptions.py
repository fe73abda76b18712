"""What the comments of a class say, in Markdown."""

from __future__ import annotations

from typing import Any

from ...api.notes import Notes, code_span, deprecation_note, with_notes
from ...api.rule_notes import RuleNotes
from ...diagnostics import Problems
from ...languages import prose
from ...languages.cpp import literals
from ...model import Arg, Attr, rename_in_text
from ...model.stated_defaults import states_default
from ...rules import rules_of, spelling
from . import defaults
from .members import Members
from .modules import ClassName, Wrapper
from .types import DTYPES, TF

_MAX_SHOWN = 60


def _dtype(name: str) -> str:
    return DTYPES.get(name, name)


def _code(attr: Attr, value: Any) -> str:
    """A number in `allowed` need not fit a float, so it is shown as it was written."""
    plain = _dtype(value) if attr.kind == "type" else str(value)
    return code_span(literals.string(value) if attr.kind == "string" else plain)


def _default_note(attr: Attr) -> list[str]:
    if not attr.has_default:
        return ["Unset by default."] if attr.optional else []
    if states_default(attr.description, attr.default):
        return []
    if attr.kind == "shape" and not attr.is_list and not attr.default:
        return [
            f"Defaults to {'a scalar' if attr.default == () else 'an unknown rank'}."
        ]
    shown = defaults.default(attr)
    if attr.kind in ("type", "shape"):
        shown = shown.replace(TF, "")
    # The field shows any default, so a long one need not be repeated.
    is_shown = len(shown) <= _MAX_SHOWN and attr.kind != "tensor"
    return [f"Defaults to {code_span(shown)}."] if is_shown else []


class Descriptions:
    def __init__(self, wrapper: Wrapper, members: Members) -> None:
        self._op = wrapper.main.op
        self._entries = wrapper.main, *wrapper.aliases
        attrs = members.attr_names()
        # Where members share an engine name, docs mean the input.
        self._renames = {**members.outputs, **attrs, **members.inputs}
        inputs = [member for member in members.parameters if isinstance(member, Arg)]
        self._notes = Notes(self._op, inputs, members.inputs, attrs, _code, _dtype)
        rules = rules_of(self._op, (), Problems())
        names = {spelling(name): own for name, own in attrs.items()}
        self._rules, self._inputs = RuleNotes(rules, members.inputs, names), inputs

    def of_op(self) -> str:
        op = self._op
        summary = rename_in_text(op.summary, self._renames).lstrip()
        texts = (
            summary or f"Adds a `{op.name}` node to the graph.",
            prose.closed(rename_in_text(op.description, self._renames)),
            *self._rules.of_op(),
        )
        return "\n\n".join(filter(None, texts))

    def of_member(self, member: Arg | Attr) -> str:
        if isinstance(member, Arg):
            is_input = any(member is arg for arg in self._inputs)
            notes = self._rules.of_tensor(member, is_input)
            notes += self._notes.of_tensor(member)
        else:
            notes = self._notes.limits(member) + _default_note(member)
        text = rename_in_text(member.description, self._renames)
        return with_notes(text, " ".join(notes))

    def deprecation(self, entry: ClassName) -> str:
        return deprecation_note(entry, self._entries, self._renames)
