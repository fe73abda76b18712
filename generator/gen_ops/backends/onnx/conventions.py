"""What ONNX says about a few ops only in prose, so that no schema can tell it."""

from __future__ import annotations

import math
from collections.abc import Mapping

import onnx

from ...runtime import ArgSpec, Node
from ...runtime.toolkit import ANY, flatten
from .protos import type_proto
from .structure import Body, Value


def _is(node: Node, op: str) -> bool:
    return node.op == op and node.spec.domain in ("", "ai.onnx")


def body_inputs(node: Node) -> list[onnx.TypeProto]:
    """The types that a subgraph of this node is called with."""
    if _is(node, "Loop") or _is(node, "Scan"):
        carried = [type_proto(value.dtype) for value in node.inputs[-1]]
        counters = [type_proto("int64", []), type_proto("bool", [])]
        return counters + carried if _is(node, "Loop") else carried
    if _is(node, "SequenceMap"):
        dtypes = [value.dtype for value in flatten(node.spec.inputs, node.inputs)]
        return [type_proto(d[4:-1] if d.startswith("seq(") else d) for d in dtypes]
    return []


def output_count(node: Node, bodies: Mapping[str, Body]) -> int | None:
    """The length of a variadic output, if the call fixes it."""
    graphs = [a for a in node.attrs.values() if isinstance(a, onnx.GraphProto)]
    counts = {len(body.outputs) for body in bodies.values()} | {
        len(g.output) for g in graphs
    }
    if len(counts) > 1:
        raise ValueError(
            f"{node.spec.function}(): its subgraphs must return as many values as each other"
        )
    if _is(node, "Loop") and bodies:
        results, carried = bodies["body"].outputs, len(node.inputs[-1])
        if len(results) <= carried or results[0].dtype not in ("bool", ANY):
            raise ValueError(
                f"{node.spec.function}(): body must return whether to go on, then the "
                f"{carried} carried values, then any scan outputs"
            )
    if counts:
        return counts.pop() - _is(node, "Loop")  # whose first is the condition
    return _split_count(node) if _is(node, "Split") else None


def _split_count(node: Node) -> int | None:
    sizes: Value | None = node.inputs[1] if len(node.inputs) > 1 else None
    if sizes is None:
        if "split" in node.attrs:
            return len(node.attrs["split"])
        if "num_outputs" in node.spec.attr and node.output_count is not None:
            node.attrs.setdefault("num_outputs", node.output_count)
        return node.attrs.get("num_outputs")
    if sizes._constant is not None:
        return math.prod(sizes._constant.dims)
    dims = sizes._stated.tensor_type.shape.dim if sizes._stated else ()
    return next((dim.dim_value for dim in dims if dim.dim_value), None)


def needs_output(node: Node, output: ArgSpec) -> bool:
    """Whether an optional output must be there even if nothing uses it."""
    if _is(node, "BatchNormalization"):
        return bool(node.attrs.get("training_mode"))
    if node.spec.key == "com.microsoft::EmbedLayerNormalization":
        return output.name == "mask_index" and node.attrs.get("mask_index_type") != 0
    # Attention kernels work in these; without them, some ignore the cache in silence.
    return output.name.startswith("present") and any(
        arg.name.startswith("past") and value is not None
        for arg, value in zip(node.spec.inputs, node.inputs)
    )
