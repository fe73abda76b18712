"""Hands checked calls to TensorFlow's runtime or to the graph under construction."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Mapping, Sequence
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
from ...runtime.spec import OpSpec
from ..arrays import to_array
from . import attrs as forms
from . import internals
from .internals import EagerTensor, eager_context, run_fast
from .libraries import load_once
from .shortcuts import NARROW_INTEGERS, Shortcut, shortcut_for, signature

_MAX_SHORTCUTS = 10_000


def _is_ours(module: ModuleType) -> bool:
    runtime = Package.__module__.rpartition(".runtime")[0]
    is_generated = isinstance(getattr(module, "__dict__", {}).get("_PACKAGE"), Package)
    return is_generated or module.__name__.startswith(f"{runtime}.")


internals.exempt_from_autograph(_is_ours)


class TensorFlowBackend(Backend):
    def __init__(self) -> None:
        self._op_defs: dict[OpSpec, Any] = {}
        self._shortcuts: dict[tuple[Any, ...], Shortcut] = {}

    def dtype_of(self, value: Any) -> str | None:
        if isinstance(value, (tf.Tensor, tf.Variable)):
            return str(value.dtype.base_dtype.name)
        return None

    def convert(self, value: Any, dtype: str) -> Any:
        if dtype == "resource":
            return getattr(value, "handle", value)
        if dtype in NARROW_INTEGERS and not guess(value).firm:
            value = to_array(value, dtype)  # TensorFlow would wrap 300 round to 44
        elif isinstance(value, TensorValue):
            return tf.constant(
                list(value.values), forms.dtype_named(dtype), value.shape
            )
        return tf.convert_to_tensor(
            value, None if dtype == ANY else forms.dtype_named(dtype)
        )

    def supports(self, spec: OpSpec) -> bool:
        try:
            self._op_def(spec)
        except (OSError, NotImplementedError):
            return False
        return True

    def _op_def(self, spec: OpSpec) -> Any:
        if spec not in self._op_defs:
            libraries = spec.package.libraries if spec.package else ()
            failures = [why for why in map(load_once, libraries) if why]
            op_def = internals.registered_op(spec.name)
            if op_def is None and failures:
                raise OSError(f"{spec.function}(): {'; '.join(failures)}")
            if op_def is None:
                raise NotImplementedError(
                    f"{spec.function}(): TensorFlow {tf.__version__} has no op {spec.name}; "
                    "if it is a custom op, generate with --library"
                )
            self._op_defs[spec] = op_def
        return self._op_defs[spec]

    def _call(
        self,
        spec: OpSpec,
        inputs: Sequence[Any],
        attrs: dict[str, Any],
        name: str | None,
        output_count: int | None,
    ) -> Any:
        context = eager_context()
        if context is None:
            return super()._call(spec, inputs, attrs, name, output_count)
        key = signature(spec, inputs)
        shortcut = self._shortcuts.get(key)
        if shortcut is not None and (name is None or type(name) is str):
            settable, fixed, constants = shortcut
            arguments = [context, spec.name, name, *inputs, *fixed]
            try:
                if len(attrs) != len(settable):
                    raise KeyError
                for attr, form in settable:
                    arguments += attr, form(attrs[attr]) if form else attrs[attr]
                for index, number in constants:
                    arguments[index + 3] = EagerTensor(
                        inputs[index], context.device_name, number
                    )
                result = run_fast(*arguments)
            except internals.KernelFailed as error:
                internals.raise_public_error(error, name)
            except (
                KeyError,
                TypeError,
                ValueError,
                OverflowError,
                internals.FastPathDeclined,
            ):
                pass  # nothing has run; the long way says what is wrong, if anything is
            else:
                return result if len(spec.outputs) < 2 else spec._pack(result)

        node = bind(spec, inputs, attrs, name, output_count, self)
        result = spec._pack(self._perform(node))
        if spec in self._op_defs and spec.inferred.isdisjoint(attrs):
            self._learn(key, node)
        return result

    def _learn(self, key: tuple[Any, ...], node: Node) -> None:
        known = {attr.name for attr in self._op_defs[node.spec].attr}
        if len(self._shortcuts) < _MAX_SHORTCUTS and known.issuperset(node.attrs):
            unknown = {
                n: v for n, v in self._attrs(node).items() if n not in node.attrs
            }
            shortcut = shortcut_for(node, _eager_attrs(unknown))
            if shortcut is not None:
                self._shortcuts[key] = shortcut

    def _attrs(self, node: Node) -> dict[str, tuple[Any, str]]:
        """Values and types for this TensorFlow, whose op may be older or newer than ours."""
        given = dict(node.attrs)
        attrs = {}
        for attr in self._op_def(node.spec).attr:
            name, attr_type = attr.name, attr.type
            if name in given:
                attrs[name] = self._traced(given.pop(name), node, name), attr_type
            elif attr.HasField("default_value"):
                attrs[name] = forms.from_proto(attr.default_value, attr_type), attr_type
        for name, value in given.items():
            if value != node.spec.attr[name].default:
                raise ValueError(
                    f"{node.spec.function}(): in TensorFlow {tf.__version__}, "
                    f"{node.op} has no attr {name!r}"
                )
        return attrs

    def _traced(self, value: Any, node: Node, name: str) -> Any:
        attr = node.spec.attr[name]
        if "func" not in attr.type:
            return value
        if attr.is_list:
            return [forms.concrete(item, node, attr.param, self) for item in value]
        return forms.concrete(value, node, attr.param, self)

    def execute(self, node: Node) -> Any:
        spec, attrs = node.spec, self._attrs(node)
        with tf.device(node.device) if node.device else contextlib.nullcontext():
            if eager_context() is None:
                operation, outputs = self._add_to_graph(node, attrs)
            else:
                operation, outputs = None, self._run(node, attrs)
        if not spec.outputs:
            return operation
        rest = iter(outputs)
        return spec._pack(
            [
                [next(rest) for _ in dtypes] if isinstance(dtypes, list) else next(rest)
                for dtypes in node.output_dtypes()
            ]
        )

    def _run(self, node: Node, attrs: Mapping[str, tuple[Any, str]]) -> list[Any]:
        spec = node.spec
        for arg in (*spec.inputs, *spec.outputs):
            if arg.ref:
                raise RuntimeError(
                    f"{spec.function}(): {arg.param} is a ref, which needs a tf.Graph; "
                    "TensorFlow cannot run such an op eagerly"
                )
        if any("tensor" in attr_type for _, attr_type in attrs.values()):
            # The eager runtime cannot set a tensor attr, but it can call a graph that does.
            graph = tf.function(
                lambda: self._add_to_graph(node, attrs)[1], autograph=False
            )
            return list(graph.get_concrete_function()())
        inputs = [
            tf.convert_to_tensor(value) for value in flatten(spec.inputs, node.inputs)
        ]
        count = len(list(flatten(spec.outputs, node.output_dtypes())))
        return internals.run_eagerly(
            spec.name, count, inputs, _eager_attrs(attrs), node.name
        )

    def _add_to_graph(
        self, node: Node, attrs: Mapping[str, tuple[Any, str]]
    ) -> tuple[Any, list[Any]]:
        spec = node.spec
        graph = internals.graph_of(list(flatten(spec.inputs, node.inputs)))
        inputs, types, references = [], [], []
        for arg, entry in zip(spec.inputs, node.inputs):
            for value in flatten([arg], [entry]):
                if arg.ref:
                    value = internals.reference_to(value)
                    references.append(value)
                    if value.dtype == value.dtype.base_dtype:
                        wanted = "a mutable tensor, such as a TensorFlow 1 variable"
                        raise TypeError(
                            f"{spec.function}(): {arg.param} must be {wanted}"
                        )
                elif not tf.is_symbolic_tensor(value):
                    value = tf.convert_to_tensor(value)
                inputs.append(value)
                types.append(value.dtype if arg.ref else value.dtype.base_dtype)
        protos = {
            name: forms.to_proto(*typed, node, graph) for name, typed in attrs.items()
        }
        name = node.name or spec.name.lstrip("_")
        with contextlib.ExitStack() as stack:
            for reference in references:
                stack.enter_context(graph.colocate_with(reference))
            return internals.add_to_graph(
                graph, self._op_def(spec), inputs, types, protos, name
            )


def _eager_attrs(attrs: Mapping[str, tuple[Any, str]]) -> tuple[Any, ...]:
    def convert(value: Any, attr_type: str) -> Any:
        form = forms.eager_form(attr_type)
        return form(value) if form else value

    return tuple(
        itertools.chain(*((name, convert(*typed)) for name, typed in attrs.items()))
    )
