"""Finds a registered op, and makes sure that a definition still describes it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ...runtime import ArgSpec, AttrSpec, OpSpec
from . import enums, internals

_ATTR_KINDS = {
    "BoolType": "bool",
    "ComplexType": "complex",
    "FloatType": "float",
    "IntType": "int",
    "NumberType": "number",
    "ScalarTypeType": "type",
    "StringType": "string",
    "SymBoolType": "bool",
    "SymFloatType": "float",
    "SymIntType": "int",
}


@dataclass(frozen=True, slots=True)
class ArgumentMap:
    """How a call's values reach an op. Each index counts the inputs and then the attrs."""

    positional: tuple[int, ...]
    keywords: tuple[tuple[str, int, object], ...]
    """Each keyword with its index, and the value at which it is left out; else `...`."""
    enums: tuple[tuple[int, str], ...]
    """The index and kind of each dtype, layout or memory format, which may be a name."""


def namespace_of(spec: OpSpec) -> Any:
    return getattr(torch.ops, spec.domain or "aten")


def overload_of(spec: OpSpec) -> Any:
    return getattr(getattr(namespace_of(spec), spec.name), spec.overload or "default")


def is_registered(spec: OpSpec) -> bool:
    try:
        return callable(overload_of(spec))
    except AttributeError:
        return False


def argument_names(schema: Any) -> list[str]:
    """PyTorch lets a schema repeat a name; each repeat gets another underscore."""
    names: list[str] = []
    for argument in schema.arguments:
        name = argument.name
        while name in names:
            name += "_"
        names.append(name)
    return names


def results_of(schema: Any) -> list[Any]:
    """`-> None` is another way to write `-> ()`."""
    kinds = [result.real_type.kind() for result in schema.returns]
    return [] if kinds == ["NoneType"] else list(schema.returns)


def settable_attrs(spec: OpSpec) -> list[AttrSpec]:
    return [attr for attr in spec.attrs if attr.name not in spec.inferred]


def argument_map(spec: OpSpec, brief: bool = False) -> ArgumentMap:
    """Raises if the op has changed so that one argument could be taken for another.

    Keywords are slow to pass, so `brief` leaves out any that has the schema's default.
    """
    schema = internals.schema_of(overload_of(spec))
    members: list[ArgSpec | AttrSpec] = [*spec.inputs, *settable_attrs(spec)]
    positional, keywords = _order(spec, [member.name for member in members])
    matched = _matched(schema, members, positional, keywords)
    results = [result.name for result in results_of(schema)]
    outputs = [arg.name for arg in spec.outputs]
    if matched is None or len(outputs) != len(results) or _moved(outputs, results):
        order = spec.order or [member.name for member in members]
        raise RuntimeError(
            f"{spec.function}(): the definition has the arguments ({', '.join(order)}) "
            f"and the outputs ({', '.join(outputs)}), but PyTorch has {schema}. Import "
            "the op again, or correct the definition's `order` and members."
        )
    may_be_unset = {
        at for at in matched if members[at].optional and matched[at].has_default_value()
    }
    # An argument can be left out only if those after it go by keyword.
    for count, at in enumerate(positional):
        if at in may_be_unset and not _defaults_to_none(matched[at]):
            positional, keywords = positional[:count], positional[count:] + keywords
            break
    kinds = {at: _innermost_kind(matched[at].real_type) for at in matched}
    omitted: dict[int, object] = dict.fromkeys(may_be_unset)
    for at in keywords if brief else ():
        if matched[at].has_default_value():
            omitted.setdefault(at, matched[at].default_value)
    return ArgumentMap(
        tuple(positional),
        tuple((matched[at].name, at, omitted.get(at, ...)) for at in keywords),
        tuple((at, kind) for at, kind in kinds.items() if kind in enums.BY_NAME),
    )


def _order(spec: OpSpec, names: list[str]) -> tuple[list[int], list[int]]:
    """The indices of the members that go by position, and of those that go by keyword."""
    positional: list[int] = []
    keywords: list[int] = []
    current, unused = positional, list(range(len(names)))
    for word in spec.order or names:
        if word not in ("/", "*"):
            current.append(next(at for at in unused if names[at] == word.lstrip("*")))
            unused.remove(current[-1])
        if word.startswith("*"):
            current = keywords
    return positional, keywords


def _matched(
    schema: Any,
    members: Sequence[ArgSpec | AttrSpec],
    positional: list[int],
    keywords: list[int],
) -> dict[int, Any] | None:
    """The schema's argument for each member, by its index; None if they do not match.

    Builds of one extension may name an argument differently, so a new name is accepted
    where the type agrees and no name has moved.
    """
    arguments = dict(zip(argument_names(schema), schema.arguments))
    by_position = [name for name, a in arguments.items() if not a.kwarg_only]
    ours = [members[at].name for at in (*positional, *keywords)]
    theirs = [*by_position[: len(positional)], *ours[len(positional) :]]
    needed = {name for name, a in arguments.items() if not a.has_default_value()}
    if len(set(theirs)) != len(ours) or not needed <= set(theirs) <= arguments.keys():
        return None
    for at, old, new in zip(positional, ours, theirs):
        if old != new and (
            old in arguments or new in ours or not _agree(members[at], arguments[new])
        ):
            return None
    return {at: arguments[name] for at, name in zip((*positional, *keywords), theirs)}


def _moved(ours: list[str], theirs: list[str]) -> bool:
    return any(old != new and old in theirs for old, new in zip(ours, theirs))


def _agree(member: ArgSpec | AttrSpec, argument: Any) -> bool:
    kind = _innermost_kind(argument.real_type)
    is_list = "List[" in str(argument.real_type)
    if isinstance(member, ArgSpec):
        is_same = member.is_list == is_list and member.ref == argument.is_write
        return is_same and kind == "TensorType"
    words = re.findall(r"\w+", member.type)
    is_same = _ATTR_KINDS.get(kind, "object") in words and ("list" in words) == is_list
    return is_same and kind != "TensorType"


def _defaults_to_none(argument: Any) -> bool:
    """Whether to pass None is to leave it out. For `bool flag=None`, None is False."""
    takes_none = argument.real_type.kind() in ("OptionalType", "TensorType")
    return takes_none and argument.default_value is None


def _innermost_kind(schema_type: Any) -> str:
    while schema_type.kind() in ("OptionalType", "ListType"):
        schema_type = schema_type.getElementType()
    return str(schema_type.kind())
