"""An OpDef as an op."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...backends.tensorflow.attrs import from_proto
from ...model import Arg, Attr, Op, tidy
from ...runtime.dtypes import FAMILY
from ...runtime.kinds import KINDS, TensorValue, split_type
from ..common import Unsupported, plain_value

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
    return Arg(
        name=arg.name,
        type=arg.type_attr or arg.type_list_attr or _value(arg, "type", arg.name),
        count=arg.number_attr or None,
        ref=arg.is_ref,
        description=tidy(arg.description),
    )


def _value(proto: Any, attr_type: str, owner: str) -> Any:
    try:
        value = plain_value(from_proto(proto, attr_type))
    except (TypeError, ValueError) as error:
        raise Unsupported(
            f"{owner!r} has a value that cannot be read: {error}"
        ) from None
    kind, is_list = split_type(attr_type)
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
    kind = split_type(proto.type)[0]
    if kind not in KINDS:
        raise Unsupported(f"attr {proto.name!r} has the unknown type {proto.type!r}")
    allowed = (
        _value(proto.allowed_values, f"list({kind})", proto.name)
        if proto.HasField("allowed_values")
        else ()
    )
    attr = Attr(
        name=proto.name,
        type=proto.type,
        allowed=tuple(dict.fromkeys(allowed)) or None,
        minimum=proto.minimum if proto.has_minimum else None,
        description=tidy(proto.description),
    )
    return (
        with_default(attr, proto.default_value)
        if proto.HasField("default_value")
        else attr
    )
