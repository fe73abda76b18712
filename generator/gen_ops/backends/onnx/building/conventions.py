"""Rules for a few ops that ONNX gives only in prose, and not in their schemas."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import onnx

from ....runtime import ArgSpec, OpSpec
from ....runtime import Node as Call
from ....runtime.toolkit import ANY, dtype_family, must_be
from ..graph import ir
from ..schema.dtypes import Shape, shape_of_type
from ..schema.registry import is_known, key_of
from ..shapes.infos import are_numbers
from .builder import GraphBuilder
from .handle import unwrap
from .nodes import add
from .value import Value

_VECTORS = {
    "ConstantOfShape": ("input",),
    "Expand": ("shape",),
    "Reshape": ("shape",),
    "Slice": ("starts", "ends", "steps"),
    "TopK": ("K",),
}


@functools.cache
def _vector_inputs(spec: OpSpec) -> tuple[int, ...]:
    """The positions of the inputs that must be vectors, and often have one item."""
    names = ("axes", *_VECTORS.get(key_of(spec), ())) if is_known(spec) else ()
    return tuple(at for at, arg in enumerate(spec.inputs) if arg.name in names)


@functools.cache
def apply_to(spec: OpSpec) -> bool:
    """Whether `apply` has anything to do for this op."""
    is_variadic = any(arg.variadic for arg in spec.outputs)
    return is_variadic or key_of(spec) == "Pow" or bool(_vector_inputs(spec))


def apply(
    call: Call, inputs: list[Any], graphs: Mapping[str, ir.Graph], builder: GraphBuilder
) -> None:
    """Changes `inputs` to what the op takes, and sets the length of a variadic output."""
    op = key_of(call.spec)
    if op == "Pow" and inputs[0].is_literal:
        # A Python int as the base would make the result an int. `preferred_dtype` cannot
        # prevent that if the exponent is a Python number too.
        base, exponent = inputs
        if (dtype_family(base.dtype), dtype_family(exponent.dtype)) == ("int", "float"):
            inputs[0] = builder.add_constant(base.constant.array(), exponent.dtype)
            call.attrs[call.spec.inputs[0].type] = exponent.dtype
    for at in _vector_inputs(call.spec):
        if inputs[at] is not None:
            inputs[at] = _as_vector(inputs[at], builder)
    if op == "Loop" and graphs and inputs[1] and _declared_shape(inputs[1]) != ():
        with builder.backend:  # the body takes the condition as a scalar
            inputs[1] = unwrap(add("Squeeze", Value(builder, inputs[1])))
    if any(arg.variadic for arg in call.spec.outputs):
        count = (
            _split_count(call, inputs) if op == "Split" else _result_count(call, graphs)
        )
        _set_output_count(call, count)


def _as_vector(value: ir.Value, builder: GraphBuilder) -> ir.Value:
    """Returns a scalar as a vector of one item, and any other value unchanged."""
    if value.constant and not value.declared:
        is_scalar = not value.constant.shape
        return (
            builder.add_constant(value.constant.array()[None]) if is_scalar else value
        )
    if builder.shapes.info_of(value).shape != ():
        return value
    with builder.backend:
        return unwrap(add("Reshape", Value(builder, value), [1]))


def _declared_shape(value: ir.Value) -> Shape | None:
    """A value's shape, if it is known without inference."""
    if value.constant:
        return value.constant.shape
    return shape_of_type(value.declared) if value.declared else None


def _set_output_count(call: Call, count: int | None) -> None:
    given = call.output_count
    if count is None:
        count = given
    elif given not in (None, count):
        wanted = f"{count}, as the rest of the call says"
        raise ValueError(must_be(call.spec, "output_count", wanted, given))
    if key_of(call.spec) == "Split" and count is not None and count < 1:
        raise ValueError(must_be(call.spec, "the number of parts", "at least 1", count))
    call.output_count = count


def _result_count(call: Call, graphs: Mapping[str, ir.Graph]) -> int | None:
    """How many outputs the call's subgraphs give it. None if it has no subgraph."""
    name, is_loop = call.spec.function, key_of(call.spec) == "Loop"
    counts = {len(graph.outputs) for graph in graphs.values()}
    counts |= {len(a.output) for a in call.attrs.values() if type(a) is onnx.GraphProto}
    if len(counts) > 1:
        raise ValueError(
            f"{name}(): its subgraphs must return as many values as each other"
        )
    if is_loop and graphs:
        results, carried = graphs["body"].outputs, len(call.inputs[-1])
        if len(results) <= carried or results[0].dtype not in ("bool", ANY):
            raise ValueError(
                f"{name}(): body must return whether to go on, then the "
                f"{carried} carried values, then any scan outputs"
            )
    if is_loop and counts:
        return counts.pop() - 1  # the first result is the condition
    return counts.pop() if counts else None


def _split_count(call: Call, inputs: list[Any]) -> int | None:
    if len(inputs) > 1 and inputs[1] is not None:
        shape: Any = _declared_shape(inputs[1])
        return math.prod(shape) if shape is not None and are_numbers(shape) else None
    if "split" in call.attrs:
        return len(call.attrs["split"])
    if "num_outputs" in call.spec.attr and call.output_count is not None:
        call.attrs.setdefault("num_outputs", call.output_count)
    return call.attrs.get("num_outputs")


def needs_output(call: Call, output: ArgSpec) -> bool:
    """Whether an optional output must be in the model even if nothing uses it."""
    if key_of(call.spec) == "BatchNormalization":
        return bool(call.attrs.get("training_mode"))
    if call.spec.key == "com.microsoft::EmbedLayerNormalization":
        return output.name == "mask_index" and call.attrs.get("mask_index_type") != 0
    # Attention kernels keep their cache in these, and some ignore `past` without them.
    return output.name.startswith("present") and any(
        arg.name.startswith("past") and value is not None
        for arg, value in zip(call.spec.inputs, call.inputs)
    )
