"""What ONNX says about a few ops only in prose, so that no schema can tell it."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence

import onnx

from ...runtime import ArgSpec, Node, OpSpec
from ...runtime.toolkit import ANY, dtype_family, must_be
from .schemas import is_known, key_of
from .structure import Body, Value

_VECTORS = {
    "ConstantOfShape": ("input",),
    "Expand": ("shape",),
    "Reshape": ("shape",),
    "Slice": ("starts", "ends", "steps"),
    "TopK": ("K",),
}


@functools.cache
def vector_inputs(spec: OpSpec) -> tuple[int, ...]:
    """The positions of the inputs that must be vectors, and often have one item."""
    names = ("axes", *_VECTORS.get(key_of(spec), ())) if is_known(spec) else ()
    return tuple(at for at, arg in enumerate(spec.inputs) if arg.name in names)


@functools.cache
def is_special(spec: OpSpec) -> bool:
    """Whether a convention may change a call's inputs, or its number of outputs."""
    is_variadic = any(arg.variadic for arg in spec.outputs)
    return is_variadic or key_of(spec) == "Pow" or bool(vector_inputs(spec))


def _is(node: Node, op: str) -> bool:
    return node.op == op and node.spec.domain in ("", "ai.onnx")


def fix_output_count(node: Node, bodies: Mapping[str, Body]) -> None:
    """Sets the length of a variadic output, if the call fixes it."""
    fixed = _output_count(node, bodies)
    if fixed is not None:
        if node.output_count not in (None, fixed):
            wanted = f"{fixed}, as the rest of the call says"
            raise ValueError(
                must_be(node.spec, "output_count", wanted, node.output_count)
            )
        node.output_count = fixed
    if _is(node, "Split") and node.output_count is not None and node.output_count < 1:
        raise ValueError(
            must_be(node.spec, "the number of parts", "at least 1", node.output_count)
        )


def _output_count(node: Node, bodies: Mapping[str, Body]) -> int | None:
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
        return math.prod(sizes._constant.shape)
    dims = sizes._stated.tensor_type.shape.dim if sizes._stated else ()
    return next((dim.dim_value for dim in dims if dim.dim_value), None)


def needs_scalar_condition(node: Node, inputs: Sequence[Value | None]) -> bool:
    """Whether a Loop's condition may have the shape [1], where its body takes a scalar."""
    condition = inputs[1] if _is(node, "Loop") else None
    if condition is None:
        return False
    if condition._constant is not None:
        return bool(condition._constant.shape)
    tensor = condition._stated.tensor_type if condition._stated else None
    return tensor is None or not tensor.HasField("shape") or bool(tensor.shape.dim)


def would_truncate(spec: OpSpec, inputs: Sequence[Value]) -> bool:
    """Whether a Pow has a Python int for its base, whose dtype its result would take."""
    if key_of(spec) != "Pow" or not inputs[0]._is_literal:
        return False
    return [dtype_family(value.dtype) for value in inputs] == ["int", "float"]


def has_all_outputs_or_one(spec: OpSpec) -> bool:
    return key_of(spec) == "BatchNormalization"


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
