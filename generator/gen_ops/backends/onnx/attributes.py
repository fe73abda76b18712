"""A call's attrs as the attributes of its node."""

from __future__ import annotations

from collections.abc import Container

import onnx

from ...runtime import Node
from ...runtime.toolkit import must_be
from . import literals, protos, schemas


def attributes_of(node: Node, traced: Container[str]) -> list[onnx.AttributeProto]:
    spec, attributes = node.spec, []
    for name, value in node.attrs.items():
        # In ONNX, the inputs' dtypes and number are not attributes.
        if name not in spec.inferred and name not in traced:
            attr = spec.attr[name]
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
            if proto != schemas.defaults_of(spec).get(name):
                attributes.append(proto)
    return attributes
