"""An op's members in C++: their names, and the order of the constructor's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...languages.cpp import names
from ...model import Arg, Attr, Member, Op

_OWN_NAMES = (names.ATTRS, "attrs", "node", "operation", "scope")


class Members(NamedTuple):
    """Each mapping gives C++ names by engine name."""

    parameters: list[Arg | Attr]
    """Those between `scope` and `attrs`."""
    optional: list[Attr]
    inputs: Mapping[str, str]
    required: Mapping[str, str]
    outputs: Mapping[str, str]
    setters: Mapping[str, str]
    fields: Mapping[str, str]
    """Of `Attrs`."""

    def parameter_name(self, member: Arg | Attr) -> str:
        return (self.inputs if isinstance(member, Arg) else self.required)[member.name]

    def attr_names(self) -> dict[str, str]:
        """The name by which comments refer to each attr."""
        return {**{a.name: _wanted(a) for a in self.optional}, **self.required}


def members_of(op: Op, class_name: str) -> Members:
    attrs = op.settable_attrs()
    optional = [attr for attr in attrs if _is_optional(attr)]
    required = [attr for attr in attrs if not _is_optional(attr)]
    own = {*_OWN_NAMES, class_name}
    parameters = _variables([*op.inputs, *required], set(own))
    # The class holds outputs and setters, and `Attrs` holds setters and fields.
    in_class = set(own)
    outputs = _variables(op.outputs, in_class)
    camel = [names.setter(_wanted(attr)) for attr in optional]
    setters = names.claim_all(camel, camel, in_class)
    fields = names.claim_all(
        [f"{_wanted(attr)}_" for attr in optional],
        [f"{names.variable(_wanted(attr))}_" for attr in optional],
        set(setters),
    )
    return Members(
        _in_order(op, required),
        optional,
        _by_name(op.inputs, parameters),
        _by_name(required, parameters[len(op.inputs) :]),
        _by_name(op.outputs, outputs),
        _by_name(optional, setters),
        _by_name(optional, fields),
    )


def _is_optional(member: Arg | Attr) -> bool:
    return isinstance(member, Attr) and (member.has_default or member.optional)


def _wanted(member: Member) -> str:
    return member.rename_to or member.name


def _variables(members: Sequence[Member], taken: set[str]) -> list[str]:
    wanted = list(map(_wanted, members))
    return names.claim_all(wanted, list(map(names.variable, wanted)), taken)


def _by_name(members: Sequence[Member], chosen: list[str]) -> dict[str, str]:
    return {member.name: name for member, name in zip(members, chosen)}


def _in_order(op: Op, required: list[Attr]) -> list[Arg | Attr]:
    """As in Python, so that a call means the same in both languages."""
    if layout := op.signature or op.order:
        return [m for m in op.members_in(layout) if m and not _is_optional(m)]
    order = {name: index for index, name in enumerate(op.arg_order)}
    return [*sorted(op.inputs, key=lambda arg: order.get(arg.name, 0)), *required]
