"""An op as the installed TensorFlow has it, which may be older or newer than ours."""

from __future__ import annotations

from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import Node, OpSpec
from ...runtime.toolkit import fits, must_be
from . import internals
from .attrs import from_proto


class RegisteredOp:
    def __init__(self, spec: OpSpec) -> None:
        self.op_def = internals.registered_op(spec.name)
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
        self._lacking = [name for name in spec.attr if name not in self.types]
        self._nullable = [
            a.name
            for a in spec.attrs
            if "none" in a.members and a.name in self.defaults
        ]
        self._floats = [a for a in spec.attrs if "float" in self.types.get(a.name, "")]
        args = self.op_def.input_arg
        names = (
            n for a in args for n in (a.type_attr, a.type_list_attr, a.number_attr)
        )
        self.inferred = frozenset(filter(None, names))
        self.has_tensor_attr = any("tensor" in t for t in self.types.values())
        self.has_func_attr = any("func" in t for t in self.types.values())
        self.has_loose_inputs = any(arg.scalars or arg.nullable for arg in spec.inputs)
        self.has_ref = any(arg.ref for arg in (*spec.inputs, *spec.outputs))
        self.suits_fast_path = self._is_described_by(spec) and not (
            self.has_tensor_attr or self.has_func_attr
        )
        """TensorFlow's fast path takes a call as the OpDef lays it out."""

    def _is_described_by(self, spec: OpSpec) -> bool:
        ours = [[arg.is_list for arg in args] for args in (spec.inputs, spec.outputs)]
        theirs = [
            [bool(arg.number_attr or arg.type_list_attr) for arg in args]
            for args in (self.op_def.input_arg, self.op_def.output_arg)
        ]
        is_variadic = any(arg.variadic for arg in (*spec.inputs, *spec.outputs))
        same_inferred = spec.inferred == self.inferred & spec.attr.keys()
        return ours == theirs and same_inferred and not is_variadic

    def fills_in(self, name: str) -> bool:
        """Whether a default may be left out. Those that decide the outputs may not."""
        is_size = any(arg.number_attr == name for arg in self.op_def.output_arg)
        return name in self.defaults and "type" not in self.types[name] and not is_size

    def attrs_of(self, node: Node) -> dict[str, Any]:
        """A value for each attr that TensorFlow knows."""
        attrs = {**self.defaults, **node.attrs}
        for name in self._nullable:
            # To TensorFlow, None means the default.
            if name in attrs and attrs[name] is None:
                attrs[name] = self.defaults[name]
        for name in self._lacking:
            if name in attrs and attrs.pop(name) != node.spec.attr[name].default:
                raise ValueError(
                    f"{node.spec.function}(): in TensorFlow {tf.__version__}, "
                    f"{node.op} has no attr {name!r}"
                )
        for attr in self._floats:
            if not fits(value := attrs.get(attr.name), "float32"):
                wanted = "within the range of float32, in which TensorFlow stores it"
                raise ValueError(must_be(node.spec, attr.param, wanted, value))
        return attrs
