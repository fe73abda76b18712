"""Adds the nodes of an existing model, as if the user had called each."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import onnx

from ...runtime import ArgSpec, AttrSpec, NodeBuilder, OpSpec
from ...runtime.toolkit import ANY, can_hold, suggested_dtype
from . import facts, functions, schemas, subgraphs
from .draft import Draft
from .opsets import inlined_spec
from .protos import messages_in, type_proto
from .structure import Value

INLINE: OpSpec = OpSpec(
    "Inline",
    "inline",
    inputs=[ArgSpec("inputs", "T", mixed=True)],
    outputs=[ArgSpec("outputs", ANY, variadic=True)],
    attrs=[
        AttrSpec("T", "list(type)"),
        AttrSpec("model", "object(onnx.ModelProto)"),
        AttrSpec("names", "list(string)"),
    ],
)
"""The whole is one call, so that a tape can replay it."""


def call(
    model: onnx.ModelProto, given: Mapping[str, Any], draft: Draft
) -> dict[str, Value]:
    if not isinstance(model, onnx.ModelProto) or not model.graph.output:
        raise TypeError("inline(): takes a ModelProto with outputs, as onnx.load gives")
    if not isinstance(given, Mapping):
        raise TypeError("inline(): inputs must be a dict of names and values")
    graph = model.graph
    declared = {info.name: facts.of_type(info.type).dtype for info in graph.input}
    defaults = {tensor.name for tensor in graph.initializer}
    defaults.update(sparse.values.name for sparse in graph.sparse_initializer)
    unknown = [name for name in given if name not in declared]
    missing = [name for name in declared if name not in given and name not in defaults]
    if unknown or missing:
        problem = (
            f"it has no input {unknown[0]!r}"
            if unknown
            else f"{missing[0]!r} is missing"
        )
        raise ValueError(f"inline(): {problem}; the model's inputs: {list(declared)}")
    values = [
        _as_value(name, data, declared[name], draft) for name, data in given.items()
    ]
    builder = NodeBuilder(INLINE).Input(values).Attr("model", model)
    outputs = builder.Attr("names", list(given)).OutputCount(len(graph.output))
    return dict(zip([info.name for info in graph.output], outputs.Finalize()))


def _as_value(name: str, data: Any, dtype: str, draft: Draft) -> Value:
    if isinstance(data, Value):
        return data
    if not can_hold(dtype, suggested_dtype(data)):
        raise TypeError(
            f"inline(): {name!r} must be {dtype}, not {suggested_dtype(data)}"
        )
    return draft.backend.convert(data, dtype)


def add(
    model: onnx.ModelProto, inputs: Mapping[str, Value], draft: Draft
) -> list[Value]:
    for info in model.graph.input:
        if info.name in inputs:
            _check_input(info, inputs[info.name], draft)
    graph, opsets = functions.expanded(model)
    copier = _Copier([*graph.value_info, *model.graph.output], draft)
    copier.values.update(inputs)
    for tensor in model.graph.initializer:
        if tensor.name not in inputs:
            copier.add_constant(tensor.name, tensor)
    for sparse in model.graph.sparse_initializer:
        if (name := sparse.values.name) not in inputs:
            node = onnx.helper.make_node("Constant", [], [name], sparse_value=sparse)
            copier.add_node(
                node, {"": schemas.OLDEST_OPSET, **functions.opsets_of(model)}
            )
    for node, own in zip(graph.node, opsets):
        copier.add_node(node, own)
    return [copier.output(info) for info in model.graph.output]


def _check_input(info: onnx.ValueInfoProto, value: Value, draft: Draft) -> None:
    """A model may rely on its inputs' sizes, and then be wrong in silence."""
    wanted, given = facts.of_type(info.type), draft.shapes.checked_fact_of(value)
    if ANY not in (wanted.dtype, given.dtype) and wanted.dtype != given.dtype:
        raise TypeError(
            f"inline(): {info.name!r} must be {wanted.dtype}, not {given.dtype}"
        )
    if wanted.shape is not None and given.shape is not None:
        pairs = filter(facts.are_numbers, zip(wanted.shape, given.shape))
        if len(wanted.shape) != len(given.shape) or any(a != b for a, b in pairs):
            raise ValueError(
                f"inline(): {info.name!r} must have the shape {wanted.shape}, "
                f"not {given.shape}"
            )


class _Copier:
    """`values` are by their names in the model that is inlined."""

    def __init__(self, infos: Sequence[onnx.ValueInfoProto], draft: Draft) -> None:
        self.values: dict[str, Value] = {}
        self._draft = draft
        self._types = {info.name: facts.of_type(info.type) for info in infos}

    def add_constant(self, name: str, tensor: onnx.TensorProto) -> None:
        draft = self._draft
        self.values[name] = draft.add(draft.weight("", tensor), draft.prefix + name)

    def add_node(self, node: onnx.NodeProto, opsets: Mapping[str, int]) -> None:
        draft = self._draft
        spec = inlined_spec(node.op_type, node.domain, tuple(opsets.items()))
        if spec.key == "Constant" and [a.name for a in node.attribute] == ["value"]:
            self.add_constant(node.output[0], node.attribute[0].t)
            return
        step = draft.step(
            spec,
            node.name,
            [self._value(name) if name else None for name in node.input],
            copy.deepcopy(list(node.attribute)),
            {},
        )
        if any(subgraphs.graphs_in(step.attributes)):
            draft.capture(step, self._value, keeps_names=False)
            for each in messages_in(step.attributes):
                if isinstance(each, onnx.TensorShapeProto.Dimension):
                    each.ClearField("dim_param")  # the user's may mean another size
        step.outputs = tuple(
            draft.output(ANY, step, at) for at in range(len(node.output))
        )
        for name, value in zip(node.output, step.outputs):
            if not name:
                step.optional += (value,)
            self.values[name] = value
            if name in self._types and not schemas.is_standard(spec):
                _state(value, facts.with_only((), self._types[name]))
        draft.append(step)

    def output(self, info: onnx.ValueInfoProto) -> Value:
        """Its sizes are inferred afresh: the model's symbols are not the user's."""
        value, declared = self._value(info.name), facts.of_type(info.type)
        if value.dtype == ANY and value._is_computed:
            shape = declared.shape and (None,) * len(declared.shape)
            _state(value, facts.Fact(declared.dtype, shape))
            self._draft.shapes.forget(value)
            value.dtype = self._draft.shapes.fact_of(value).dtype
        return value

    def _value(self, name: str) -> Value:
        if name not in self.values:
            raise ValueError(
                f"inline(): the model reads {name!r} before anything gives it"
            )
        return self.values[name]


def _state(value: Value, fact: facts.Fact) -> None:
    if fact.dtype != ANY:
        value.dtype, value._stated = fact.dtype, type_proto(fact.dtype, fact.shape)
