"""An op as the installed TensorFlow has it, which may be older or newer than ours."""

from __future__ import annotations

from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime.node import Node
from ...runtime.spec import OpSpec
from . import internals
from .attrs import from_proto
from .libraries import load_once


class RegisteredOp:
    def __init__(self, spec: OpSpec) -> None:
        libraries = spec.package.libraries if spec.package else ()
        failures = [why for why in map(load_once, libraries) if why]
        self.op_def = internals.registered_op(spec.name)
        if self.op_def is None and failures:
            raise OSError(f"{spec.function}(): {'; '.join(failures)}")
        if self.op_def is None:
            raise NotImplementedError(
                f"{spec.function}(): TensorFlow {tf.__version__} has no op {spec.name}; "
                "if it is a custom op, generate with --library"
            )
        self.types: dict[str, str] = {a.name: a.type for a in self.op_def.attr}
        self.default_protos = {
            attr.name: attr.default_value
            for attr in self.op_def.attr
            if attr.HasField("default_value")
        }
        self.defaults = {
            name: from_proto(proto, self.types[name])
            for name, proto in self.default_protos.items()
        }

    def attrs_of(self, node: Node) -> dict[str, Any]:
        """A value for each attr that TensorFlow knows."""
        attrs = {**self.defaults, **node.attrs}
        for name in attrs.keys() - self.types.keys():
            if attrs.pop(name) != node.spec.attr[name].default:
                raise ValueError(
                    f"{node.spec.function}(): in TensorFlow {tf.__version__}, "
                    f"{node.op} has no attr {name!r}"
                )
        return attrs
