"""The view of an op's class. Every text in it is finished C++."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...languages.cpp import literals, names
from ...languages.cpp.comments import comment
from ...model import Arg, Attr, Op
from . import defaults
from .descriptions import Descriptions
from .members import Members, members_of
from .modules import Wrapper
from .types import TF, field_type, parameter_type


class Variable(NamedTuple):
    """An input as the chain takes it, or an output's field."""

    name: str
    is_list: bool
    comment: str = ""


class Setter(NamedTuple):
    name: str
    type: str
    comment: str
    is_list: bool
    is_unset: bool
    """Its field is a `std::optional`."""
    field: str
    field_type: str
    default: str | None


class AttrCall(NamedTuple):
    key: str
    value: str
    condition: str = ""


class Alias(NamedTuple):
    name: str
    deprecation: str


class ClassView(NamedTuple):
    """The fields up to `parameter_extra` are public, for users' templates."""

    name: str
    op_name: str
    parameters: tuple[str, ...]
    hidden: bool
    deprecated: bool
    extra: Mapping[str, Any]
    parameter_extra: Mapping[str, Mapping[str, Any]]
    comment: str
    deprecation: str
    declared: tuple[str, ...]
    """The parameters with their types."""
    setters: tuple[Setter, ...]
    inputs: tuple[Variable, ...]
    attrs: tuple[AttrCall, ...]
    outputs: tuple[Variable, ...]
    aliases: tuple[Alias, ...]
    node_name: str
    locals: Mapping[str, str]
    """The constructor's own variables, renamed if the op has their names."""


def class_view(wrapper: Wrapper) -> ClassView:
    entry, op = wrapper.main, wrapper.main.op
    members = members_of(op, entry.name)
    texts = Descriptions(wrapper, members)
    parameters = {members.parameter_name(m): m for m in members.parameters}
    documented = [(name, texts.of_member(m)) for name, m in parameters.items()]
    own, *aliases = (
        Alias(e.name, literals.message(texts.deprecation(e)) if e.deprecated else "")
        for e in (entry, *wrapper.aliases)
    )
    return ClassView(
        name=entry.name,
        op_name=op.name,
        parameters=tuple(parameters),
        hidden=entry.hidden,
        deprecated=entry.deprecated,
        extra=entry.extra,
        parameter_extra={name: member.extra for name, member in parameters.items()},
        comment=comment(texts.of_op(), 0, [pair for pair in documented if pair[1]]),
        deprecation=own.deprecation,
        declared=(
            f"const {TF}Scope& scope",
            *(f"{_type_of(op, member)} {name}" for name, member in parameters.items()),
        ),
        setters=tuple(_setter(attr, members, texts) for attr in members.optional),
        inputs=tuple(
            Variable(members.inputs[a.name], op.is_list(a)) for a in op.inputs
        ),
        attrs=tuple(filter(None, (_attr_call(op, a, members) for a in op.attrs))),
        outputs=tuple(
            Variable(
                members.outputs[a.name], op.is_list(a), comment(texts.of_member(a), 2)
            )
            for a in op.outputs
        ),
        aliases=tuple(aliases),
        node_name=wrapper.node_name,
        locals={
            "builder": names.free("builder", parameters),
            "node_name": names.free("node_name", parameters),
            "index": names.free("index", members.outputs.values()),
        },
    )


def _type_of(op: Op, member: Arg | Attr) -> str:
    if isinstance(member, Attr):
        return parameter_type(member)
    return f"{TF}InputList" if op.is_list(member) else f"{TF}Input"


def _setter(attr: Attr, members: Members, texts: Descriptions) -> Setter:
    return Setter(
        name=members.setters[attr.name],
        type=parameter_type(attr),
        comment=comment(texts.of_member(attr), 4),
        is_list=attr.is_list,
        is_unset=not attr.has_default,
        field=members.fields[attr.name],
        field_type=field_type(attr),
        default=defaults.default(attr) if attr.has_default else None,
    )


def _attr_call(op: Op, attr: Attr, members: Members) -> AttrCall | None:
    key, condition = literals.string(attr.name), ""
    if attr.name in members.required:
        value = members.required[attr.name]
    elif attr.name in members.fields:
        value = f"attrs.{members.fields[attr.name]}"
        if not attr.has_default:
            value, condition = f"*{value}", f"{value}.has_value()"
    elif condition := _nothing_to_infer_from(op, attr, members):
        value = defaults.default(attr)
    else:
        return None
    if attr.is_list and attr.kind == "tensor":  # NodeBuilder takes no such list
        value = f"gen_ops::TensorList({value})"
    return AttrCall(key, value, condition)


def _nothing_to_infer_from(op: Op, attr: Attr, members: Members) -> str:
    """When all the inputs that give a dtype are empty lists, its default applies."""
    sources = [arg for arg in op.inputs if op.type_attr(arg) is attr]

    def may_be_empty(arg: Arg) -> bool:
        count = op.attr(arg.count)
        return not count.minimum if count else arg.variadic

    if attr.is_list or not attr.has_default or not all(map(may_be_empty, sources)):
        return ""
    lists = (members.inputs[arg.name] for arg in sources)
    return " && ".join(f"{name}.begin() == {name}.end()" for name in lists)
