"""An op's parameters: their Python names, order and defaults."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...model import NO_DEFAULT, Arg, Attr, Op
from ...model.names import claim
from . import names
from .style import Style


class Parameter(NamedTuple):
    name: str
    role: str
    """`input`, `attr`, `output_count` or `node_name`."""
    member: Arg | Attr | None
    default: Any
    keyword_only: bool


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Parameter, ...]
    inputs: Mapping[str, str]
    """Python names by engine name; so are `attrs` and `fields`."""
    attrs: Mapping[str, str]
    fields: Mapping[str, str]

    def named(self, role: str) -> str | None:
        return next((p.name for p in self.parameters if p.role == role), None)

    def renames(self) -> dict[str, str]:
        """For docs. Where members share an engine name, it means the input."""
        merged = {**self.fields, **self.attrs, **self.inputs}
        return {old: new for old, new in merged.items() if old != new}


def signature(op: Op, style: Style) -> Signature:
    attrs = op.settable_attrs()
    chosen = names.parameter_names(
        [m.rename_to or m.name for m in (*op.inputs, *attrs)]
    )
    input_names = {arg.name: name for arg, name in zip(op.inputs, chosen)}
    attr_names = {a.name: name for a, name in zip(attrs, chosen[len(op.inputs) :])}
    fields = names.field_names([arg.rename_to or arg.name for arg in op.outputs])

    order = {name: index for index, name in enumerate(op.arg_order)}
    inputs = sorted(op.inputs, key=lambda arg: order.get(arg.name, 0))
    # Only trailing inputs can have a default; an earlier optional one still takes None.
    required = max(
        (i + 1 for i, arg in enumerate(inputs) if not arg.optional), default=0
    )
    parameters = [
        Parameter(
            input_names[arg.name],
            "input",
            arg,
            NO_DEFAULT if i < required else None,
            False,
        )
        for i, arg in enumerate(inputs)
    ]

    needed = [attr for attr in attrs if not attr.has_default and not attr.optional]
    star_is_forced = bool(needed) and required < len(inputs)
    by_keyword = star_is_forced or not style.positional_attrs
    for attr in needed:
        parameters.append(
            Parameter(attr_names[attr.name], "attr", attr, NO_DEFAULT, star_is_forced)
        )
    for attr in attrs:
        if attr.has_default or attr.optional:
            default = attr.default if attr.has_default else None
            parameters.append(
                Parameter(attr_names[attr.name], "attr", attr, default, by_keyword)
            )

    taken = set(chosen)
    if any(arg.variadic for arg in op.outputs):
        name = claim("output_count", taken)
        parameters.append(Parameter(name, "output_count", None, None, by_keyword))
    if style.node_names:
        name = claim("name", taken)
        parameters.append(Parameter(name, "node_name", None, None, by_keyword))
    field_names = {arg.name: name for arg, name in zip(op.outputs, fields)}
    return Signature(tuple(parameters), input_names, attr_names, field_names)
