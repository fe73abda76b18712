"""Converts nodes to the model's opset, where an inlined model has made the two differ."""

from collections.abc import Mapping

import onnx
from onnx import helper, version_converter

from ..graph.ir import Node
from ..graph.serializing import Serializer
from ..schema.dtypes import type_proto
from ..schema.protos import all_nodes, rename_values
from ..schema.registry import meaning_of, version_of
from ..schema.specs import InlinedSpec, UnversionedSpec
from ..shapes import infos
from ..shapes.cache import ShapeCache


def convert(model: onnx.ModelProto, serializer: Serializer, shapes: ShapeCache) -> None:
    versions = {entry.domain: entry.version for entry in model.opset_import}
    if "" not in versions or InlinedSpec not in map(type, serializer.specs):
        return
    by_name = {node.name: node for nodes in serializer.nodes.values() for node in nodes}

    def convert_graph(graph: onnx.GraphProto) -> None:
        protos: list[onnx.NodeProto] = []
        for proto in graph.node:
            node = by_name.get(proto.name)
            if node and node.subgraphs:
                for attribute in proto.attribute:
                    if attribute.name in node.subgraphs:
                        convert_graph(attribute.g)
            elif node and _is_outdated(proto, node, versions[""]):
                new = _converted(proto, node, versions, serializer, shapes)
                protos += new.node
                graph.initializer.extend(new.initializer)
                continue
            protos.append(proto)
        del graph.node[:]
        graph.node.extend(protos)

    convert_graph(model.graph)


def _is_outdated(proto: onnx.NodeProto, node: Node, version: int) -> bool:
    """Whether the node's op, or one in its subgraphs, means something else in `version`."""
    if isinstance(node.spec, UnversionedSpec) or proto.domain:
        return False
    own = version_of(node.spec)
    ops = {each.op_type for each in all_nodes([proto]) if not each.domain}
    return any(meaning_of(op, "", own) != meaning_of(op, "", version) for op in ops)


def _converted(
    proto: onnx.NodeProto,
    node: Node,
    versions: Mapping[str, int],
    serializer: Serializer,
    shapes: ShapeCache,
) -> onnx.GraphProto:
    """The nodes and initializers that replace one node."""
    own, version = version_of(node.spec), versions[""]
    opsets = [helper.make_opsetid(*pair) for pair in {**versions, "": own}.items()]
    model = onnx.ModelProto(ir_version=onnx.IR_VERSION, opset_import=opsets)
    model.graph.node.append(proto)
    inputs = {serializer.name_of(value): value for value in node.operands}
    for name, value in inputs.items():
        infos.add_input(model.graph, name, shapes.info_of(value))
    for name, value in zip(proto.output, node.outputs):
        if name:
            dtype, shape, _ = shapes.info_of(value)
            model.graph.output.add(name=name, type=type_proto(dtype, shape))
    try:
        graph = version_converter.convert_version(model, version).graph
    except (RuntimeError, ValueError, version_converter.ConvertError) as error:
        raise ValueError(
            f"{node.place}: this {proto.op_type} has opset {own}, and ONNX cannot convert "
            f"it to opset {version}; give the wrappers and inlined models one opset: {error}"
        ) from None
    added = [tensor for tensor in graph.initializer if tensor.name not in inputs]
    graph = onnx.GraphProto(node=graph.node, initializer=added)
    # The converter uses the same names for the helpers that it adds to each node.
    prefix = f"{node.name}/"
    rename_values(graph, lambda n: n if n in proto.output else prefix + n, lambda n: n)
    for at, new in enumerate(graph.node):
        new.name = node.name if at == len(graph.node) - 1 else f"{prefix}{at}"
    return graph
