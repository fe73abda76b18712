"""What generated packages take from this backend, so that `torch.compile` can trace them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch.compiler import is_dynamo_compiling

from ...runtime import OpSpec
from ...runtime.toolkit import deprecation_decorator, direct_in_order
from .engine import says_only_what_pytorch_checks
from .forwarding import Forwarder, forwarder, traced_forwarder
from .libraries import loader

__all__ = ["deprecated", "direct", "load"]


def _forwarder(spec: OpSpec) -> Forwarder | None:
    return forwarder(spec) if says_only_what_pytorch_checks(spec) else None


load = loader.load
direct = direct_in_order(_forwarder, is_dynamo_compiling, traced_forwarder)

if TYPE_CHECKING:
    from typing_extensions import deprecated
else:
    deprecated = deprecation_decorator(is_dynamo_compiling)
