"""Turns one checked call into a node."""

from collections.abc import Mapping
from typing import Any

from ....runtime import ArgSpec, OpSpec
from ....runtime import Node as Call
from ....runtime.toolkit import ANY, convert_scalars
from ..graph import ir
from ..schema.dtypes import type_proto
from ..schema.registry import is_known
from . import conventions, subgraphs
from .attributes import attributes_of
from .builder import GraphBuilder
from .handle import operand_for
from .value import Value

_NO_SUBGRAPHS: Mapping[str, ir.Graph] = {}


def execute(call: Call, builder: GraphBuilder) -> Any:
    """Adds the call's node, and returns its outputs as `Backend.execute` must."""
    spec, inputs, graphs = call.spec, inputs_of(call, builder), _NO_SUBGRAPHS
    if any(map(callable, call.attrs.values())):
        graphs = subgraphs.trace(call, builder)
    if conventions.apply_to(spec):
        conventions.apply(call, inputs, graphs, builder)
    attributes, dtypes = attributes_of(call, graphs), []
    by_arg = call.output_dtypes()
    for entry in by_arg:
        dtypes += entry if isinstance(entry, list) else [entry]
    node = builder.add_node(spec, call.name, inputs, attributes, graphs, dtypes)
    results: list[Any] = []
    outputs = iter(node.outputs)
    for arg, entry in zip(spec.outputs, by_arg):
        if arg.is_list:
            results.append([Value(builder, next(outputs)) for _ in entry])
        else:
            value = next(outputs)
            results.append(Value(builder, value))
            # A runtime infers the dtypes of a custom op's outputs from its inputs alone.
            if spec.domain and _is_set_by_attr(arg, spec) and not is_known(spec):
                value.declared = type_proto(value.dtype)
            if arg.optional and not conventions.needs_output(call, arg):
                node.optional += (value,)
    for value in node.outputs:
        if value.dtype == ANY:
            value.dtype = builder.shapes.info_of(value).dtype
    return results[0] if len(results) == 1 else tuple(results) or None


def _is_set_by_attr(output: ArgSpec, spec: OpSpec) -> bool:
    return output.type in spec.attr and output.type not in spec.inferred


def inputs_of(call: Call, builder: GraphBuilder) -> list[Any]:
    """The call's inputs as one list of the graph's values, with None for an absent one."""
    spec, inputs = call.spec, []
    convert_scalars(call, builder.backend)
    for arg, entry in zip(spec.inputs, call.inputs):
        for data in (entry or ()) if arg.is_list else (entry,):
            inputs.append(None if data is None else operand_for(spec, data, builder))
    return inputs
