"""Type annotations for parameters and results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..languages.python.layout import Brackets, Code, around
from ..languages.python.literals import literal
from ..languages.python.scope import Scope
from ..model import (
    KINDS,
    Arg,
    Attr,
    AttrType,
    Kind,
    ListOf,
    ObjectOf,
    Op,
    Passing,
    ValueOf,
    plain_items,
)
from ..runtime.specs.attr_types import members_of
from .options import ApiOptions
from .plans import CallPlan
from .signatures import Parameter

_LITERAL_TYPES: dict[object, tuple[type, ...]] = {
    KINDS["string"]: (str, bytes),
    KINDS["int"]: (int,),
}
_BY_ROLE = {
    "node_name": "{str} | None",
    "output_count": "{int} | None",
    "size": "{int}",
}


class _Context(NamedTuple):
    scope: Scope
    annotations: Mapping[str, str] = {}
    """By kind, where they differ from the usual ones."""
    allowed: tuple[Any, ...] | None = None
    sequence: str = "Sequence"
    """A function takes any sequence, and returns a list."""


def of_parameter(
    op: Op, parameter: Parameter, scope: Scope, options: ApiOptions
) -> Code:
    member, is_starred = parameter.member, parameter.passing is Passing.STARRED
    if member is None:
        dtype = options.attr_annotations.get("type", KINDS["type"].annotation)
        return scope.fill(_BY_ROLE.get(parameter.role, dtype))
    is_optional = member.optional
    if isinstance(member, Attr):
        declared = member.type
        if is_starred and isinstance(declared, ListOf):
            declared = declared.item
        parts = _parts(
            declared, _Context(scope, _annotations(member, options), member.allowed)
        )
        takes_none = KINDS["shape"] in members_of(declared)
        is_optional |= options.none_means_default and member.has_default
    else:
        parts = [
            scope.fill(options.input_annotation),
            *map(
                scope.spell, () if _is_measured(op, member, options) else member.scalars
            ),
        ]
        is_optional |= member.has_default
        if member.nullable:
            parts.append("None")
        if op.is_list(member) and not is_starred:
            parts = [f"{scope.spell('Sequence')}[{_union(parts)}]"]
        takes_none = False
    if len(parts) > 1:
        spelt = {str(part).removeprefix("builtins.") for part in parts}
        scope.mixes_numbers |= len(spelt & {"int", "float", "complex"}) > 1
    if is_optional and not takes_none and not is_starred:
        parts.append("None")
    return _union(parts)


def _is_measured(op: Op, arg: Arg, options: ApiOptions) -> bool:
    """Whether a rule reads this input's shape, which a Python number lacks."""
    likes = (other.like for other in (*op.inputs, *op.outputs))
    return options.runs_rules and (arg.shape is not None or arg.name in likes)


def of_output(plan: CallPlan, output: Arg, scope: Scope, options: ApiOptions) -> str:
    """`output` may also be an input that the function returns."""
    op = plan.op
    if plan.rules and plan.is_input(output):
        rule = plan.rules.of(output)
        if rule and rule.is_allocated:
            return scope.fill(options.output_annotation)
        parameter = Parameter("", "input", output, None, Passing.EITHER)
        return str(of_parameter(op, parameter, scope, options))
    if isinstance(output.type, ValueOf):
        parts = _parts(output.type.value, _Context(scope, sequence="list"))
        return str(_union([*parts, "None"] if output.optional else parts))
    item = options.output_annotation
    if output.nullable:
        item += " | None"
    if op.is_list(output):
        item = f"{{tuple}}[{item}, ...]" if output.tuple else f"{{list}}[{item}]"
    return scope.fill(item)


def of_result(plan: CallPlan, scope: Scope, options: ApiOptions) -> str:
    """For any result but a named tuple."""
    outputs = [of_output(plan, output, scope, options) for output in plan.results]
    if len(outputs) > 1:
        return f"{scope.spell('tuple')}[{', '.join(outputs)}]"
    return outputs[0] if outputs else scope.fill(options.no_output)


def _annotations(attr: Attr, options: ApiOptions) -> Mapping[str, str]:
    if attr.has_default and any(type(v) is bytes for v in plain_items(attr.default)):
        return {"string": "{str} | {bytes}", **options.attr_annotations}
    return options.attr_annotations


def _parts(declared: AttrType, context: _Context) -> list[Code]:
    """The alternatives that make up a type's annotation."""
    scope, annotations, allowed, sequence = context
    members = members_of(declared)
    parts: list[Code] = []
    listed = [m for m in members if allowed and m in _LITERAL_TYPES]
    choices = [
        str(literal(value))
        for value in allowed or ()
        if any(type(value) in _LITERAL_TYPES[member] for member in listed)
    ]
    if choices:
        item = Brackets(scope.spell("Literal") + "[", choices, "]")
        # With one choice, a trailing comma would not hold the bracket open.
        parts.append(item if len(choices) > 1 else str(item))
    for member in members:
        if isinstance(member, ListOf):
            parts.append(
                f"{scope.spell(sequence)}[{_union(_parts(member.item, context))}]"
            )
        elif isinstance(member, ObjectOf):
            parts.append(scope.class_named(member.path))
        elif isinstance(member, Kind) and (member not in listed or not choices):
            text = scope.fill(annotations.get(str(member), member.annotation))
            parts += text.split(" | ") if "[" not in text else [text]
    return parts


def _union(parts: list[Code]) -> Code:
    if len(parts) == 1:
        return parts[0]
    first, *rest = sorted({str(part): part for part in parts}.values(), key=_is_none)
    if rest == ["None"]:
        return around("", first, " | None")
    return " | ".join(map(str, (first, *rest)))


def _is_none(part: Code) -> bool:
    return part == "None"
