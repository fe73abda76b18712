"""Writes a graph as a model, converts and checks it, and sets its IR version."""

from collections.abc import Iterator, Mapping

import onnx
from google.protobuf.message import EncodeError

from ....runtime.toolkit import ANY
from ..graph.constants import Constant
from ..graph.ir import Graph, Value
from ..graph.serializing import Serializer
from ..schema.dtypes import DTYPES, dtype_of_type
from ..schema.protos import PLAIN_TYPES, messages_in
from ..schema.registry import DTYPE_ATTRS
from ..shapes.cache import ShapeCache
from . import checking, conversion

# By a part of a dtype's name. A standard opset implies these, but a custom one does not.
_FIRST_IR_VERSION = {
    "seq(": 6,
    "optional(": 8,
    "sparse_tensor(": 8,
    "float8_e4": 9,
    "float8_e5": 9,
    "int4": 10,
    "float4": 11,
    "float8_e8": 12,
    "int2": 13,
    "float6_": 14,
}


def assemble(
    graph: Graph,
    name: str,
    outputs: Mapping[str, Value],
    new_names: Mapping[Value, str],
    shapes: ShapeCache,
) -> tuple[onnx.ModelProto, dict[str, Constant]]:
    """Returns the checked model, and the initializers that must still be added to it."""
    serializer = Serializer(new_names)
    model = serializer.write_graph(graph, name, outputs)
    conversion.convert(model, serializer, shapes)
    dtypes = " ".join(set(_dtypes_in(serializer)))
    for part, version in _FIRST_IR_VERSION.items():
        if part in dtypes:
            model.ir_version = max(model.ir_version, version)
    try:
        model = checking.checked(model, serializer, shapes, list(outputs.values()))
    except EncodeError:
        raise ValueError(
            "the nodes take more than protobuf's 2 GB; give large tensors to "
            "Model.initializer in place of attrs, and use Model.save"
        ) from None
    large = [each for each in serializer.constants.values() if each.is_large]
    if not large:
        return model, {}
    # The small constants are removed too, so that all can be added again in order.
    del model.graph.input[-len(large) :]
    del model.graph.initializer[: len(serializer.constants) - len(large)]
    return model, serializer.constants


def _dtypes_in(serializer: Serializer) -> Iterator[str]:
    """The dtypes of all values, and those in attributes and their subgraphs."""
    yield from {value.dtype for value in serializer.used}
    for nodes in serializer.nodes.values():
        yield from {value.dtype for node in nodes for value in node.outputs}
        for node in nodes:
            for each in node.attributes:
                if each.name in DTYPE_ATTRS or each.name in node.spec.type_attrs:
                    yield from (DTYPES.get(n, ANY) for n in (each.i, *each.ints))
                if each.type not in PLAIN_TYPES:
                    yield from map(_dtype_of_message, messages_in([each]))


def _dtype_of_message(message: object) -> str:
    if isinstance(message, onnx.TensorProto):
        return DTYPES.get(message.data_type, ANY)
    if isinstance(message, onnx.SparseTensorProto):
        return f"sparse_tensor({_dtype_of_message(message.values)})"
    return dtype_of_type(message) if isinstance(message, onnx.TypeProto) else ANY
