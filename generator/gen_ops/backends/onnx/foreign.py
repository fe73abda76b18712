"""Checks a model that has ops which onnx does not know: contrib ops, or the user's."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator, Mapping

import onnx

from ...runtime.toolkit import ANY, dtype_name
from .protos import type_proto
from .schemas import standard_schema
from .subgraphs import graphs_in, nodes_in

# The model may be meant for a later onnxruntime, or for one with the user's kernels.
_UNKNOWN_HERE = ("No Op registered", "not a registered", "Unrecognized attribute")


def _is_foreign(node: onnx.NodeProto) -> bool:
    return standard_schema(node.op_type, node.domain, None) is None


def standard_part(
    model: onnx.ModelProto, types: Mapping[str, onnx.TypeProto]
) -> onnx.ModelProto:
    """A copy in which the results of foreign ops are inputs, of these `types`.

    ONNX's inference reports no error that comes after an op that it does not know.
    """
    part = onnx.ModelProto()
    part.CopyFrom(model)
    untyped: set[str] = set()

    def prune(graph: onnx.GraphProto) -> bool:
        """Returns whether the graph's outputs all have types still."""
        kept = []
        for node in graph.node:
            if (
                not _is_foreign(node)
                and all(
                    untyped.isdisjoint(n.input)
                    for n in (node, *nodes_in(graphs_in(node.attribute)))
                )
                and all(map(prune, graphs_in(node.attribute)))
            ):
                kept.append(node)
                continue
            for name in filter(None, node.output):
                if name in types:
                    part.graph.input.add(name=name, type=types[name])
                else:
                    untyped.add(name)
        del graph.node[:]
        graph.node.extend(kept)
        return untyped.isdisjoint(info.name for info in graph.output)

    prune(part.graph)
    return part


@contextlib.contextmanager
def out_of_the_default_domain(model: onnx.ModelProto, ops: set[str]) -> Iterator[None]:
    """onnx.checker refuses the `ops` that onnxruntime adds there, so they move for it."""
    nodes = nodes_in([model.graph]) if ops else ()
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


def ask_onnxruntime(model: onnx.ModelProto) -> list[onnx.TypeProto]:
    """The outputs' types, if it can tell. It infers its own ops only in a session."""
    try:
        runtime = importlib.import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.graph_optimization_level = (
            runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        )
        options.add_session_config_entry("session.disable_prepacking", "1")
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        data = model.SerializeToString()
        session = runtime.InferenceSession(data, options, ["CPUExecutionProvider"])
        outputs = session.get_outputs()
    except Exception as error:  # noqa: BLE001 - its errors share no other base
        text = str(error)
        marks = ("InferenceError", "Type Error", "INVALID_GRAPH")
        if any(m in text for m in marks) and not any(m in text for m in _UNKNOWN_HERE):
            raise onnx.shape_inference.InferenceError(text) from None
        return []  # it may only lack a kernel that another device has
    # It reports an unknown rank as it does a scalar.
    return [type_proto(dtype_name(o.type) or ANY, o.shape or None) for o in outputs]
