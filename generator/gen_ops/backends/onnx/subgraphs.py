"""What subgraphs take and return, and what a ready-made one reads from around it."""

from __future__ import annotations

from collections.abc import (
    Callable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from typing import Any

import onnx

from ...runtime import Node
from ...runtime.toolkit import ANY, flatten, must_be, suggested_dtype
from .literals import can_take
from .protos import DTYPES, dtype_of_type, element_of, tensor_proto, type_proto
from .schemas import key_of
from .structure import Value


def input_types(node: Node) -> list[onnx.TypeProto]:
    """The types that a subgraph of this node is called with."""
    op = key_of(node.spec)
    if op in ("Loop", "Scan"):
        carried = [type_proto(value.dtype) for value in node.inputs[-1]]
        counters = [type_proto("int64", []), type_proto("bool", [])]
        return counters + carried if op == "Loop" else carried
    if op == "SequenceMap":
        values = flatten(node.spec.inputs, node.inputs)
        return [type_proto(element_of(value.dtype)) for value in values]
    return []


def constant_result(
    node: Node, attr: str, index: int, results: Mapping[str, Sequence[Any]]
) -> onnx.TensorProto:
    """Data that the function `attr` returned, in the dtype that its place asks for."""
    data, dtype = results[attr][index], _result_dtype(node, index, results.values())
    wanted = "a tensor" if dtype == ANY else f"{dtype} data"
    message = must_be(node.spec, f"result {index} of {attr}", wanted, data)
    if dtype != ANY and not can_take(data, dtype):
        raise TypeError(message)
    try:
        return tensor_proto(data, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{message}: {error}") from None


def _result_dtype(node: Node, index: int, results: Iterable[Sequence[Any]]) -> str:
    """The dtype that the op asks of each subgraph's result at `index`, or `any`."""
    op = key_of(node.spec)
    if op in ("Loop", "Scan"):
        carried: list[str] = [value.dtype for value in node.inputs[-1]]
        if op == "Loop":
            carried.insert(0, ANY)  # the condition, which has a check of its own
        else:
            del carried[len(carried) - node.attrs["num_scan_inputs"] :]
        return carried[index] if index < len(carried) else ANY
    if op != "If":
        return ANY
    for graph in node.attrs.values():
        if isinstance(graph, onnx.GraphProto) and index < len(graph.output):
            return dtype_of_type(graph.output[index].type)
    given = [branch[index] for branch in results if index < len(branch)]
    for value in given:
        if isinstance(value, Value):
            return value.dtype
        if isinstance(value, onnx.TensorProto):
            return DTYPES[value.data_type]
    return suggested_dtype(given)


def graphs_in(attributes: Iterable[onnx.AttributeProto]) -> Iterator[onnx.GraphProto]:
    for attribute in attributes:
        if attribute.type == attribute.GRAPH:
            yield attribute.g
        yield from attribute.graphs


def nodes_in(graphs: Iterable[onnx.GraphProto]) -> Iterator[onnx.NodeProto]:
    """However deep they lie."""
    for graph in graphs:
        for node in graph.node:
            yield node
            yield from nodes_in(graphs_in(node.attribute))


def rename_values(
    graph: onnx.GraphProto, own: Callable[[str], str], outer: Callable[[str], str]
) -> None:
    """Renames the values that it or its subgraphs define by `own`, and the rest by `outer`."""
    tensors = [*graph.initializer, *(each.values for each in graph.sparse_initializer)]
    defined = [each.name for each in (*graph.input, *tensors)]
    defined += [name for node in graph.node for name in node.output if name]
    new = {name: own(name) for name in dict.fromkeys(defined)}

    def renamed(name: str) -> str:
        return new[name] if name in new else name and outer(name)

    for stale in [info for info in graph.value_info if info.name not in new]:
        graph.value_info.remove(stale)
    for each in (*infos_of(graph), *tensors):
        each.name = renamed(each.name)
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = list(map(renamed, names))
        for inner in graphs_in(node.attribute):
            rename_values(inner, own, renamed)


def infos_of(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    return [*graph.input, *graph.value_info, *graph.output]
