"""How a function's parameters reach its op, and how the outputs become its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model import Arg, Attr, Op, Passing
from ..rules import Rules


class Argument(NamedTuple):
    """One value that a function hands to its op."""

    member: Arg | Attr
    """The input or attr, whose fields are named after the keys of the YAML format."""
    parameter: str
    """The function's parameter that holds it, or the variable that a shape rule sets."""
    by_keyword: bool
    """Whether the op's `order` has it after the `*`."""


@dataclass(frozen=True, slots=True)
class CallPlan:
    """How a function's parameters reach its op, and how the outputs become its result."""

    op: Op
    inputs: Mapping[str, str]
    """The parameter for each input, by engine name and in the engine's order."""
    attrs: Mapping[str, str]
    """The same for each attr that the inputs do not determine."""
    fields: Mapping[str, str]
    """The Python name of each output, and of each input that is returned, by engine name."""
    rules: Rules | None = None
    """Its shape rules. An emitter that writes calls must carry them out, or refuse them."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The parameter or variable for each name that its rules may use."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """By variable, the value of each member that the signature leaves at its default."""

    @property
    def results(self) -> Sequence[Arg]:
        """What the function returns: the op's outputs, unless it has `returns`."""
        if self.rules is None or self.rules.returns is None:
            return self.op.outputs
        return self.rules.returns

    def is_input(self, arg: Arg) -> bool:
        return any(arg is other for other in self.op.inputs)

    @property
    def arguments(self) -> list[Argument]:
        """In the op's `order`. If it has none, its inputs come first and then its attrs."""
        op = self.op
        members: list[Arg | Attr | None] = [*op.inputs, *op.settable_attrs()]
        ways = [Passing.EITHER] * len(members)
        if op.order is not None:
            members, ways = op.members_in(op.order), [s.passing for s in op.order.slots]
        return [
            Argument(
                member,
                (self.attrs if isinstance(member, Attr) else self.inputs)[member.name],
                passing is Passing.KEYWORD,
            )
            for member, passing in zip(members, ways)
            if member is not None
        ]

    def renames(self) -> dict[str, str]:
        """The names that differ from the engine's. If members share one, the input wins."""
        merged = {**self.fields, **self.attrs, **self.inputs}
        return {old: new for old, new in merged.items() if old != new}
