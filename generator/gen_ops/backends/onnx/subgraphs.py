"""What subgraphs take and return, and what a ready-made one reads from around it."""

from __future__ import annotations

from collections.abc import (
    Callable,
    Iterable,
    Iterator,
    Mapping,
    MutableSequence,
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


def outer_names(attributes: Iterable[onnx.AttributeProto]) -> list[str]:
    """The names that subgraphs read and do not define."""
    return [names[at] for names, at in _outer_reads(attributes)]


def rename_outer(
    attributes: Iterable[onnx.AttributeProto], new: Mapping[str, str]
) -> None:
    for names, at in _outer_reads(attributes):
        names[at] = new.get(names[at], names[at])


def rename_all(graph: onnx.GraphProto, rename: Callable[[str], str]) -> None:
    """Changes every value's name, however deep it lies."""
    for info in infos_of(graph):
        info.name = rename(info.name)
    for tensor in (*graph.initializer, *(s.values for s in graph.sparse_initializer)):
        tensor.name = rename(tensor.name)
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [name and rename(name) for name in names]
        for inner in graphs_in(node.attribute):
            rename_all(inner, rename)


def drop_symbols(attributes: Iterable[onnx.AttributeProto]) -> None:
    """Makes the symbolic sizes in subgraphs unknown."""
    for graph in graphs_in(attributes):
        for info in infos_of(graph):
            for dim in info.type.tensor_type.shape.dim:
                dim.ClearField("dim_param")
        for node in graph.node:
            drop_symbols(node.attribute)


def infos_of(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    return [*graph.input, *graph.value_info, *graph.output]


def _outer_reads(
    attributes: Iterable[onnx.AttributeProto],
) -> Iterator[tuple[MutableSequence[str], int]]:
    for graph in graphs_in(attributes):
        own = {"", *(info.name for info in graph.input)}
        own.update(tensor.name for tensor in graph.initializer)
        own.update(sparse.values.name for sparse in graph.sparse_initializer)
        for node in graph.node:
            reads = [(node.input, at) for at in range(len(node.input))]
            for names, at in (*reads, *_outer_reads(node.attribute)):
                if names[at] not in own:
                    yield names, at
            own.update(node.output)
