"""Registers the ops and their gradients with TensorFlow, and calls them."""

# mypy: disable-error-code="import-untyped, import-not-found"

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import tensorflow as tf

from . import tensorflow_internals as internals
from .attrs import converter
from .library import refuse_duplicates, register_with
from .shapes import Checker, TensorType
from .specs import Op, Tensor, packed, unpacked

Call = Callable[..., Any]
TensorLike: TypeAlias = tf.types.experimental.TensorLike


@functools.cache
def register(path: str, ops: tuple[Op, ...]) -> Mapping[str, Call]:
    """By key, a function that takes an op's inputs and then its attrs."""
    names = [op.tensorflow_name for op in ops]
    refuse_duplicates("TensorFlow", list(filter(internals.registered_op, names)))
    register_with("tensorflow", path, internals.LIBRARY)
    calls = {op.key: _caller(op) for op in ops}
    for op in ops:
        tf.RegisterGradient(op.tensorflow_name)(functools.partial(_gradient, op, calls))
    return calls


def warn_deprecated(message: str) -> None:
    warnings.warn(message, DeprecationWarning, stacklevel=3)


def _caller(op: Op) -> Call:
    count, name = len(op.inputs), op.tensorflow_name
    convert = converter(op, tf.as_dtype)
    attr_names = [attr.name for attr in op.attrs]

    def call(*arguments: Any) -> Any:
        inputs, attrs = arguments[:count], convert(arguments[count:])
        context = internals.eager_context()
        if context is None:
            return packed(_add_to_graph(op, _as_tensors(op, inputs), attrs))
        named = [x for pair in zip(attr_names, attrs) for x in pair]
        context.ensure_initialized()
        listed = _with_lists(op, _as_tensors(op, inputs))
        try:
            results = internals.run_fast(context, name, None, *listed, *named)
        except internals.FAILURES as error:
            internals.raise_unless_declined(error)
            raise TypeError(f"{op.name}: its inputs must be eager tensors") from None
        return tuple(results) if type(results) is list else results

    # TensorFlow would ask an op for a gradient that passes only through its constants.
    has_constants = any(op.is_constant(spec) for spec in (*op.inputs, *op.outputs))

    def call_with_constants(*arguments: Any) -> Any:
        result = call(*_stopped(op, op.inputs, arguments), *arguments[count:])
        return packed(_stopped(op, op.results, unpacked(result)))

    return internals.unconverted(call_with_constants if has_constants else call)


def _stopped(op: Op, specs: Sequence[Tensor], values: Sequence[Any]) -> list[Any]:
    return [
        tf.stop_gradient(x) if op.is_constant(spec) and tf.is_tensor(x) else x
        for spec, x in zip(specs, values)
    ]


def _with_lists(op: Op, inputs: Sequence[Any]) -> Sequence[Any]:
    """TensorFlow has no optional inputs, so each is a list of at most one tensor."""
    return [
        ([] if x is None else [x]) if spec.optional else x
        for spec, x in zip(op.inputs, inputs)
    ]


def _as_tensors(op: Op, inputs: Sequence[Any]) -> list[Any]:
    """A Python value takes the dtype that the op or another input asks for."""
    dtypes = {
        spec.dtype: x.dtype for spec, x in zip(op.inputs, inputs) if tf.is_tensor(x)
    }
    tensors = []
    for spec, x in zip(op.inputs, inputs):
        if x is not None:
            hint = dtypes.get(spec.dtype) if spec.dtype in op.types else spec.dtype
            x = tf.convert_to_tensor(x, dtype_hint=hint)
            dtypes.setdefault(spec.dtype, x.dtype)
        elif not spec.optional:
            raise TypeError(f"{op.name}: {spec.name} must be a tensor, but is absent")
        tensors.append(x)
    return tensors


def _type_of(tensor: Any) -> TensorType:
    shape = None if tensor.shape.rank is None else tuple(tensor.shape.as_list())
    return TensorType(tensor.dtype.name, shape)


def _add_to_graph(op: Op, inputs: Sequence[Any], attrs: Sequence[Any]) -> Sequence[Any]:
    types = [x if x is None else _type_of(x) for x in inputs]
    values = [v.name if isinstance(v, tf.DType) else v for v in attrs]
    outputs = Checker(op, types, values).outputs()
    named = {attr.name: value for attr, value in zip(op.attrs, attrs)}
    results = internals.add_node(op.tensorflow_name, _with_lists(op, inputs), named)
    # The library's shape function cannot see attrs.
    for tensor, output in zip(results[len(op.refs) :], outputs):
        tensor.set_shape(output.shape)
    return results


def _inputs_of(op: Op, node: Any) -> list[Any]:
    """With None for each that is absent."""
    tensors = iter(node.inputs)
    return [
        next(tensors) if not arg.number_attr or node.get_attr(arg.number_attr) else None
        for arg in internals.registered_op(op.tensorflow_name).input_arg
    ]


def _gradient(op: Op, calls: Mapping[str, Call], node: Any, *grads: Any) -> list[Any]:
    gradient, first_output = op.gradient, len(op.refs)
    inputs = _inputs_of(op, node)
    by_input: list[Any] = [None] * len(inputs)
    if gradient is None:
        sides = op.inputs, op.results
        if all(any(spec.differentiable for spec in side) for side in sides):
            raise op.no_gradient()
    else:
        outputs = node.outputs[first_output:]
        kept = _stopped(op, op.outputs, outputs)
        for index in gradient.guarded:
            message = op.no_second_derivative(index)
            kept[index] = tf.raw_ops.PreventGradient(
                input=outputs[index], message=message
            )
        attrs = (node.get_attr(attr.name) for attr in op.attrs)
        arguments = gradient.select(
            input=inputs,
            output=kept,
            grad=[
                tf.zeros_like(y) if grad is None and spec.differentiable else grad
                for spec, y, grad in zip(op.outputs, outputs, grads[first_output:])
            ],
            attr=[v.decode() if isinstance(v, bytes) else v for v in attrs],
            dtype=[x if x is None else x.dtype for x in inputs],
        )
        for index, grad in zip(
            gradient.inputs, unpacked(calls[gradient.op](*arguments))
        ):
            x = inputs[index]
            if x is not None and x.dtype.is_floating:
                if grad.dtype != x.dtype or not grad.shape.is_compatible_with(x.shape):
                    raise op.wrong_gradient(index, _type_of(grad), _type_of(x))
                by_input[index] = grad
    return [grad for grad, x in zip(by_input, inputs) if x is not None]
