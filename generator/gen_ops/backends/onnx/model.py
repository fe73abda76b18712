"""The backend that collects calls into an ONNX model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import onnx

from ...runtime import ArgSpec, AttrSpec, Backend, Node, NodeBuilder, OpSpec
from ...runtime.toolkit import ANY, DTypeLike, convert_scalars
from . import comparisons, conventions, inference, literals, protos, schemas, subgraphs
from .attributes import attributes_of
from .draft import Draft
from .export import Export
from .own_ops import SQUEEZE
from .structure import Body, Comparison, Step, Value


class _Onnx(Backend):
    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        """ONNX knows dtypes by number."""
        if attr.kind != "type":
            return value
        if attr.is_list and isinstance(value, (list, tuple)):
            return list(map(protos.by_number, value))
        return protos.by_number(value)

    def preferred_dtype(
        self,
        spec: OpSpec,
        arg: ArgSpec,
        dtypes: Mapping[str, str],
        attrs: Mapping[str, Any],
    ) -> str | None:
        return literals.input_dtype(spec, arg.name, {**attrs, **dtypes})


class NoModel(_Onnx):
    """Where an ONNX package's calls go outside any model."""

    def execute(self, node: Node) -> NoReturn:
        raise RuntimeError(
            f"{node.spec.function}(): ONNX ops add nodes to a model; call it inside "
            f"`with Model() as m:` (from {__package__} import Model)"
        )


