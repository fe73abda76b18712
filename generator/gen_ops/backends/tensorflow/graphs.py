"""Adds a call to the graph under construction."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime.kinds import TensorValue
from ...runtime.node import Node, flatten
from ...runtime.spec import OpSpec
from . import internals
from .attrs import to_proto
from .internals import SymbolicTensor
from .registry import RegisteredOp

_PLAIN = frozenset((str, bytes, int, float, bool, type(None), tf.DType))


class Recipe(NamedTuple):
    """All that adding a node takes, kept from a call that has passed every check."""

    op_def: Any
    protos: dict[str, Any]
    output_dtypes: list[str | list[str]]


def likeness(
    spec: OpSpec, inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> tuple[list[Any], object]:
    """The input tensors, and a key shared by the calls that one recipe serves, or None."""
    tensors: list[Any] = []
    lengths = []
    for value in inputs:
        is_list = type(value) is list or type(value) is tuple
        tensors += value if is_list else (value,)
        lengths.append(len(value) if is_list else None)
    for tensor in tensors:
        if type(tensor) is not SymbolicTensor:
            return tensors, None
    for value in attrs.values():
        kind = type(value)
        if kind not in _PLAIN and not (
            kind in (list, tuple) and _PLAIN.issuperset(map(type, value))
        ):
            return tensors, None
    # As text, since `==` would take True for 1 and -0.0 for 0.0.
    return tensors, (spec, repr(attrs), *lengths, *map(internals.dtype_key, tensors))


def recipe_for(node: Node, op: RegisteredOp) -> Recipe | None:
    args = node.spec.inputs
    pairs = zip(flatten(args, node._given), flatten(args, node.inputs))
    if any(arg.ref for arg in args) or any(given is not used for given, used in pairs):
        return None
    protos = _protos(node, op, op.attrs_of(node), None)
    return Recipe(op.op_def, _needed(protos, op), node.output_dtypes())


def _needed(protos: dict[str, Any], op: RegisteredOp) -> dict[str, Any]:
    """Attrs are slow to pass, and TensorFlow fills in defaults and the inputs' dtypes."""
    args = op.op_def.input_arg
    implied = {
        name
        for name, default in op.default_protos.items()
        # As bytes, which tell -0.0 from 0.0.
        if protos[name].SerializeToString() == default.SerializeToString()
    }
    for arg in args:
        if not arg.number_attr or protos[arg.number_attr].i:
            implied.add(arg.type_attr)
    # It needs the lengths of list inputs sooner.
    implied -= {arg.number_attr or arg.type_list_attr for arg in args}
    return {name: proto for name, proto in protos.items() if name not in implied}


def follow(recipe: Recipe, spec: OpSpec, tensors: list[Any], name: str | None) -> Any:
    op_def, protos, dtypes = recipe
    graph = internals.graph_of(tensors)
    operation, outputs = internals.add_to_graph(
        graph, op_def, tensors, None, protos, name
    )
    if not dtypes:
        return operation
    result = grouped(dtypes, outputs)
    return result if len(dtypes) == 1 else spec._pack(result)


def grouped(dtypes: list[str | list[str]], outputs: list[Any]) -> Any:
    """TensorFlow's flat list of outputs, as `Backend.execute` returns them."""
    if len(dtypes) == 1:
        return outputs if isinstance(dtypes[0], list) else outputs[0]
    rest = iter(outputs)
    return tuple(
        [next(rest) for _ in entry] if isinstance(entry, list) else next(rest)
        for entry in dtypes
    )


def add_to_graph(
    node: Node, op: RegisteredOp, attrs: Mapping[str, Any]
) -> tuple[Any, list[Any]]:
    """The operation and its output tensors."""
    graph = internals.graph_of(list(flatten(node.spec.inputs, node.inputs)))
    protos = _protos(node, op, attrs, graph)
    with contextlib.ExitStack() as stack:
        inputs, types = _converted(node, graph, stack)
        return internals.add_to_graph(
            graph, op.op_def, inputs, types, protos, node.name
        )


def _protos(
    node: Node, op: RegisteredOp, attrs: Mapping[str, Any], graph: Any
) -> dict[str, Any]:
    return {
        name: (
            op.default_protos[name]
            if isinstance(value, TensorValue) and value == op.defaults.get(name)
            else to_proto(value, op.types[name], node, graph)
        )
        for name, value in attrs.items()
    }


def _converted(
    node: Node, graph: Any, stack: contextlib.ExitStack
) -> tuple[list[Any], list[Any]]:
    """Reads variables, except refs, beside which `stack` then places the op."""
    inputs, types = [], []
    for arg, entry in zip(node.spec.inputs, node.inputs):
        for value in flatten([arg], [entry]):
            inputs.append(
                internals.reference_to(value)
                if arg.ref
                else tf.convert_to_tensor(value)
            )
            dtype = inputs[-1].dtype
            types.append(dtype if arg.ref else dtype.base_dtype)
            if arg.ref and dtype == dtype.base_dtype:
                wanted = "a mutable tensor, such as a TensorFlow 1 variable"
                raise TypeError(f"{node.spec.function}(): {arg.param} must be {wanted}")
    for value, dtype in zip(inputs, types):
        if dtype != dtype.base_dtype:
            stack.enter_context(graph.colocate_with(value))
    return inputs, types
