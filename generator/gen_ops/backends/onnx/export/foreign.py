"""Hides from ONNX's checks the ops that it does not know: contrib ops, or the user's."""

import contextlib
import copy
from collections.abc import Iterator

import onnx

from ....runtime.toolkit import ANY
from ..graph.serializing import Serializer
from ..schema.dtypes import type_proto
from ..schema.protos import all_nodes, graphs_in
from ..schema.registry import standard_schema


def is_foreign(node: onnx.NodeProto) -> bool:
    return standard_schema(node.op_type, node.domain, None) is None


def standard_part(model: onnx.ModelProto, serializer: Serializer) -> onnx.ModelProto:
    """A copy of the model, in which the outputs of foreign ops are inputs.

    ONNX's inference reports no error that comes after an op that it does not know.
    """
    typed = {serializer.name_of(v): v for v in serializer.used if v.dtype != ANY}
    part = copy.deepcopy(model)
    untyped: set[str] = set()

    def prune(graph: onnx.GraphProto) -> bool:
        """Removes the nodes that cannot be inferred. Returns whether the outputs can be."""
        kept = []
        for node in graph.node:
            if (
                not is_foreign(node)
                and all(untyped.isdisjoint(each.input) for each in all_nodes([node]))
                and all(map(prune, graphs_in(node.attribute)))
            ):
                kept.append(node)
                continue
            for name in filter(None, node.output):
                if value := typed.get(name):
                    known = value.declared or type_proto(value.dtype)
                    part.graph.input.add(name=name, type=known)
                else:
                    untyped.add(name)
        del graph.node[:]
        graph.node.extend(kept)
        return untyped.isdisjoint(info.name for info in graph.output)

    prune(part.graph)
    return part


@contextlib.contextmanager
def out_of_the_default_domain(model: onnx.ModelProto, ops: set[str]) -> Iterator[None]:
    """In a `with`, moves onnxruntime's own `ops` to another domain, for onnx.checker."""
    nodes = all_nodes(model.graph.node) if ops else ()
    moved = [node for node in nodes if not node.domain and node.op_type in ops]
    count = len(model.opset_import)
    if moved:
        model.opset_import.add(domain="onnxruntime", version=1)
    for node in moved:
        node.domain = "onnxruntime"
    yield
    for node in moved:
        node.ClearField("domain")
    del model.opset_import[count:]
