"""The PyTorch backend."""

from __future__ import annotations

import functools
from typing import Any

import torch

from ...runtime import AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import (
    ANY,
    Chain,
    dtype_name,
    require_loaded,
    with_python_types,
)
from . import enums, internals, libraries
from .forwarding import Call, lasting_forwarder
from .registry import is_registered, settable_attrs

_PYTHON_TYPES = {int: "int64", float: "float64", complex: "complex128"}


class MissingOp(AttributeError, RuntimeError):
    """An op or its library is not loaded. `torch.ops` raises an `AttributeError` too."""


@functools.cache
def says_only_what_pytorch_checks(spec: OpSpec) -> bool:
    """True of every imported op. One that is written by hand may restrict more."""
    return (
        all(arg.type == ANY and arg.count is None for arg in spec.inputs)
        and all(attr.allowed is None and attr.minimum is None for attr in spec.attrs)
        and not spec.takes_output_count
    )


class TorchBackend(Backend):
    has_views = True

    def __init__(self) -> None:
        self._calls: dict[OpSpec, Call] = {}

    def execute(self, node: Node) -> Any:
        attrs = [node.attrs.get(attr.name) for attr in settable_attrs(node.spec)]
        return self._call_of(node.spec)(node.inputs, attrs)

    def direct_call(self, chain: Chain) -> Call | None:
        spec = chain.spec
        return self._call_of(spec) if says_only_what_pytorch_checks(spec) else None

    def _call_of(self, spec: OpSpec) -> Call:
        if spec not in self._calls:
            self._calls[spec] = lasting_forwarder(spec, self._require_op)
        return self._calls[spec]

    def _require_op(self, spec: OpSpec) -> None:
        try:
            require_loaded(spec, self)
        except OSError as error:
            raise MissingOp(str(error)) from None
        if not is_registered(spec):
            raise MissingOp(
                f"{spec.function}(): PyTorch {torch.__version__} has no op "
                f"{spec.key}; load its library first, or name it with --library or "
                "--module. If the op was renamed or removed, import the ops again"
            )

    def supports(self, spec: OpSpec) -> bool:
        try:
            require_loaded(spec, self)
        except OSError:
            return False
        return is_registered(spec)

    def load_library(self, path: str) -> None:
        libraries.load_library(path)

    def version_of(self, tensor: Any) -> object:
        is_tensor = isinstance(tensor, torch.Tensor)
        return internals.write_count(tensor) if is_tensor else None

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
        if isinstance(value, torch.dtype):
            return enums.name_of(value)
        return with_python_types(attr, value, _PYTHON_TYPES)


backend = TorchBackend()
