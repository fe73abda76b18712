"""A call's attrs as the attributes of its call."""

import copy
import numbers
import re
from collections.abc import Container
from typing import Any

import numpy as np
import onnx

from ....runtime import AttrSpec
from ....runtime import Node as Call
from ....runtime.toolkit import dtype_name, must_be
from ..schema import choices, protos, registry
from ..schema.dtypes import by_number
from ..schema.specs import UnversionedSpec
from . import literals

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
    """Turns ONNX's number for a dtype into that, a flag into an int, an axis into a list."""
    is_list = attr.is_list and isinstance(value, (list, tuple))
    if attr.kind == "type":
        return list(map(by_number, value)) if is_list else by_number(value)
    if attr.kind != "int":
        return value
    if not _NOT_FLAGS.fullmatch(attr.name) and is_list == attr.is_list:
        return list(map(_as_int, value)) if is_list else _as_int(value)
    is_axis = attr.name.endswith("axes") and isinstance(value, numbers.Integral)
    return [value] if attr.is_list and is_axis else value


def _as_int(flag: Any) -> Any:
    return int(flag) if isinstance(flag, (bool, np.bool_)) else flag


def attributes_of(call: Call, traced: Container[str]) -> list[onnx.AttributeProto]:
    """The attributes of a call's node, except for the subgraphs that were `traced`."""
    spec, attributes = call.spec, []
    for name, value in call.attrs.items():
        if name in spec.inferred or name in traced:  # ONNX stores no input's dtype
            continue
        if isinstance(value, onnx.AttributeProto):
            attributes.append(copy.deepcopy(value))
            continue
        attr = spec.attr[name]
        kind = attr.kind
        if kind == "string":
            choices.check(spec, name, value)
        elif kind in ("union", "number"):
            if value is None:  # ONNX has no such value, so the attr stays unset
                continue
            attr = _member_for(attr, value)
        try:
            is_tensor = attr.type == "tensor"
            stored = literals.attr_tensor(call, name, value) if is_tensor else value
            proto = protos.attribute(attr, stored)
        except (TypeError, ValueError) as error:
            wanted = f"a {attr.type} that ONNX can store"
            message = must_be(spec, attr.param, wanted, value)
            raise TypeError(f"{message}: {error}") from None
        # A default is left out, since a runtime refuses an attr that is newer than itself.
        is_default = proto == registry.defaults_of(spec).get(name)
        if not is_default or isinstance(spec, UnversionedSpec):
            attributes.append(proto)
    return attributes


def _member_for(attr: AttrSpec, value: object) -> AttrSpec:
    """Narrows a union or a `number` to the one type that this value has."""
    members = [member for member in attr.members if member != "none"]
    declared = members[0]
    if len(members) > 1 or attr.kind == "number" or "number" in declared:
        items = value if isinstance(value, tuple) else (value,)
        kinds = {_KINDS.get(type(item), "tensor") for item in items} or {"int"}
        kind = "float" if kinds == {"int", "float"} else min(kinds)
        takes_dtypes = any("type" in member for member in members)
        if kind == "string" and takes_dtypes and all(map(dtype_name, items)):
            kind = "type"
        declared = f"list({kind})" if isinstance(value, tuple) else kind
    return AttrSpec(attr.name, declared, param=attr.param)
