"""`rms_norm` for PyTorch."""

from pathlib import Path

import torch

torch.ops.load_library(Path(__file__).with_name("libtorch_op.so"))


def rms_norm(
    x: torch.Tensor, weight: torch.Tensor, *, eps: float = 1e-5
) -> torch.Tensor:
    return torch.ops.hand_written.rms_norm.default(x, weight, eps)


def _check(x, weight):
    torch._check(x.dim() >= 1 and weight.dim() == 1)
    torch._check(x.shape[-1] == weight.shape[0])
    torch._check(x.dtype == weight.dtype)


@torch.library.register_fake("hand_written::rms_norm")
def _(x, weight, eps):
    _check(x, weight)
    return x.new_empty(x.shape)


@torch.library.register_fake("hand_written::rms_norm_grad")
def _(dy, x, weight, eps):
    _check(x, weight)
    torch._check(dy.shape == x.shape and dy.dtype == x.dtype)
    return x.new_empty(x.shape), weight.new_empty(weight.shape)


def _setup_context(ctx, inputs, output):
    x, weight, ctx.eps = inputs
    ctx.save_for_backward(x, weight)


def _backward(ctx, dy):
    x, weight = ctx.saved_tensors
    dx, dweight = torch.ops.hand_written.rms_norm_grad.default(dy, x, weight, ctx.eps)
    return dx, dweight, None


torch.library.register_autograd(
    "hand_written::rms_norm", _backward, setup_context=_setup_context
)
