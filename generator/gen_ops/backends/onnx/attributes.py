"""A call's attrs as the attributes of its node."""

from __future__ import annotations

import numbers
import re
from collections.abc import Container
from typing import Any

import numpy as np
import onnx

from ...runtime import AttrSpec, Node
from ...runtime.toolkit import dtype_name, must_be
from . import choices, literals, protos, schemas
from .nodes import FloatingSpec

_KINDS: dict[type, str] = {
    bool: "int",
    int: "int",
    float: "float",
    complex: "complex",
    str: "string",
    bytes: "string",
}
# No schema says which ints are flags, but these are plainly not.
_NOT_FLAGS = re.compile(
    r"axis|axes|blocksize|end|group|k|perm|start|num_.*|.*_(heads|size)"
    r"|dilations|kernel_shape|pads|strides"
)


def translated(attr: AttrSpec, value: Any) -> Any:
    """A dtype for its number, an int for a flag, and a list for one axis."""
    is_list = attr.is_list and isinstance(value, (list, tuple))
    if attr.kind == "type":
        return (
            list(map(protos.by_number, value)) if is_list else protos.by_number(value)
        )
    if attr.kind != "int":
        return value
    if not _NOT_FLAGS.fullmatch(attr.name) and is_list == attr.is_list:
        return list(map(_as_int, value)) if is_list else _as_int(value)
    is_axis = attr.name.endswith("axes") and isinstance(value, numbers.Integral)
    return [value] if attr.is_list and is_axis else value


def _as_int(flag: Any) -> Any:
    return int(flag) if isinstance(flag, (bool, np.bool_)) else flag


def attributes_of(node: Node, traced: Container[str]) -> list[onnx.AttributeProto]:
    spec, attributes = node.spec, []
    for name, value in node.attrs.items():
        # In ONNX, the inputs' dtypes and number are not attributes.
        if name not in spec.inferred and name not in traced:
            attr = spec.attr[name]
            if isinstance(value, onnx.AttributeProto):
                attributes.append(value)
                continue
            if attr.kind == "string":
                choices.check(spec, name, value)
            if attr.kind in ("union", "number"):
                if value is None:  # ONNX has no such value, so the attr stays unset
                    continue
                attr = _member_for(attr, value)
            try:
                is_tensor = attr.type == "tensor"
                stored = literals.attr_tensor(node, name, value) if is_tensor else value
                proto = protos.attribute(attr, stored)
            except (TypeError, ValueError) as error:
                message = must_be(
                    spec, attr.param, f"a {attr.type} that ONNX can store", value
                )
                raise TypeError(f"{message}: {error}") from None
            # Evaluators trip over some attrs, even at the value they have when absent,
            # and a runtime refuses any that is newer than itself.
            is_default = proto == schemas.defaults_of(spec).get(name)
            if not is_default or isinstance(spec, FloatingSpec):
                attributes.append(proto)
    return attributes


def _member_for(attr: AttrSpec, value: object) -> AttrSpec:
    """An attr of the one type that this value has."""
    members = [member for member in attr.members if member != "none"]
    declared = members[0]
    if len(members) > 1 or attr.kind == "number" or "number" in declared:
        items = value if isinstance(value, tuple) else (value,)
        kinds = {_KINDS.get(type(item), "tensor") for item in items} or {"int"}
        kind = "float" if kinds == {"int", "float"} else min(kinds)
        if (
            kind == "string"
            and any("type" in member for member in members)
            and all(map(dtype_name, items))
        ):
            kind = "type"
        declared = f"list({kind})" if isinstance(value, tuple) else kind
    return AttrSpec(attr.name, declared, param=attr.param)
