"""Makes ONNX's tensors and attributes, and looks into nested messages."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray
from onnx import (
    AttributeProto,
    GraphProto,
    NodeProto,
    TensorProto,
    helper,
    numpy_helper,
)

from ....runtime import AttrSpec
from ....runtime.toolkit import ANY, dtype_name, fits
from ...arrays import to_array
from .dtypes import DTYPES, number_of, type_proto

# For each attr kind, ONNX's types for one and for a list. It stores the rest as ints.
_STORED_AS = {
    "string": (AttributeProto.STRING, AttributeProto.STRINGS),
    "int": (AttributeProto.INT, AttributeProto.INTS),
    "float": (AttributeProto.FLOAT, AttributeProto.FLOATS),
    "tensor": (AttributeProto.TENSOR, AttributeProto.TENSORS),
    "func": (AttributeProto.GRAPH, AttributeProto.GRAPHS),
    "sparse_tensor": (AttributeProto.SPARSE_TENSOR, AttributeProto.SPARSE_TENSORS),
    "type_proto": (AttributeProto.TYPE_PROTO, AttributeProto.TYPE_PROTOS),
}
ATTR_TYPES: dict[int, str] = {
    **{one: kind for kind, (one, _) in _STORED_AS.items()},
    **{many: f"list({kind})" for kind, (_, many) in _STORED_AS.items()},
}
"""How a definition spells each of ONNX's attribute types."""
PLAIN_TYPES = {*_STORED_AS["string"], *_STORED_AS["int"], *_STORED_AS["float"]}
"""The attribute types that hold no message."""


def array_of(tensor: TensorProto) -> NDArray[Any]:
    refuse_external_data([tensor])
    if tensor.data_type == TensorProto.STRING:  # `to_array` would insist on UTF-8
        return np.array(list(tensor.string_data), object).reshape(tensor.dims)
    return numpy_helper.to_array(tensor)


def tensor_proto(value: Any, dtype: str = ANY) -> TensorProto:
    if isinstance(value, TensorProto):
        if dtype in (ANY, DTYPES.get(value.data_type)):
            return copy.deepcopy(value)
        value = array_of(value)
    return numpy_helper.from_array(to_array(value, dtype))


def attribute(attr: AttrSpec, value: Any) -> AttributeProto:
    """Makes an attribute of the declared type, which `[]` or `2` alone would not show."""
    kind, is_list = attr.kind, attr.is_list
    if kind == "shape" and not is_list and value is not None:
        is_list, value = True, [-1 if size is None else size for size in value]
    one, many = _STORED_AS.get(kind, _STORED_AS["int"])
    value = [_item(item, kind) for item in value] if is_list else _item(value, kind)
    return helper.make_attribute(attr.name, value, attr_type=many if is_list else one)


def _item(value: Any, kind: str) -> Any:
    if kind == "type":
        return number_of(value)
    if kind == "float" and not fits(value, "float32"):
        raise ValueError("ONNX stores floats in 32 bits")
    if kind == "tensor":
        return tensor_proto(value)
    if kind == "type_proto" and isinstance(value, str):
        return type_proto(dtype_name(value) or value)
    return int(value) if kind == "bool" else value


def messages_in(messages: Iterable[Message]) -> Iterator[Message]:
    """These messages, and all that are nested in them."""
    for message in messages:
        yield message
        if not isinstance(message, TensorProto):  # listing its fields copies its data
            for field, value in message.ListFields():
                if field.message_type:
                    is_one = isinstance(value, Message)
                    yield from messages_in([value] if is_one else value)


def refuse_external_data(messages: Iterable[Message]) -> None:
    """Raises for a tensor whose data is in a file, as it does not say in which folder."""
    for each in messages_in(messages):
        if isinstance(each, TensorProto) and each.data_location == each.EXTERNAL:
            raise ValueError(
                f"the data of {each.name!r} is in a file that was not read; load the "
                "model with onnx.load(path), or use numpy_helper.to_array(tensor, folder)"
            )


def graphs_in(attributes: Iterable[AttributeProto]) -> Iterator[GraphProto]:
    for each in attributes:
        if each.type == each.GRAPH:
            yield each.g
        yield from each.graphs


def all_nodes(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """These nodes, and those of their subgraphs at any depth."""
    for node in nodes:
        yield node
        for graph in graphs_in(node.attribute):
            yield from all_nodes(graph.node)


def rename_values(
    graph: GraphProto, own: Callable[[str], str], outer: Callable[[str], str]
) -> None:
    """Renames the values that a graph or its subgraphs define by `own`, others by `outer`."""
    sources: list[Any] = [*graph.input, *graph.initializer]
    sources += [each.values for each in graph.sparse_initializer]
    defined = [each.name for each in sources]
    defined += [name for node in graph.node for name in node.output if name]
    new = {name: own(name) for name in dict.fromkeys(defined)}

    def renamed(name: str) -> str:
        return new[name] if name in new else name and outer(name)

    for stale in [info for info in graph.value_info if info.name not in new]:
        graph.value_info.remove(stale)
    for each in (*sources, *graph.value_info, *graph.output):
        each.name = renamed(each.name)
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = list(map(renamed, names))
        for inner in graphs_in(node.attribute):
            rename_values(inner, own, renamed)
