"""Hands checked calls to TensorFlow's runtime or to the graph under construction."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence, Sized
from types import ModuleType
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime.backend import Backend
from ...runtime.binding import bind
from ...runtime.dtypes import ANY
from ...runtime.kinds import TensorValue
from ...runtime.node import Node, flatten
from ...runtime.package import Package
from ...runtime.python_values import guess
from ...runtime.spec import DECLINED, OpSpec, Shortcut
from ..arrays import to_array
from . import graphs, internals
from .attrs import concrete, dtype_named, eager_attrs
from .graphs import add_to_graph
from .internals import eager_context
from .registry import RegisteredOp
from .shortcuts import NARROW_INTEGERS, describe, shortcut_for

_MAX_REMEMBERED = 10_000


def _is_ours(module: ModuleType) -> bool:
    runtime = Package.__module__.rpartition(".runtime")[0]
    is_generated = isinstance(getattr(module, "__dict__", {}).get("_PACKAGE"), Package)
    return is_generated or module.__name__.startswith(f"{runtime}.")


internals.exempt_from_autograph(_is_ours)


@functools.cache
def _name_of(number: int) -> str:
    return str(tf.as_dtype(number).base_dtype.name)


class TensorFlowBackend(Backend):
    def __init__(self) -> None:
        self._ops: dict[OpSpec, RegisteredOp] = {}
        self._shortcuts: dict[object, Shortcut] = {}
        self._recipes: dict[object, graphs.Recipe | None] = {}

    def dtype_of(self, value: Any) -> str | None:
        if isinstance(value, (tf.Tensor, tf.Variable)):
            return _name_of(value.dtype.as_datatype_enum)
        return None

    def convert(self, value: Any, dtype: str) -> Any:
        if dtype == "resource":
            return getattr(value, "handle", value)
        if isinstance(value, TensorValue):
            return tf.constant(list(value.values), dtype_named(dtype), value.shape)
        if dtype in NARROW_INTEGERS and not guess(value).firm:
            value = to_array(value, dtype)  # TensorFlow would wrap 300 round to 44
        return tf.convert_to_tensor(value, None if dtype == ANY else dtype_named(dtype))

    def supports(self, spec: OpSpec) -> bool:
        try:
            self._registered(spec)
        except (OSError, NotImplementedError):
            return False
        return True

    def _registered(self, spec: OpSpec) -> RegisteredOp:
        if spec not in self._ops:
            self._ops[spec] = RegisteredOp(spec)
        return self._ops[spec]

    def _call(
        self,
        spec: OpSpec,
        inputs: Sequence[Any],
        attrs: dict[str, Any],
        name: str | None,
        output_count: int | None,
    ) -> Any:
        if spec.package and spec.key in spec.package.decompositions:
            return super()._call(spec, inputs, attrs, name, output_count)
        if eager_context() is None:
            return self._call_in_graph(spec, inputs, attrs, name, output_count)
        key = spec, *map(describe, inputs)
        if key in self._shortcuts:
            if spec._backend is self:
                spec._shortcut = self._shortcuts[key]
            result = self._shortcuts[key](inputs, attrs, name)
            if result is not DECLINED:
                return result
        node = bind(spec, inputs, attrs, name, output_count, self)
        result = spec._pack(self._perform(node))
        if key not in self._shortcuts and self._may_learn(self._shortcuts, spec, attrs):
            shortcut = shortcut_for(node, inputs, self._ops[spec])
            if shortcut is not None:
                self._shortcuts[key] = shortcut
        return result

    def _call_in_graph(
        self,
        spec: OpSpec,
        inputs: Sequence[Any],
        attrs: dict[str, Any],
        name: str | None,
        output_count: int | None,
    ) -> Any:
        tensors, key = graphs.likeness(spec, inputs, attrs)
        recipe = self._recipes.get(key)
        if recipe is not None and (name is None or type(name) is str):
            return graphs.follow(recipe, spec, tensors, name)
        node = bind(spec, inputs, attrs, name, output_count, self)
        result = spec._pack(self._perform(node))
        if key is not None and self._may_learn(self._recipes, spec, attrs):
            self._recipes[key] = graphs.recipe_for(node, self._ops[spec])
        return result

    def _may_learn(self, known: Sized, spec: OpSpec, attrs: Mapping[str, Any]) -> bool:
        """Not from a call that sets inferred attrs by hand."""
        is_plain = attrs.keys() == spec.attr.keys() - spec.inferred
        return is_plain and len(known) < _MAX_REMEMBERED

    def execute(self, node: Node) -> Any:
        if node.device:
            with tf.device(node.device):
                return self._execute(node)
        return self._execute(node)

    def _execute(self, node: Node) -> Any:
        spec, op = node.spec, self._registered(node.spec)
        attrs = op.attrs_of(node)
        for attr in spec.attrs:
            if "func" in attr.type and attr.name in attrs:
                trace = functools.partial(concrete, node=node, attr=attr, backend=self)
                value = attrs[attr.name]
                attrs[attr.name] = (
                    list(map(trace, value)) if attr.is_list else trace(value)
                )
        if eager_context() is None:
            operation, outputs = add_to_graph(node, op, attrs)
        else:
            operation, outputs = None, _run(node, op, attrs)
        return (
            graphs.grouped(node.output_dtypes(), outputs) if spec.outputs else operation
        )


def _run(node: Node, op: RegisteredOp, attrs: Mapping[str, Any]) -> list[Any]:
    spec = node.spec
    for arg in (*spec.inputs, *spec.outputs):
        if arg.ref:
            raise RuntimeError(
                f"{spec.function}(): {arg.param} is a ref, which needs a tf.Graph; "
                "TensorFlow cannot run such an op eagerly"
            )
    if any("tensor" in attr_type for attr_type in op.types.values()):
        # The eager runtime cannot set a tensor attr, but it can call a graph that does.
        graph = tf.function(lambda: add_to_graph(node, op, attrs)[1], autograph=False)
        return list(graph.get_concrete_function()())
    inputs = list(map(tf.convert_to_tensor, flatten(spec.inputs, node.inputs)))
    count = len(list(flatten(spec.outputs, node.output_dtypes())))
    flat = eager_attrs(attrs, op.types)
    return internals.run_eagerly(spec.name, count, inputs, flat, node.name)
