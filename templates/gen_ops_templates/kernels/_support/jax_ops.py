"""Registers the ops with JAX, and gives each its rules for `vmap` and for derivatives."""

from __future__ import annotations

import ctypes
import functools
import marshal
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .attrs import converter
from .jax_ffi import call_handler, padding_of, sharded_like, target_of, varying_alike
from .library import load, require_version
from .specs import Op, Tensor, is_batch, packed

require_version("JAX", jax.__version__, "0.6.2")

Call = Callable[..., Any]
_Apply = Callable[[Sequence[Any]], list[Any]]
"""Takes an op's inputs, and returns its results and then its chosen sizes."""
_NOT_YET_ARRAYS: Any = (np.ndarray, np.generic, list, tuple)


@functools.cache
def register(path: str, ops: tuple[Op, ...]) -> Mapping[str, Call]:
    """By key, a function that takes an op's inputs and then its attrs."""
    find_handler = load(path).gen_ops_jax_handler
    find_handler.argtypes, find_handler.restype = [ctypes.c_size_t], ctypes.c_void_p
    for index, op in enumerate(ops):
        handler = jax.ffi.pycapsule(find_handler(index))  # type: ignore[no-untyped-call]
        jax.ffi.register_ffi_target(target_of(op), handler, platform="cpu")
    by_key = {op.key: op for op in ops}
    return {op.key: _caller(op, by_key) for op in ops}


def warn_deprecated(message: str) -> None:
    warnings.warn(message, DeprecationWarning, stacklevel=3)


def _caller(op: Op, ops: Mapping[str, Op]) -> Call:
    count, convert = len(op.inputs), converter(op, lambda dtype: jnp.dtype(dtype).name)

    @functools.lru_cache(maxsize=1024)
    def jitted(key: bytes) -> Any:
        attrs = marshal.loads(key)

        def traced(*inputs: Any) -> Any:
            apply = _differentiable(op, attrs, ops)
            return packed(apply(varying_alike(inputs, inputs)))

        traced.__name__ = op.name
        return jax.jit(traced)

    def call(*arguments: Any) -> Any:
        # The key holds bits, since 0.0 equals -0.0. Version 2 gives equal values one key.
        try:
            inputs, key = arguments[:count], marshal.dumps(
                convert(arguments[count:]), 2
            )
        except TypeError as error:
            if not any(
                isinstance(v, jax.Array) for v in jax.tree.leaves(arguments[count:])
            ):
                raise
            cure = "an attr is a Python value, so under jit name it in static_argnames"
            raise TypeError(f"{error}; {cure}") from None
        for x in inputs:
            if isinstance(x, _NOT_YET_ARRAYS):
                return jitted(key)(*map(_as_array, [op] * count, op.inputs, inputs))
        return jitted(key)(*inputs)

    return call


def _as_array(op: Op, spec: Tensor, value: Any) -> Any:
    """Without x64, JAX would wrap a large int64 around in silence."""
    if not isinstance(value, _NOT_YET_ARRAYS):
        return value
    array = jnp.asarray(value)
    is_narrowed = (
        isinstance(value, (np.ndarray, np.generic)) and value.dtype != array.dtype
    )
    if is_narrowed and value.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        if value.size and not limits.min <= value.min() <= value.max() <= limits.max:
            raise ValueError(
                f"{op.name}: {spec.name} has a value that does not fit in an "
                f"{array.dtype}; turn on jax_enable_x64"
            )
    return array


