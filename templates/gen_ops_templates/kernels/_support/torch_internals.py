"""Every private name of PyTorch that the package uses, and why no public one will do."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .library import require_version

require_version("PyTorch", torch.__version__, "2.10")

_C: Any = torch._C
_forward_ad: Any = torch.autograd.forward_ad

LIBRARY: str = _C.__file__
"""A loaded file that links to PyTorch's C functions."""

# `register_autograd` gives zeros in forward mode, ignores writes, and refuses torch.func.
# So the package has dispatcher kernels of its own, which need what PyTorch's own use.
below_autograd: Callable[[], Any] = _C._AutoDispatchBelowAutograd
below_in_place: Callable[[], Any] = _C._AutoDispatchBelowADInplaceOrView
AFTER_AUTOGRAD: Any = _C._after_autograd_keyset
AFTER_IN_PLACE: Any = _C._after_ADInplaceOrView_keyset
any_requires_grad: Callable[..., bool] = _C._any_requires_grad
is_in_dispatch_mode: Callable[[], bool] = _C._len_torch_dispatch_stack
is_jit_tracing: Callable[[], bool] = _C._is_tracing
is_in_torch_func: Callable[[], bool] = _C._are_functorch_transforms_active

SingleLevelFunction: Any = torch.autograd.function._SingleLevelFunction
"""Like PyTorch's own autograd nodes, it serves one level of torch.func at a time."""


@contextlib.contextmanager
def single_level_allowed() -> Iterator[None]:
    was_allowed = _C._functorch.get_single_level_autograd_function_allowed()
    _C._functorch.set_single_level_autograd_function_allowed(True)
    try:
        yield
    finally:
        _C._functorch.set_single_level_autograd_function_allowed(was_allowed)


@contextlib.contextmanager
def outer_levels_enabled() -> Iterator[None]:
    """A Function's `forward` turns autograd off, which would hide it from outer levels."""
    with torch.enable_grad(), _forward_ad._set_fwd_grad_enabled(True):
        yield


def is_in_forward_mode() -> bool:
    return bool(_forward_ad._current_level >= 0)


def has_tangent(tensor: torch.Tensor) -> bool:
    return _forward_ad.unpack_dual(tensor).tangent is not None


def untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """`torch.compiler.disable`, which takes a second to import and slows each call.

    After a graph break, Dynamo would compile a dispatcher kernel, and lose its checks.
    """
    frames = _C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(
        function.__code__, frames._FrameExecStrategy(skip, skip)
    )
    return function


def write_count(tensor: torch.Tensor) -> int:
    """How often it or a view of it was written to."""
    return int(tensor._version)


def bare_call(overload: Any) -> Callable[..., Any]:
    """The C++ function behind an overload. Calling it directly saves a Python frame."""
    call: Callable[..., Any] = overload._op
    return call


def check(condition: Any, message: Callable[[], str]) -> None:
    """A plain `if` would fail on a size that depends on data."""
    checker: Any = torch._check
    checker(condition, message)
