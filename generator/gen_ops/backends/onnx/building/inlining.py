"""Adds the nodes of an existing model, as if the user had called each."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import onnx

from ....runtime import ArgSpec, AttrSpec, NodeBuilder, OpSpec
from ....runtime import Node as Call
from ....runtime.toolkit import ANY, can_hold, suggested_dtype
from ..graph import ir
from ..schema import registry
from ..schema.dtypes import dtype_of_type, type_proto
from ..schema.protos import messages_in
from ..schema.specs import inlined_spec
from ..shapes import infos
from . import calls, functions
from .builder import GraphBuilder
from .value import Value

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
"""Inlining is one call of this op, so that a tape can replay it."""


def inline(
    model: onnx.ModelProto, given: Mapping[str, Any], builder: GraphBuilder
) -> dict[str, Value]:
    """Checks the arguments of `Model.inline`, and calls `INLINE`."""
    if not isinstance(model, onnx.ModelProto) or not model.graph.output:
        raise TypeError("inline(): takes a ModelProto with outputs, as onnx.load gives")
    if not isinstance(given, Mapping):
        raise TypeError("inline(): inputs must be a dict of names and values")
    graph = model.graph
    dtypes = {each.name: dtype_of_type(each.type) for each in graph.input}
    defaults = {tensor.name for tensor in graph.initializer}
    defaults.update(sparse.values.name for sparse in graph.sparse_initializer)
    problems = [f"it has no input {name!r}" for name in given if name not in dtypes]
    missing = [name for name in dtypes if name not in given and name not in defaults]
    if problems := problems + [f"{name!r} is missing" for name in missing]:
        raise ValueError(f"inline(): {problems[0]}; the model's inputs: {list(dtypes)}")
    values = []
    for name, data in given.items():
        if not isinstance(data, Value):
            if not can_hold(dtypes[name], own := suggested_dtype(data)):
                raise TypeError(f"inline(): {name!r} must be {dtypes[name]}, not {own}")
            data = builder.backend.convert(data, dtypes[name])
        values.append(data)
    call = NodeBuilder(INLINE).Input(values).Attr("model", model)
    outputs = call.Attr("names", list(given)).OutputCount(len(graph.output)).Finalize()
    return dict(zip([each.name for each in graph.output], outputs))


def execute(call: Call, builder: GraphBuilder) -> list[Value]:
    """Runs a call of `INLINE`."""
    model, inputs = call.attrs["model"], calls.inputs_of(call, builder)
    graph, opsets = functions.expanded(model)
    copier = _Copier([*graph.value_info, *model.graph.output], builder)
    copier.values.update(zip(call.attrs["names"], inputs))
    for each in model.graph.input:
        if each.name in copier.values:
            _check_input(each, builder.shapes.checked_info_of(copier.values[each.name]))
    for tensor in model.graph.initializer:
        if tensor.name not in copier.values:
            copier.add_constant(tensor.name, tensor)
    for sparse in model.graph.sparse_initializer:
        if (name := sparse.values.name) not in copier.values:
            node = onnx.helper.make_node("Constant", [], [name], sparse_value=sparse)
            copier.add_node(
                node, {"": registry.OLDEST_OPSET} | functions.opsets_of(model)
            )
    for node, own in zip(graph.node, opsets):
        copier.add_node(node, own)
    # An input that is also an output comes back as the object that was given.
    given = dict(zip(inputs, call.inputs[0]))
    outputs = map(copier.output, model.graph.output)
    return [given[v] if v in given else Value(builder, v) for v in outputs]


def _check_input(proto: onnx.ValueInfoProto, given: infos.ValueInfo) -> None:
    """Refuses other sizes too, since a model that relies on them would be wrong."""
    wanted, subject = infos.of_type(proto.type), f"inline(): {proto.name!r} must"
    if ANY not in (wanted.dtype, given.dtype) and wanted.dtype != given.dtype:
        raise TypeError(f"{subject} be {wanted.dtype}, not {given.dtype}")
    if wanted.shape is not None and given.shape is not None:
        pairs = filter(infos.are_numbers, zip(wanted.shape, given.shape))
        if len(wanted.shape) != len(given.shape) or any(a != b for a, b in pairs):
            raise ValueError(
                f"{subject} have the shape {wanted.shape}, not {given.shape}"
            )


class _Copier:
    """Copies nodes into the builder. `values` are keyed by the inlined model's names."""

    def __init__(
        self, typed: Sequence[onnx.ValueInfoProto], builder: GraphBuilder
    ) -> None:
        self.values: dict[str, ir.Value] = {}
        self._builder = builder
        self._infos = {each.name: infos.of_type(each.type) for each in typed}

    def add_constant(self, name: str, tensor: onnx.TensorProto) -> None:
        value = self._builder.add_initializer(tensor)
        self.values[name] = self._builder.name(value, self._builder.prefix + name)

    def add_node(self, proto: onnx.NodeProto, opsets: Mapping[str, int]) -> None:
        spec = inlined_spec(proto.op_type, proto.domain, tuple(opsets.items()))
        if spec.key == "Constant" and [a.name for a in proto.attribute] == ["value"]:
            self.add_constant(proto.output[0], proto.attribute[0].t)
            return
        inputs = [self._value(name) if name else None for name in proto.input]
        attributes = copy.deepcopy(list(proto.attribute))
        dtypes = [ANY] * len(proto.output)
        node = self._builder.add_node(
            spec, proto.name, inputs, attributes, {}, dtypes, self._value
        )
        if node.captured is not None:
            for each in messages_in(attributes):
                if isinstance(each, onnx.TensorShapeProto.Dimension):
                    # This model may use the symbol for another size.
                    each.ClearField("dim_param")
        for name, value in zip(proto.output, node.outputs):
            self.values[name] = value
            if not name:
                node.optional += (value,)
            if name in self._infos and not registry.is_standard(spec):
                _declare(value, infos.keep_symbols(self._infos[name], ()))

    def output(self, proto: onnx.ValueInfoProto) -> ir.Value:
        """Takes an output's dtype and rank from the model, and infers its sizes afresh."""
        value, declared = self._value(proto.name), infos.of_type(proto.type)
        if value.dtype == ANY and value.is_output:
            shape = declared.shape and (None,) * len(declared.shape)
            _declare(value, infos.ValueInfo(declared.dtype, shape))
            self._builder.shapes.invalidate(value)
            value.dtype = self._builder.shapes.info_of(value).dtype
        return value

    def _value(self, name: str) -> ir.Value:
        if name not in self.values:
            raise ValueError(f"inline(): the model reads {name!r} before defining it")
        return self.values[name]


def _declare(value: ir.Value, info: infos.ValueInfo) -> None:
    if info.dtype != ANY:
        value.dtype, value.declared = info.dtype, type_proto(info.dtype, info.shape)
