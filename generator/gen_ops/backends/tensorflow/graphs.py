"""Adds a call to the graph under construction."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import Node, TensorValue
from ...runtime.toolkit import Chain, flatten
from . import internals
from .attrs import to_proto
from .internals import SymbolicTensor
from .registry import RegisteredOp
from .values import is_literal

_PLAIN = frozenset((str, bytes, int, float, bool, type(None), tf.DType))
_MAX_REMEMBERED = 256


class _NodePlan(NamedTuple):
    """All that adding a node takes, kept from a call that has passed every check."""

    protos: dict[str, Any]
    output_dtypes: list[str | list[str]]


def node_adder(chain: Chain, op: RegisteredOp) -> Callable[..., Any]:
    """The direct call while a graph is being built."""
    plans: dict[object, _NodePlan | None] = {}

    def add_node(inputs: Sequence[Any], attrs: Sequence[Any], name: Any) -> Any:
        tensors, key = _tensors_and_key(inputs, attrs)
        plan = plans.get(key)
        if plan is None or (name is not None and type(name) is not str):
            result = chain.run(inputs, attrs, name)
            if key is not None and key not in plans and len(plans) < _MAX_REMEMBERED:
                plans[key] = _node_plan(chain.check(inputs, attrs, None), inputs, op)
            return result
        protos, dtypes = plan
        operation, outputs = internals.add_to_graph(
            internals.graph_of(tensors), op.op_def, tensors, None, protos, name
        )
        if not dtypes:
            return operation
        result = grouped(dtypes, outputs)
        return result if len(dtypes) == 1 else chain.pack(result)

    return add_node


def _tensors_and_key(
    inputs: Sequence[Any], attrs: Sequence[Any]
) -> tuple[list[Any], object]:
    """The input tensors, and a key shared by the calls that one plan serves, or None."""
    tensors: list[Any] = []
    lengths = []
    for value in inputs:
        is_list = type(value) is list or type(value) is tuple
        tensors += value if is_list else (value,)
        lengths.append(len(value) if is_list else None)
    for tensor in tensors:
        if type(tensor) is not SymbolicTensor:
            return tensors, None
    for value in attrs:
        kind = type(value)
        if kind not in _PLAIN and not (
            kind in (list, tuple) and _PLAIN.issuperset(map(type, value))
        ):
            return tensors, None
    # As text, since `==` would take True for 1 and -0.0 for 0.0.
    return tensors, (repr(attrs), *lengths, *map(internals.dtype_key, tensors))


def _node_plan(node: Node, given: Sequence[Any], op: RegisteredOp) -> _NodePlan | None:
    """None if inputs must first be converted, as a list of scalars for one tensor is."""
    pairs = zip(node.spec.inputs, given, node.inputs)
    if any(not arg.is_list and a is not b for arg, a, b in pairs):
        return None
    protos = _protos(node, op, op.attrs_of(node), None)
    return _NodePlan(_needed(protos, op), node.output_dtypes())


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
    # TensorFlow needs the lengths of list inputs before it infers anything.
    implied -= {arg.number_attr or arg.type_list_attr for arg in args}
    return {name: proto for name, proto in protos.items() if name not in implied}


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
    tensors = list(flatten(node.spec.inputs, node.inputs))
    default = tf.compat.v1.get_default_graph()
    graph = default if default.building_function else _graph_of(tensors)
    protos = _protos(node, op, attrs, graph)
    with contextlib.ExitStack() as stack:
        entries = node.inputs
        if graph is not default:
            stack.enter_context(graph.as_default())
            if node.device:
                stack.enter_context(graph.device(node.device))
            entries = tf.nest.map_structure(_remade, entries)
        inputs, types = _converted(node, entries, graph, stack)
        return internals.add_to_graph(
            graph, op.op_def, inputs, types, protos, node.name
        )


def _graph_of(tensors: list[Any]) -> Any:
    """Ignores tensors made of Python values, which were put in the default graph."""
    return internals.graph_of([t for t in tensors if not is_literal(t)])


def _remade(value: Any) -> Any:
    """Copies a tensor that was made of a Python value into the current default graph."""
    if not is_literal(value):
        return value
    return tf.constant(tf.get_static_value(value), value.dtype)


def _protos(
    node: Node, op: RegisteredOp, attrs: Mapping[str, Any], graph: Any
) -> dict[str, Any]:
    protos = {}
    for name, value in attrs.items():
        if isinstance(value, TensorValue) and value == op.defaults.get(name):
            protos[name] = op.default_protos[name]
            continue
        try:
            protos[name] = to_proto(value, op.types[name], node, graph)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            param = node.spec.attr[name].param if name in node.spec.attr else name
            raise kind(f"{node.spec.function}(): {param} is refused: {error}") from None
    return protos


def _converted(
    node: Node, entries: Sequence[Any], graph: Any, stack: contextlib.ExitStack
) -> tuple[list[Any], list[Any]]:
    """Makes tensors of the inputs. Through `stack`, it colocates the op with its refs."""
    inputs, types = [], []
    for arg, entry in zip(node.spec.inputs, entries):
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
