"""Derivatives in PyTorch. Each is right, or asking for it raises."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from . import torch_internals as internals
from .specs import Op, unpacked

Call = Callable[..., Any]

_is_for_inner_level = contextvars.ContextVar("is_for_inner_level", default=False)
"""Whether a result goes to an inner level of torch.func, and not yet to the caller."""


def autograd_kernel(op: Op, overload: Any, calls: Mapping[str, Call]) -> Call:
    """It takes the dispatch keys and every argument. `calls` has the package's ops."""
    count = len(op.inputs)
    guarded = op.gradient.guarded if op.gradient else ()
    has_derivative = any(spec.differentiable for spec in op.outputs)

    def redispatch(keys: Any, *arguments: Any) -> Any:
        with internals.below_autograd():
            return overload.redispatch(keys & internals.AFTER_AUTOGRAD, *arguments)

    function = _function(op, redispatch, calls)

    def kernel(keys: Any, *arguments: Any) -> Any:
        if not _is_derivative_wanted(op, arguments[:count]) or not has_derivative:
            return redispatch(keys, *arguments)
        inputs = [
            x if x is None or spec.differentiable or spec.ref else x.detach()
            for spec, x in zip(op.inputs, arguments)
        ]
        if internals.is_in_torch_func():
            with internals.single_level_allowed():
                result = function.apply(*inputs, arguments[count:], keys)
        else:
            result = function.apply(*inputs, arguments[count:], keys)
        if guarded and not _is_for_inner_level.get():
            return tuple(
                y.detach() if i in guarded else y for i, y in enumerate(result)
            )
        return result

    return kernel


def _is_derivative_wanted(op: Op, inputs: Sequence[Any]) -> bool:
    """Raises if it cannot be given, and only raising at once can tell the caller."""
    is_backward, is_forward = torch.is_grad_enabled(), internals.is_in_forward_mode()
    is_wanted = False
    for spec, x in zip(op.inputs, inputs):
        if x is None or not (spec.differentiable or spec.ref):
            continue
        if is_forward and internals.has_tangent(x):
            if spec.ref or any(result.differentiable for result in op.results):
                raise NotImplementedError(
                    f"{op.name}: it has no forward-mode derivative"
                )
        elif is_backward and x.requires_grad:
            is_wanted = True
            for ref in op.inputs:
                if ref.ref and (ref is spec or ref.differentiable):
                    raise NotImplementedError(
                        f"{op.name}: it has no gradient for what it writes to "
                        f"{ref.name}, but {spec.name} requires one; call it under "
                        "torch.no_grad()"
                    )
    return is_wanted


def _function(op: Op, redispatch: Call, calls: Mapping[str, Call]) -> Any:
    gradient = op.gradient
    # Only a second derivative can reach a guarded output, since callers get it detached.
    guarded = gradient.guarded if gradient else ()
    constants = [
        i for i, y in enumerate(op.outputs) if not y.differentiable and i not in guarded
    ]
    roles = [role for role, _ in gradient.arguments] if gradient else []
    tensor_count = sum(role in ("input", "output", "grad") for role in roles)

    def on_outer_levels(*arguments: Any) -> Any:
        _is_for_inner_level.set(True)
        with internals.outer_levels_enabled():
            return redispatch(*arguments)

    def forward(context: Any, *arguments: Any) -> Any:
        *inputs, attrs, keys = arguments
        before = _write_counts(op, inputs) if op.refs else None
        if internals.is_in_torch_func():
            result = contextvars.copy_context().run(
                on_outer_levels, keys, *inputs, *attrs
            )
        else:
            result = redispatch(keys, *inputs, *attrs)
        if before and before != _write_counts(op, inputs):
            raise RuntimeError(
                f"{op.name}: it wrote to an input that its gradient needs"
            )
        outputs = unpacked(result)
        if constants:
            context.mark_non_differentiable(*(outputs[i] for i in constants))
        if guarded:
            context.set_materialize_grads(False)
            context.outputs = [(y.shape, y.dtype, y.device) for y in outputs]
        if gradient:
            dtypes = [x if x is None else x.dtype for x in inputs]
            saved = gradient.select(
                input=inputs, output=outputs, attr=attrs, dtype=dtypes
            )
            context.save_for_backward(*saved[:tensor_count])
            context.attrs, context.dtypes = saved[tensor_count:], dtypes
            context.shapes = [x if x is None else x.shape for x in inputs]
        return result

    def backward(context: Any, *grads: Any) -> Any:
        if gradient is None:
            raise op.no_gradient()
        for index in guarded:
            if grads[index] is not None:
                raise NotImplementedError(op.no_second_derivative(index))
        if guarded:
            grads = tuple(
                torch.zeros(shape, dtype=dtype, device=device) if grad is None else grad
                for grad, (shape, dtype, device) in zip(grads, context.outputs)
            )
        saved = *context.saved_tensors, *context.attrs
        found = unpacked(calls[gradient.op](*gradient.with_grads(saved, grads)))
        results: list[Any] = [None] * len(context.needs_input_grad)
        for index, grad in zip(gradient.inputs, found):
            if context.needs_input_grad[index]:
                # PyTorch would sum or cast a gradient until it fits.
                wanted = context.dtypes[index], context.shapes[index]
                if (grad.dtype, grad.shape) != wanted:
                    raise op.wrong_gradient(index, (grad.dtype, grad.shape), wanted)
                results[index] = grad
        return tuple(results)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(op.tensorflow_name, (internals.SingleLevelFunction,), methods)


def _write_counts(op: Op, inputs: Sequence[Any]) -> list[int]:
    """Of the inputs that the gradient needs. One may share memory with a ref input."""
    needed = op.gradient.select(input=inputs) if op.gradient else ()
    return [internals.write_count(x) for x in needed if x is not None]


def in_place_kernel(op: Op, overload: Any) -> Call:
    """Counts each write, so that autograd refuses a saved tensor that has changed."""
    refs = op.refs

    @internals.untraced
    def kernel(keys: Any, *arguments: Any) -> Any:
        for index in refs:
            if arguments[index] is not None:
                torch.autograd.graph.increment_version(arguments[index])
        with internals.below_in_place():
            return overload.redispatch(keys & internals.AFTER_IN_PLACE, *arguments)

    return kernel


def lazy_sign_kernel(op: Op, overload: Any) -> Call:
    """For lazily negated or conjugated tensors, which PyTorch would not write back to."""

    @internals.untraced
    def kernel(*arguments: Any) -> Any:
        resolved = [
            x.resolve_conj().resolve_neg() if isinstance(x, torch.Tensor) else x
            for x in arguments
        ]
        result = overload(*resolved)
        for index in op.refs:
            if resolved[index] is not arguments[index]:
                arguments[index].copy_(resolved[index])
        return result

    return kernel
