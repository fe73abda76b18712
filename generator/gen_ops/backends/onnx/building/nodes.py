"""Calls an op that has no wrapper, for `Model.node`, operators and indexing."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import onnx

from ....runtime import NodeBuilder
from ..schema.protos import tensor_proto
from ..schema.specs import UNTYPED_ATTR, unversioned_spec
from .handle import Handle


def add(op: str, *inputs: object, **attrs: object) -> Handle:
    """Calls a standard op that has one output."""
    output: Handle = call(op, inputs, attrs)
    return output


def call(
    op: str,
    inputs: Sequence[object],
    attrs: Mapping[str, object],
    domain: str = "",
    outputs: int = 1,
    name: str | None = None,
) -> Any:
    """Goes through the runtime, so that dtypes are checked and a tape sees the call."""
    spec = unversioned_spec(op, domain, len(inputs), tuple(attrs), outputs)
    builder = NodeBuilder(spec, name)
    for at, arg in enumerate(spec.inputs):
        if arg.is_list:
            builder.Input(list(inputs[at:]))
        elif at < len(inputs):
            builder.Input(inputs[at])
    for key, value in attrs.items():
        is_typed = spec.attr[key].type != UNTYPED_ATTR
        builder.Attr(key, value if is_typed else _untyped_attribute(op, key, value))
    if not spec.outputs[-1].variadic:
        return builder.Finalize()
    results = builder.OutputCount(outputs).Finalize()
    return tuple(results) if outputs > 1 else results[0]


def _untyped_attribute(op: str, name: str, value: Any) -> onnx.AttributeProto:
    """Makes an attribute that no schema describes, with the type that its value has."""
    try:
        if isinstance(value, onnx.AttributeProto):
            attribute = copy.deepcopy(value)
            attribute.name = name
            return attribute
        if getattr(value, "ndim", None) is not None:
            value = tensor_proto(value) if value.ndim else value.item()
        return onnx.helper.make_attribute(name, value)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{op}(): ONNX cannot store {name}; give it as an AttributeProto: {error}"
        ) from None
