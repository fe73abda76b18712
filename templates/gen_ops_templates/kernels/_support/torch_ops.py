"""Registers the ops with PyTorch, and calls them."""

from __future__ import annotations

import functools
import hashlib
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import torch
import torch.compiler.config
from torch.compiler import is_compiling, is_dynamo_compiling
from torch.overrides import has_torch_function

from . import torch_autograd, torch_onnx, torch_tracing
from .attrs import converter
from .library import refuse_duplicates, register_with
from .specs import Op
from .torch_internals import (
    LIBRARY,
    any_requires_grad,
    bare_call,
    below_autograd,
    is_in_dispatch_mode,
    is_in_forward_mode,
    is_in_torch_func,
    is_jit_tracing,
    untraced,
)

Call = Callable[..., Any]

_registrations: list[torch.library.Library] = []
"""PyTorch removes a kernel once its `Library` is freed."""


@functools.cache
def register(path: str, ops: tuple[Op, ...]) -> Mapping[str, Call]:
    """By key, a function that takes an op's inputs and then its attrs."""
    refuse_duplicates("PyTorch", [op.key for op in ops if _overload(op) is not None])
    register_with("torch", path, LIBRARY)
    # torch.compile's cache on disk would keep an op's old gradient and shapes.
    digest = hashlib.sha256(ascii(ops).encode()).hexdigest()
    torch.compiler.config.cache_key_tag += f" gen-ops:{digest}"
    calls: dict[str, Call] = {}
    for op in ops:
        _add_kernels(op, _overload(op), calls)
        calls[op.key] = _caller(op, _overload(op))
    return calls


def warn_deprecated(message: str) -> None:
    if not is_compiling():  # torch.compile cannot trace a warning
        warnings.warn(message, DeprecationWarning, stacklevel=3)


def _overload(op: Op) -> Any:
    packet = getattr(getattr(torch.ops, op.domain), op.torch_name, None)
    return getattr(packet, "default", None)


def _add_kernels(op: Op, overload: Any, calls: Mapping[str, Call]) -> None:
    library: Any = torch.library.Library(op.domain, "FRAGMENT")  # type: ignore[no-untyped-call]
    _registrations.append(library)
    # PyTorch leaves out the last arguments if they have their defaults.
    defaults = (None,) * len(op.inputs) + tuple(
        (
            getattr(torch, attr.default)
            if attr.kind == "type" and attr.default
            else attr.default
        )
        for attr in op.attrs
    )
    autograd = torch_autograd.autograd_kernel(op, overload, calls)

    @untraced
    def autograd_kernel(keys: Any, *given: Any) -> Any:
        arguments = *given, *defaults[len(given) :]
        # An export that did not pass through the function reaches the op here.
        if _is_exporting_to_onnx():
            inputs, attrs = arguments[: len(op.inputs)], arguments[len(op.inputs) :]
            return torch_onnx.export_node(op, inputs, attrs)
        return autograd(keys, *arguments)

    @untraced
    def fake_kernel(*given: Any) -> Any:
        return torch_tracing.fake_kernel(op, *given, *defaults[len(given) :])

    @untraced
    def vmap_rule(info: Any, axes: Any, *given: Any) -> Any:
        arguments = *given, *defaults[len(given) :]
        return torch_tracing.vmap_rule(op, overload, info.batch_size, axes, arguments)

    library.impl(overload, autograd_kernel, "Autograd", with_keyset=True)
    torch.library.register_fake(overload, fake_kernel, lib=library)
    torch.library.register_vmap(overload, vmap_rule, lib=library)
    if op.refs:
        in_place = torch_autograd.in_place_kernel(op, overload)
        library.impl(overload, in_place, "ADInplaceOrView", with_keyset=True)
        for key in ("Conjugate", "Negative"):
            library.impl(overload, torch_autograd.lazy_sign_kernel(op, overload), key)


def _is_exporting_to_onnx() -> bool:
    """PyTorch's own test is slow, so this first asks whether anything traces."""
    return is_in_dispatch_mode() and torch.onnx.is_in_onnx_export()


def _as_dtype(value: Any) -> torch.dtype:
    if not isinstance(value, torch.dtype):
        raise TypeError
    return value


def _caller(op: Op, overload: Any) -> Call:
    count, bare = len(op.inputs), bare_call(overload)
    convert = converter(op, _as_dtype, (torch.SymInt, torch.SymFloat, torch.fx.Proxy))

    def call(*arguments: Any) -> Any:
        if is_dynamo_compiling():
            return overload(*arguments)
        inputs, attrs = arguments[:count], convert(arguments[count:])
        if _is_exporting_to_onnx():
            return torch_onnx.export_node(op, inputs, attrs)
        if (
            (torch.is_grad_enabled() and any_requires_grad(*inputs))
            or has_torch_function(inputs)
            or is_in_torch_func()
            or is_in_forward_mode()
            or is_jit_tracing()
        ):
            return overload(*inputs, *attrs)
        # Nothing can ask for a derivative, so the autograd kernel would only cost time.
        with below_autograd():
            return bare(*inputs, *attrs)

    return call
