"""The PyTorch backend."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch

from ...runtime import AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import ANY, dtype_name
from . import enums
from .forwarding import forwarder
from .registry import is_registered, order_of


@functools.cache
def says_only_what_pytorch_checks(spec: OpSpec) -> bool:
    """True of every imported op. One that is written by hand may restrict more."""
    return (
        all(arg.type == ANY and arg.count is None for arg in spec.inputs)
        and all(attr.allowed is None and attr.minimum is None for attr in spec.attrs)
        and not spec.takes_output_count
    )


@functools.cache
def _runner(spec: OpSpec) -> Callable[[dict[str, Any]], Any]:
    call, (positional, keywords) = forwarder(spec), order_of(spec)
    return lambda values: call(
        *map(values.get, positional), **{name: values.get(name) for name in keywords}
    )


class TorchBackend(Backend):
    has_views = True

    def execute(self, node: Node) -> Any:
        inputs = {arg.name: value for arg, value in zip(node.spec.inputs, node.inputs)}
        return _runner(node.spec)({**node.attrs, **inputs})

    def supports(self, spec: OpSpec) -> bool:
        return is_registered(spec)

    def checks_arguments(self, spec: OpSpec) -> bool:
        return says_only_what_pytorch_checks(spec)

    def dtype_of(self, value: Any) -> str | None:
        if isinstance(value, torch.Tensor):
            return dtype_name(enums.name_of(value.dtype)) or ANY
        return ANY if isinstance(value, torch.fx.Proxy) else None

    def convert(self, value: Any, dtype: str) -> Any:
        known = enums.BY_NAME[enums.DTYPE]
        if dtype != ANY and dtype not in known:
            raise TypeError(f"PyTorch has no dtype {dtype}")
        return torch.as_tensor(value, dtype=known.get(dtype))

    def alias(self, tensor: Any) -> Any:
        """A view, so that gradients and later writes still reach the tensor."""
        is_dense = isinstance(tensor, torch.Tensor) and tensor.layout is torch.strided
        return torch.ops.aten.alias.default(tensor) if is_dense else tensor

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        if not {"type", "list(type)"}.intersection(attr.members):
            return value
        if isinstance(value, (list, tuple)):
            return [self.translate_attr(attr, item) for item in value]
        if type(value) is int:  # as an op such as `result_type` gives a dtype
            return enums.names_by_number(enums.DTYPE).get(value, value)
        if isinstance(value, str):
            value = enums.from_name(enums.DTYPE, value)
        return enums.name_of(value) if isinstance(value, torch.dtype) else value
