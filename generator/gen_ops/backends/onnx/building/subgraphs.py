"""Traces the Python functions that are given for subgraphs."""

from collections.abc import Collection, Sequence
from typing import Any

import onnx

from ....runtime import Node as Call
from ....runtime.toolkit import (
    ANY,
    can_hold,
    dtype_family,
    flatten,
    must_be,
    suggested_dtype,
)
from ..graph import ir
from ..schema.dtypes import DTYPES, dtype_of_type, element_of, type_proto
from ..schema.protos import tensor_proto
from ..schema.registry import key_of
from .builder import GraphBuilder
from .handle import holds_values, operand_for
from .lists import to_value
from .value import Value


def trace(call: Call, builder: GraphBuilder) -> dict[str, ir.Graph]:
    """Calls each attr that is a function inside a new graph. Returns the graphs by attr."""
    functions = {attr: value for attr, value in call.attrs.items() if callable(value)}
    graphs = {attr: ir.Graph(builder.graph) for attr in functions}
    results = {}
    for attr, graph in graphs.items():
        for dtype, shape in _input_types(call):
            value = ir.Value(graph, dtype, len(builder.nodes))
            value.declared = type_proto(dtype, shape)
            graph.inputs.append(builder.name(value, f"{attr}_input"))
        with builder.inside(graph), builder.backend:
            result = functions[attr](*(Value(builder, value) for value in graph.inputs))
        if result is None:
            raise TypeError(f"{call.spec.function}(): {attr} must return its outputs")
        results[attr] = [*result] if isinstance(result, (list, tuple)) else [result]
    # Results are converted last, as a number in one branch takes the other's dtype.
    for attr, graph in graphs.items():
        with builder.inside(graph):
            for index, result in enumerate(results[attr]):
                if holds_values(result):
                    result = to_value(result, ANY, builder)
                elif not isinstance(result, (Value, onnx.TensorProto)):
                    dtype = _result_dtype(call, index, results.values())
                    result = _as_tensor(
                        call, f"result {index} of {attr}", result, dtype
                    )
                graph.outputs.append(operand_for(call.spec, result, builder))
    return graphs


def _input_types(call: Call) -> Sequence[tuple[str, tuple[()] | None]]:
    """The dtype and shape of each input of the call's subgraph."""
    op = key_of(call.spec)
    if op in ("Loop", "Scan"):
        carried = [(value.dtype, None) for value in call.inputs[-1]]
        return [("int64", ()), ("bool", ()), *carried] if op == "Loop" else carried
    if op == "SequenceMap":
        values = flatten(call.spec.inputs, call.inputs)
        return [(element_of(value.dtype), None) for value in values]
    return []


def _as_tensor(call: Call, subject: str, data: Any, dtype: str) -> onnx.TensorProto:
    wanted = "a tensor" if dtype == ANY else f"{dtype} data"
    message = must_be(call.spec, subject, wanted, data)
    is_container = dtype != ANY and dtype_family(dtype) is None
    if is_container or not can_hold(dtype, suggested_dtype(data)):
        raise TypeError(message)
    try:
        return tensor_proto(data, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{message}: {error}") from None


def _result_dtype(call: Call, index: int, results: Collection[Sequence[Any]]) -> str:
    """The dtype that the op asks of each subgraph's result at `index`, or `any`."""
    op = key_of(call.spec)
    if op in ("Loop", "Scan"):
        carried: list[str] = [value.dtype for value in call.inputs[-1]]
        if op == "Loop":
            carried.insert(0, ANY)  # the condition, which has a check of its own
        else:
            del carried[len(carried) - call.attrs["num_scan_inputs"] :]
        return carried[index] if index < len(carried) else ANY
    if op != "If":
        return ANY
    for graph in call.attrs.values():
        if isinstance(graph, onnx.GraphProto) and index < len(graph.output):
            return dtype_of_type(graph.output[index].type)
    given = [branch[index] for branch in results if index < len(branch)]
    for value in given:
        if isinstance(value, Value):
            return value.dtype
        if isinstance(value, onnx.TensorProto):
            return DTYPES[value.data_type]
    return suggested_dtype(given)
