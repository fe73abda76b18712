"""Turns one checked call into a step of the model."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import onnx

from ...runtime import Node, OpSpec
from ...runtime.toolkit import ANY, convert_scalars
from . import conventions, lists, nodes, protos, schemas, subgraphs
from .attributes import attributes_of
from .draft import Draft
from .structure import Body, Step, Value

_NO_BODIES: Mapping[str, Body] = {}


def add(node: Node, draft: Draft) -> Any:
    """Gives the outputs as `Backend.execute` must."""
    spec = node.spec
    inputs = inputs_of(node, draft)
    bodies = _NO_BODIES
    if functions := {k: value for k, value in node.attrs.items() if callable(value)}:
        bodies = _trace(functions, node, draft)
    if conventions.is_special(spec):
        _follow_conventions(node, inputs, bodies, draft)
    step = draft.step(spec, node.name, inputs, attributes_of(node, bodies), bodies)
    if step.attributes and any(subgraphs.graphs_in(step.attributes)):
        find = functools.partial(draft.named, context=f"{spec.function}()")
        # The kernel of another op may know a subgraph's values by their names.
        draft.capture(step, find, keeps_names=not schemas.is_standard(spec))
    results = _make_outputs(node, step, draft)
    draft.append(step)
    for value in step.outputs:
        if value.dtype == ANY:
            value.dtype = draft.shapes.fact_of(value).dtype
    return tuple(results) if len(results) > 1 else next(iter(results), None)


def inputs_of(node: Node, draft: Draft) -> list[Any]:
    """As the node will list them, with None for an absent one."""
    spec, inputs = node.spec, []
    convert_scalars(node, draft.backend)
    for arg, entry in zip(spec.inputs, node.inputs):
        for value in (entry or ()) if arg.is_list else (entry,):
            is_at_hand = type(value) is Value and value._body is draft.body
            is_ready = is_at_hand or value is None
            inputs.append(value if is_ready else _operand(value, spec, draft))
    return inputs


def _operand(value: Any, spec: OpSpec, draft: Draft) -> Value:
    if not isinstance(value, Value):
        return draft.constant(value)
    if value._constant is not None and value._stated is None:
        # A nameless constant, which a tape brings from the model it was made for.
        is_here = draft.body.sees(value._body)
        return value if is_here else draft.constant(value._constant)
    return draft.visible(value, f"{spec.function}()")


def _follow_conventions(
    node: Node, inputs: list[Any], bodies: Mapping[str, Body], draft: Draft
) -> None:
    spec = node.spec
    # `preferred_dtype` cannot see an exponent that is itself a Python number.
    if conventions.would_truncate(spec, inputs):
        base, exponent = inputs
        inputs[0] = draft.constant(base._constant, exponent.dtype)
        node.attrs[spec.inputs[0].type] = exponent.dtype
    for at in conventions.vector_inputs(spec):
        if inputs[at] is not None:
            inputs[at] = lists.as_vector(inputs[at], draft)
    if bodies and conventions.needs_scalar_condition(node, inputs):
        with draft.backend:
            inputs[1] = nodes.add("Squeeze", inputs[1])
    if any(arg.variadic for arg in spec.outputs):
        conventions.fix_output_count(node, bodies)


def _make_outputs(node: Node, step: Step, draft: Draft) -> list[Any]:
    results: list[Any] = []
    made: list[Value] = []
    for arg, dtypes in zip(node.spec.outputs, node.output_dtypes()):
        if isinstance(dtypes, list):
            first = len(made)
            made += [draft.output(d, step, at) for at, d in enumerate(dtypes, first)]
            results.append(made[first:])
        else:
            made.append(draft.output(dtypes, step, len(made)))
            results.append(made[-1])
            if arg.optional and not conventions.needs_output(node, arg):
                step.optional += (made[-1],)
    step.outputs = tuple(made)
    return results


def _trace(functions: Mapping[str, Any], node: Node, draft: Draft) -> dict[str, Body]:
    """Calls every function first, as one's results give dtypes to another's."""
    bodies = {attr: Body(draft, draft.body) for attr in functions}
    results = {}
    for attr, body in bodies.items():
        for stated in subgraphs.input_types(node):
            value = Value(body, "", protos.dtype_of_type(stated), stated)
            body.inputs.append(draft.add(value, f"{attr}_input"))
        with draft.inside(body, draft.prefix), draft.backend:
            result = functions[attr](*body.inputs)
        if result is None:
            raise TypeError(f"{node.spec.function}(): {attr} must return its outputs")
        results[attr] = [*result] if isinstance(result, (list, tuple)) else [result]
    for attr, body in bodies.items():
        with draft.inside(body, draft.prefix):
            for index, result in enumerate(results[attr]):
                if lists.holds_values(result):
                    result = lists.joined(result, ANY, draft)
                elif not isinstance(result, (Value, onnx.TensorProto)):
                    result = subgraphs.constant_result(node, attr, index, results)
                body.outputs.append(_operand(result, node.spec, draft))
    return bodies