class Model(_Onnx):
    """Inside `with Model() as m:`, calls add nodes; `m.build` gives the ModelProto.

    `custom_domains` are those that the runtime will have kernels for. An op of any other
    domain that onnx and onnxruntime do not know is replaced by its decomposition, if any.
    """

    def __init__(
        self, name: str = "model", *, custom_domains: Iterable[str] = ()
    ) -> None:
        self._name = name
        self._custom_domains = frozenset(custom_domains)
        self._draft = Draft()

    def input(
        self,
        name: str,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """A graph input. In `shape`, a string is a symbolic size and None an unknown one."""
        stated, main = protos.stated_type(dtype, shape), self._draft.main
        value = Value(main, name, protos.dtype_of_type(stated), stated)
        main.inputs.append(self._draft.publish(value))
        return value

    def initializer(
        self, name: str, data: Any, dtype: DTypeLike | int | None = None
    ) -> Value:
        """A named constant, such as a weight."""
        wanted = ANY if dtype is None else protos.checked_dtype(dtype)
        tensor, main = protos.tensor_proto(data, wanted), self._draft.main
        stated = protos.stated_type(tensor.data_type, list(tensor.dims))
        value = Value(main, name, protos.dtype_of_type(stated), stated, tensor)
        main.constants.append(self._draft.publish(value))
        return value

    def declare(
        self,
        value: Value,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """States the type of a value where it cannot be inferred. Returns the value."""
        stated = protos.stated_type(dtype, shape)
        name = protos.dtype_of_type(stated)
        if self._use(value, "declare()").dtype not in (ANY, name):
            raise TypeError(f"declare(): {value.name!r} is {value.dtype}, not {name}")
        value.dtype, value._stated = name, stated
        return value

    def build(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        """The checked model that computes `outputs`, without the nodes they do not need."""
        if not isinstance(outputs, Mapping) or not outputs:
            raise TypeError(
                "build(): outputs must be a dict of names and values, not empty"
            )
        for name, value in outputs.items():
            self._use(value, f"build(): output {name!r}")
        export = Export(self._draft.names_for(outputs))
        model = export.model(self._draft.main, outputs, self._name)
        return inference.complete(model, export)

    def dtype_of(self, value: Any) -> str | None:
        if type(value) is Value:
            return value.dtype
        if isinstance(value, onnx.TensorProto):
            return protos.DTYPES.get(value.data_type)
        # A comparison goes by `convert`, which runs where the caller's tape is active.
        is_made = isinstance(value, Value) and not comparisons.is_pending(value)
        return value.dtype if is_made else None

    def convert(self, value: Any, dtype: str) -> Value:
        if not isinstance(value, Comparison):
            return self._draft.constant(value, dtype)
        if dtype not in (ANY, value.dtype):
            raise TypeError("a comparison gives bools")
        comparisons.make(value, self._draft)
        return value

    def supports(self, spec: OpSpec) -> bool:
        return spec.domain in self._custom_domains or schemas.is_known(spec)

    def execute(self, node: Node) -> Any:
        spec, draft = node.spec, self._draft
        inputs: list[Value | None] = []
        convert_scalars(node, self)
        for arg, entry in zip(spec.inputs, node.inputs):
            for value in (entry or ()) if arg.is_list else (entry,):
                inputs.append(None if value is None else self._operand(value, spec))
        if spec.name == "Pow":
            self._keep_fractions(node, inputs)
        functions = {k: value for k, value in node.attrs.items() if callable(value)}
        bodies = self._trace(functions, node) if functions else {}
        if bodies and conventions.needs_scalar_condition(node, inputs):
            with self:
                inputs[1] = NodeBuilder(SQUEEZE).Input(inputs[1]).Finalize()
        if any(arg.variadic for arg in spec.outputs):
            conventions.fix_output_count(node, bodies)
        name = draft.node_names.claim(node.name or spec.name)
        step = Step(spec, name, inputs, attributes_of(node, bodies), bodies)
        if step.attributes and any(subgraphs.graphs_in(step.attributes)):
            step.captured = draft.capture(step.attributes, f"{spec.function}()")
        results = self._make_outputs(node, step)
        if any(value.dtype == ANY for value in step.outputs):
            inference.settle_dtypes(step)
        draft.body.steps.append(step)
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def _keep_fractions(self, node: Node, inputs: list[Any]) -> None:
        # `preferred_dtype` cannot see an exponent that is itself a Python number.
        if conventions.would_truncate(node.spec, inputs):
            base, exponent = inputs
            inputs[0] = self._draft.constant(base._constant, exponent.dtype)
            node.attrs[node.spec.inputs[0].type] = exponent.dtype

    def _make_outputs(self, node: Node, step: Step) -> list[Any]:
        draft = self._draft

        def make(dtype: str) -> Value:
            value = draft.awaited
            if value is None:
                value = Value(draft.body, "", dtype)
            step.outputs.append(draft.add(value, f"{step.name}_{len(step.outputs)}"))
            return value

        results = [
            (
                [make(dtype) for dtype in dtypes]
                if isinstance(dtypes, list)
                else make(dtypes)
            )
            for dtypes in node.output_dtypes()
        ]
        for arg, result in zip(node.spec.outputs, results):
            if (
                arg.optional
                and isinstance(result, Value)
                and not conventions.needs_output(node, arg)
            ):
                step.optional += (result,)
        return results

    def _trace(self, functions: Mapping[str, Any], node: Node) -> dict[str, Body]:
        """Calls every function first, as one's results give dtypes to another's."""
        draft = self._draft
        bodies = {attr: Body(draft.body) for attr in functions}
        results = {}
        for attr, body in bodies.items():
            for stated in subgraphs.input_types(node):
                value = Value(body, "", protos.dtype_of_type(stated), stated)
                body.inputs.append(draft.add(value, f"{attr}_input"))
            with draft.inside(body), self:
                result = functions[attr](*body.inputs)
            if result is None:
                raise TypeError(
                    f"{node.spec.function}(): {attr} must return its outputs"
                )
            results[attr] = [*result] if isinstance(result, (list, tuple)) else [result]
        for attr, body in bodies.items():
            with draft.inside(body):
                for index, result in enumerate(results[attr]):
                    if not isinstance(result, (Value, onnx.TensorProto)):
                        result = subgraphs.constant_result(node, attr, index, results)
                    body.outputs.append(self._operand(result, node.spec))
        return bodies

    def _operand(self, value: Any, spec: OpSpec) -> Value:
        if type(value) is Value and value._body is self._draft.body:
            return value
        if not isinstance(value, Value):
            return self._draft.constant(value)
        if value._constant is not None and value._stated is None:
            # A nameless constant, which a tape brings from the model it was made for.
            return self._draft.constant(value._constant)
        return self._use(value, f"{spec.function}()")

    def _use(self, value: object, context: str) -> Value:
        if comparisons.is_pending(value):
            with self:
                comparisons.make(value, self._draft)
        return self._draft.visible(value, context)
