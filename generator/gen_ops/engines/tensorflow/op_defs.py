"""An OpDef as an op."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...backends.tensorflow.attrs import from_proto
from ...model import (
    KINDS,
    Arg,
    Attr,
    AttrType,
    DType,
    FromAttr,
    ListOf,
    Op,
    TensorValue,
    parse_attr_type,
    tidy,
)
from ...runtime.specs.attr_types import kind_of
from ...runtime.specs.dtypes import FAMILY
from ..importing import Unsupported, plain_value

_OP_FIELDS = {
    "name",
    "input_arg",
    "output_arg",
    "attr",
    "deprecation",
    "summary",
    "description",
    "is_stateful",
}
_ARG_FIELDS = {
    "name",
    "description",
    "type",
    "type_attr",
    "number_attr",
    "type_list_attr",
    "is_ref",
}


def fields_without_key(op_def: Any) -> set[str]:
    own = {field.name for field, _ in op_def.ListFields()} - _OP_FIELDS
    args = (*op_def.input_arg, *op_def.output_arg)
    return (
        own
        | {field.name for arg in args for field, _ in arg.ListFields()} - _ARG_FIELDS
    )


def convert(op_def: Any) -> Op:
    deprecated = ""
    if op_def.HasField("deprecation"):
        since = f"Removed in GraphDef version {op_def.deprecation.version}."
        deprecated = tidy(op_def.deprecation.explanation) or since
    return Op(
        name=op_def.name,
        stateful=op_def.is_stateful,
        summary=tidy(op_def.summary),
        description=tidy(op_def.description),
        deprecated=deprecated,
        inputs=tuple(map(_arg, op_def.input_arg)),
        outputs=tuple(map(_arg, op_def.output_arg)),
        attrs=tuple(map(_attr, op_def.attr)),
    )


def _arg(arg: Any) -> Arg:
    attr = arg.type_attr or arg.type_list_attr
    return Arg(
        name=arg.name,
        type=FromAttr(attr) if attr else DType(_value(arg, KINDS["type"], arg.name)),
        count=arg.number_attr or None,
        ref=arg.is_ref,
        description=tidy(arg.description),
    )


def _value(proto: Any, attr_type: AttrType, owner: str) -> Any:
    try:
        value = plain_value(from_proto(proto, str(attr_type)))
    except (TypeError, ValueError) as error:
        raise Unsupported(
            f"{owner!r} has a value that cannot be read: {error}"
        ) from None
    kind, is_list = kind_of(attr_type).name, isinstance(attr_type, ListOf)
    items = value if is_list else (value,)
    for item in items if kind == "type" else ():
        if item not in FAMILY:
            raise Unsupported(
                f"{owner!r} has the dtype {item}, which gen-ops does not know"
            )
    if kind == "tensor":
        items = tuple(map(_plain_tensor, items))
    return items if is_list else items[0]


def _plain_tensor(tensor: TensorValue) -> TensorValue:
    needs_digits = tensor.dtype == "float64"
    return (
        tensor if needs_digits else replace(tensor, values=plain_value(tensor.values))
    )


def with_default(attr: Attr, proto: Any) -> Attr:
    if attr.kind == "func" and (proto.list.func or not attr.is_list):
        return replace(attr, optional=True)  # unset, it gets the engine's default
    return replace(attr, default=_value(proto, attr.type, attr.name))


def _attr(proto: Any) -> Attr:
    try:
        declared = parse_attr_type(proto.type)
    except ValueError:
        reason = f"attr {proto.name!r} has the unknown type {proto.type!r}"
        raise Unsupported(reason) from None
    allowed = (
        _value(proto.allowed_values, ListOf(kind_of(declared)), proto.name)
        if proto.HasField("allowed_values")
        else ()
    )
    attr = Attr(
        name=proto.name,
        type=declared,
        allowed=tuple(dict.fromkeys(allowed)) or None,
        minimum=proto.minimum if proto.has_minimum else None,
        description=tidy(proto.description),
    )
    return (
        with_default(attr, proto.default_value)
        if proto.HasField("default_value")
        else attr
    )