def _mappable(op: Op, attrs: Sequence[Any]) -> _Apply:
    """Under `vmap` the handler is called for each example, unless one call will do."""

    def each(inputs: Sequence[Any]) -> list[Any]:
        return call_handler(op, inputs, attrs)

    if not op.batched:
        return each
    whole: Any = jax.custom_batching.custom_vmap(each)

    def rule(size: int, are_mapped: Sequence[Any], inputs: Sequence[Any]) -> Any:
        mapped = list(map(bool, are_mapped[0]))
        if op.can_batch(mapped, [x is not None for x in inputs]):
            results = whole(
                [
                    (
                        jnp.broadcast_to(x, (size, *x.shape))
                        if x is not None and is_batch(spec) and not is_mapped
                        else x
                    )
                    for spec, x, is_mapped in zip(op.inputs, inputs, mapped)
                ]
            )
        else:
            axes = [0 if is_mapped else None for is_mapped in mapped]
            results = jax.vmap(each, (axes,), axis_size=size)(list(inputs))
        return results, [True] * len(results)

    whole.def_vmap(rule)
    return lambda inputs: whole(list(inputs))


def _without_derivative(apply: Call, error: Exception) -> Any:
    refusing: Any = jax.custom_jvp(apply)

    def refuse(inputs: Any, tangents: Any) -> Any:
        raise error

    refusing.defjvp(refuse)
    return refusing


def _with_constants(specs: Sequence[Tensor], arrays: Sequence[Any]) -> list[Any]:
    stopped = [
        x if spec.differentiable else jax.lax.stop_gradient(x)
        for spec, x in zip(specs, arrays)
    ]
    return [*stopped, *arrays[len(specs) :]]


def _differentiable(op: Op, attrs: Sequence[Any], ops: Mapping[str, Op]) -> _Apply:
    plain = _mappable(op, attrs)
    if not any(spec.differentiable for spec in op.results):
        return lambda inputs: plain(jax.lax.stop_gradient(inputs))
    apply = (
        _with_gradient(op, attrs, plain, ops)
        if op.gradient
        else _without_derivative(plain, op.no_gradient())
    )
    return lambda inputs: _with_constants(
        op.results, apply(_with_constants(op.inputs, inputs))
    )


def _with_gradient(
    op: Op, attrs: Sequence[Any], plain: _Apply, ops: Mapping[str, Op]
) -> Any:
    gradient = op.gradient
    assert gradient is not None
    gradient_op, first_output = ops[gradient.op], len(op.refs)
    count = len(gradient_op.inputs)
    apply: Any = jax.custom_vjp(plain)

    def forward(inputs: Sequence[Any]) -> Any:
        # Not `plain`, so that a second derivative finds this rule again.
        results = apply(inputs)
        kept = _with_constants(op.results, results)
        for index in gradient.guarded:
            error = NotImplementedError(op.no_second_derivative(index))
            guard = _without_derivative(lambda y: y, error)
            kept[first_output + index] = guard(results[first_output + index])
        # XLA drops what `backward` does not use.
        return results, (inputs, kept)

    def backward(saved: Any, grads: Sequence[Any]) -> Any:
        inputs, results = saved
        arguments = gradient.select(
            input=inputs,
            output=results[first_output:],
            grad=grads[first_output:],
            attr=attrs,
            dtype=[x if x is None else x.dtype.name for x in inputs],
        )
        arrays, values = arguments[:count], arguments[count:]
        paddings = {
            position: padding
            for position, (role, index) in enumerate(gradient.arguments)
            if role in ("output", "grad")
            and (padding := padding_of(op, index, results))
        }
        if paddings:
            # JAX refuses to differentiate this call, so a second derivative raises.
            likes = [inputs[index] for index in gradient.inputs]
            found = call_handler(gradient_op, arrays, values, paddings, likes)
        else:
            found = _differentiable(gradient_op, values, ops)(arrays)
        by_input: list[Any] = [None] * len(inputs)
        for index, grad in zip(gradient.inputs, found):
            x = inputs[index]
            if x is not None and jnp.issubdtype(x.dtype, jnp.floating):
                if (grad.dtype, grad.shape) != (x.dtype, x.shape):
                    raise op.wrong_gradient(
                        index, (grad.dtype, grad.shape), (x.dtype, x.shape)
                    )
                by_input[index] = sharded_like(grad, x)
        return (by_input,)

    apply.defvjp(forward, backward)
    return apply
