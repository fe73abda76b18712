"""Derivatives in PyTorch. Each is right, or asking for it raises."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from . import torch_internals as internals
from .specs import Op, packed, unpacked

Call = Callable[..., Any]


def autograd_kernel(op: Op, overload: Any, calls: Mapping[str, Call]) -> Call:
    """It takes the dispatch keys and every argument. `calls` has the package's ops."""
    count = len(op.inputs)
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
        if not internals.is_in_torch_func():
            return function.apply(*inputs, arguments[count:], keys)
        with internals.single_level_allowed():
            return function.apply(*inputs, arguments[count:], keys)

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
    constants = [i for i, spec in enumerate(op.outputs) if not spec.differentiable]
    tensor_count = gradient and sum(
        role in ("input", "output", "grad") for role, _ in gradient.arguments
    )

    def forward(context: Any, *arguments: Any) -> Any:
        *inputs, attrs, keys = arguments
        if internals.is_in_torch_func():
            with internals.outer_levels_enabled():
                result = redispatch(keys, *inputs, *attrs)
        else:
            result = redispatch(keys, *inputs, *attrs)
        outputs = unpacked(result)
        if constants:
            context.mark_non_differentiable(*(outputs[i] for i in constants))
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
        return packed(results)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(op.tensorflow_name, (internals.SingleLevelFunction,), methods)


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
