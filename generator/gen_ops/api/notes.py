"""The sentences that docs add about an op's members, in Markdown, for any language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..languages import prose
from ..model import KINDS, Arg, Attr, DType, ListOf, Op, rename_in_text
from ..runtime.specs.attr_types import members_of
from .clashes import Claim


def code_span(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def with_notes(text: str, notes: str) -> str:
    if not text or not notes:
        return text or notes
    if not prose.is_paragraph(text) or text.endswith("\\"):
        return f"{text}\n\n{notes}"
    is_unfinished = text[-1].isalnum() or text[-1] in "`)]"
    return f"{text}. {notes}" if is_unfinished else f"{text} {notes}"


def deprecation_note(
    function: Claim, functions: Iterable[Claim], renames: Mapping[str, str]
) -> str:
    """Empty if `function` is not deprecated. `functions` are all the names of its op."""
    if not function.deprecated or function.op.deprecated:
        return rename_in_text(function.op.deprecated, renames)
    current = next((other for other in functions if not other.deprecated), None)
    return f"Use `{current.path}` instead." if current else "Do not use it in new code."


class Notes:
    """What an op's definition says about its members besides their descriptions."""

    def __init__(
        self,
        op: Op,
        documented: Sequence[Arg],
        inputs: Mapping[str, str],
        attrs: Mapping[str, str],
        code: Callable[[Attr, Any], str],
        dtype: Callable[[str], str] = str,
    ) -> None:
        """`inputs` and `attrs` give the language's names, and the rest its spellings."""
        self._op, self._inputs, self._attrs, self._code = op, inputs, attrs, code
        self._dtype = dtype
        # By type and by count, the input that has it and is documented first.
        self._leaders = {
            key: arg for arg in documented[::-1] for key in (arg.item_type, arg.count)
        }

    def _choices(self, attr: Attr, each: bool) -> str:
        groups, others = attr.grouped_allowed()
        values = [self._code(attr, value) for value in others]
        if groups:
            choices = [f"any {group} dtype" for group in groups]
            listed = " or ".join(filter(None, [*choices, ", ".join(values)]))
            return f"Each of {listed}." if each else f"Of {listed}."
        if len(values) == 1:
            return f"{'Each' if each else 'Must be'} {values[0]}."
        return f"{'Each one' if each else 'One'} of {', '.join(values)}."

    def limits(self, attr: Attr) -> list[str]:
        notes = []
        if attr.allowed:
            notes.append(self._choices(attr, attr.is_list))
        members = members_of(attr.type)
        if attr.minimum is not None and KINDS["int"] in members:
            notes.append(f"At least {attr.minimum}.")
        if attr.minimum and any(isinstance(member, ListOf) for member in members):
            notes.append(f"Length at least {attr.minimum}.")
        return notes

    def of_tensor(self, arg: Arg, with_ref: bool = True) -> list[str]:
        """What its annotation does not say already."""
        op = self._op
        is_list = op.is_list(arg)
        notes = self._length(arg) if is_list else []
        attr = op.type_attr(arg)
        if attr is None:
            if isinstance(arg.item_type, DType):
                notes.append(
                    f"{'Each of' if is_list else 'Of'} dtype `{self._dtype(arg.item_type.name)}`."
                )
        elif attr.name in self._attrs:
            notes.append(
                f"Its dtype{'s are' if attr.is_list else ' is'} `{self._attrs[attr.name]}`."
            )
        elif (leader := self._leaders.get(arg.item_type, arg)) is not arg:
            notes.append(
                f"Same dtype{'s' if attr.is_list else ''} as `{self._inputs[leader.name]}`."
            )
        elif attr.allowed:
            notes.append(self._choices(attr, is_list))
        if arg.ref and with_ref:
            is_input = any(arg is other for other in op.inputs)
            writes = ", which the op may write to" if is_input else ""
            notes.append(f"A mutable reference{writes}.")
        return notes

    def _length(self, arg: Arg) -> list[str]:
        if arg.count and arg.count in self._attrs:
            return [f"A list of `{self._attrs[arg.count]}` tensors."]
        leader = self._leaders.get(arg.count, arg) if arg.count else arg
        if leader is not arg:
            return [f"A list as long as `{self._inputs[leader.name]}`."]
        length = self._op.attr(arg.count) or self._op.type_attr(arg)
        if length is not None and length.minimum:
            return [f"A list of {length.minimum} or more tensors."]
        return []
