"""An OpDef as an op."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any

from ...backends.tensorflow.attrs import VALUE_FIELDS, from_proto
from ...backends.tensorflow.dtypes import dtype_named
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
from ...runtime.specs.attr_types import kind_name
from ...runtime.specs.dtypes import FAMILY
from ..importing import Unsupported, plain_value
from .doc_texts import summary_and_description
from .unknowns import NO_SUCH_VALUE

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


@functools.cache
def _dtype_name(number: Any) -> str | None:
    """None unless both the installed TensorFlow and gen-ops know it."""
    try:
        name = str(dtype_named(number).name)
    except TypeError:
        return None
    return name if name in FAMILY else None


def unknown_allowed_dtypes(op_def: Any) -> list[int]:
    """The numbers of those dtypes. The op is imported without them."""
    allowed = (n for attr in op_def.attr for n in attr.allowed_values.list.type)
    return [n for n in allowed if n != NO_SUCH_VALUE and not _dtype_name(n)]


def convert(op_def: Any) -> Op:
    deprecated = ""
    if op_def.HasField("deprecation"):
        since = f"Removed in GraphDef version {op_def.deprecation.version}."
        deprecated = tidy(op_def.deprecation.explanation) or since
    summary, description = summary_and_description(op_def.summary, op_def.description)
    op = Op(
        name=op_def.name,
        stateful=op_def.is_stateful,
        summary=summary,
        description=description,
        deprecated=deprecated,
        inputs=tuple(map(_arg, op_def.input_arg)),
        outputs=tuple(map(_arg, op_def.output_arg)),
        attrs=tuple(map(_attr, op_def.attr)),
    )
    _check(op)
    return op


def _check(op: Op) -> None:
    """A later TensorFlow may allow what is invalid here, so only this op is left out."""
    for arg in (*op.inputs, *op.outputs):
        attr = op.type_attr(arg)
        if isinstance(arg.type, FromAttr) and (attr is None or attr.kind != "type"):
            raise Unsupported(f"{arg.type.attr!r} is not a type attr")


def _arg(arg: Any) -> Arg:
    attr = arg.type_attr or arg.type_list_attr
    return Arg(
        name=arg.name,
        type=FromAttr(attr) if attr else DType(_dtype(arg.type, arg.name)),
        count=arg.number_attr or None,
        ref=arg.is_ref,
        description=tidy(arg.description),
    )


def _dtype(number: int, owner: str) -> str:
    name = _dtype_name(number)
    if name is None:
        found = f"the unknown dtype {number}" if number else "no dtype"
        raise Unsupported(f"{owner!r} has {found}")
    return name


def _fitted(proto: Any, attr_type: AttrType, owner: str) -> Any:
    """Refuses an AttrValue of another type, which would read as zero or as empty."""
    field = VALUE_FIELDS[kind_name(attr_type)]
    if isinstance(attr_type, ListOf):
        found = {f.name for f, _ in proto.list.ListFields()}
        if proto.WhichOneof("value") in ("list", None) and found <= {field}:
            return proto
        if field == "f" and found == {"i"}:
            return type(proto)(list={"f": proto.list.i})
    elif proto.WhichOneof("value") == field:
        return proto
    elif field == "f" and proto.HasField("i"):
        return type(proto)(f=proto.i)
    found_text = " ".join(str(proto).split())[:60]
    raise Unsupported(f"{owner!r} is {attr_type}, but has the value {{{found_text}}}")


def _value(proto: Any, attr_type: AttrType, owner: str) -> Any:
    proto = _fitted(proto, attr_type, owner)
    kind, is_list = kind_name(attr_type), isinstance(attr_type, ListOf)
    if kind in ("type", "tensor"):
        for item in getattr(proto.list, kind) if is_list else [getattr(proto, kind)]:
            _dtype(item if kind == "type" else item.dtype, owner)
    try:
        value = plain_value(from_proto(proto, str(attr_type)))
    except (TypeError, ValueError) as error:
        raise Unsupported(
            f"{owner!r} has a value that cannot be read: {error}"
        ) from None
    if kind == "tensor":
        return tuple(map(_plain_tensor, value)) if is_list else _plain_tensor(value)
    return value


def _plain_tensor(tensor: TensorValue) -> TensorValue:
    needs_digits = tensor.dtype == "float64"
    return (
        tensor if needs_digits else replace(tensor, values=plain_value(tensor.values))
    )


def with_default(attr: Attr, proto: Any) -> Attr:
    if attr.kind == "func" and (proto.list.func or not attr.is_list):
        return replace(attr, optional=True)  # unset, it gets the engine's default
    return replace(attr, default=_value(proto, attr.type, attr.name))


def _declared(proto: Any) -> AttrType:
    # If a later TensorFlow adds a kind, it may not mean what gen-ops's of that name does.
    for kind in VALUE_FIELDS:
        if proto.type in (kind, f"list({kind})"):
            return parse_attr_type(proto.type)
    raise Unsupported(f"attr {proto.name!r} has the unknown type {proto.type!r}")


def _allowed(proto: Any, declared: AttrType) -> tuple[Any, ...]:
    numbers = proto.allowed_values.list.type
    if not numbers or kind_name(declared) != "type":
        return tuple(
            _value(proto.allowed_values, ListOf(KINDS[kind_name(declared)]), proto.name)
        )
    known = tuple(filter(None, map(_dtype_name, numbers)))
    if not known:
        raise Unsupported(f"{proto.name!r} allows only unknown dtypes")
    return known


def _attr(proto: Any) -> Attr:
    declared = _declared(proto)
    allowed = _allowed(proto, declared)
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
