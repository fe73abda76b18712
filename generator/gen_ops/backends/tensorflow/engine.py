"""Hands checked calls to TensorFlow's runtime or to the graph under construction."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import (
    Chain,
    Package,
    convert_scalars,
    flatten,
    must_be,
    require_loaded,
    shorten_traceback,
)
from . import direct, internals, libraries
from .attrs import concrete, eager_attrs, translated
from .dtypes import name_of
from .graphs import add_to_graph, grouped
from .internals import EagerTensor, eager_context
from .registry import RegisteredOp
from .values import to_handle, to_tensor


def _is_ours(module: ModuleType) -> bool:
    runtime = __name__.rpartition(".backends.")[0]
    is_generated = isinstance(getattr(module, "__dict__", {}).get("_PACKAGE"), Package)
    return is_generated or module.__name__.startswith(f"{runtime}.")


internals.exempt_from_autograph(_is_ours)


class TensorFlowBackend(Backend):
    def __init__(self) -> None:
        self._ops: dict[OpSpec, RegisteredOp] = {}

    def dtype_of(self, value: Any) -> str | None:
        if type(value) is EagerTensor:
            return name_of(internals.dtype_number(value))
        if isinstance(value, (tf.Tensor, tf.Variable)):
            return name_of(value.dtype.as_datatype_enum)
        return None

    def convert(self, value: Any, dtype: str) -> Any:
        return to_handle(value) if dtype == "resource" else to_tensor(value, dtype)

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        return translated(attr, value)

    def load_library(self, path: str) -> None:
        libraries.load_library(path)

    def supports(self, spec: OpSpec) -> bool:
        try:
            self._registered(spec)
        except (OSError, NotImplementedError):
            return False
        return True

    def _registered(self, spec: OpSpec) -> RegisteredOp:
        if spec not in self._ops:
            require_loaded(spec, self)
            self._ops[spec] = RegisteredOp(spec)
        return self._ops[spec]

    def direct_call(self, chain: Chain) -> Callable[..., Any] | None:
        return direct.direct_call(chain, self._registered(chain.spec))

    def execute(self, node: Node) -> Any:
        try:
            if node.device:
                with tf.device(node.device):
                    return self._execute(node)
            return self._execute(node)
        except Exception as error:
            shorten_traceback(error, "tensorflow")
            raise

    def _execute(self, node: Node) -> Any:
        spec, op = node.spec, self._registered(node.spec)
        if op.has_loose_inputs:
            _refuse_gaps(node)
            convert_scalars(node, self)
        attrs = op.attrs_of(node)
        if op.has_func_attr:
            self._trace_functions(node, attrs)
        context = eager_context()
        if context is None:
            operation, outputs = add_to_graph(node, op, attrs)
            return grouped(node.output_dtypes(), outputs) if spec.outputs else operation
        if op.has_ref:
            ref = next(arg for arg in (*spec.inputs, *spec.outputs) if arg.ref)
            raise RuntimeError(
                f"{spec.function}(): {ref.param} is a ref, which needs a tf.Graph; "
                "TensorFlow cannot run such an op eagerly"
            )
        if op.suits_fast_path and _are_all_there(node.inputs):
            flat = eager_attrs(attrs, op.types, skipped=op.inferred)
            try:
                return internals.run_fast(
                    context, spec.name, node.name, *node.inputs, *flat
                )
            except internals.KernelFailed as error:
                internals.raise_public_error(error, node.name)
            except internals.FastPathDeclined:
                pass
        outputs = _run(node, op, attrs)
        return grouped(node.output_dtypes(), outputs) if spec.outputs else None

    def _trace_functions(self, node: Node, attrs: dict[str, Any]) -> None:
        for attr in node.spec.attrs:
            if attr.kind == "func" and attr.name in attrs:
                trace = functools.partial(concrete, node=node, attr=attr, backend=self)
                old = attrs[attr.name]
                attrs[attr.name] = list(map(trace, old)) if attr.is_list else trace(old)


def _refuse_gaps(node: Node) -> None:
    for arg, entry in zip(node.spec.inputs, node.inputs):
        if arg.is_list and any(item is None for item in entry or ()):
            wanted = "a list without None, which TensorFlow cannot take"
            raise TypeError(must_be(node.spec, arg.param, wanted, entry))


def _are_all_there(inputs: tuple[Any, ...]) -> bool:
    """The fast path infers dtypes from inputs, which an absent or empty one lacks."""
    for value in inputs:
        if value is None or (type(value) is list and not value):
            return False
    return True


def _run(node: Node, op: RegisteredOp, attrs: Mapping[str, Any]) -> list[Any]:
    spec = node.spec
    if op.has_tensor_attr:
        # The eager runtime cannot set a tensor attr, but it can call a graph that does.
        graph = tf.function(lambda: add_to_graph(node, op, attrs)[1], autograph=False)
        return list(graph.get_concrete_function()())
    inputs = list(map(tf.convert_to_tensor, flatten(spec.inputs, node.inputs)))
    count = len(list(flatten(spec.outputs, node.output_dtypes())))
    flat = eager_attrs(attrs, op.types)
    return internals.run_eagerly(spec.name, count, inputs, flat, node.name)
