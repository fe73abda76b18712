"""The `direct` and `deprecated` of generated packages, which `torch.compile` can trace."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import torch
from torch.compiler import is_dynamo_compiling

from ...runtime import AttrSpec, NodeBuilder, OpSpec, toolkit
from ...runtime.toolkit import ANY, is_diverted
from . import enums, internals
from .engine import backend, says_only_what_pytorch_checks
from .forwarding import Call, forwarder
from .registry import ArgumentMap, argument_map, overload_of, settable_attrs

__all__ = ["deprecated", "direct"]

if TYPE_CHECKING:
    from collections.abc import Callable

    from typing_extensions import TypeVar, deprecated

    Result = TypeVar("Result")
else:
    deprecated = toolkit.deprecation_decorator(is_dynamo_compiling)


def _traced_direct(spec: OpSpec[Result]) -> Callable[..., Result] | None:
    found = None if is_diverted(backend) else _look_up(spec)
    if found is None:
        return lambda *arguments: _run_chain(spec, *arguments)
    *mapping, needs_checks = found
    call = forwarder(spec, overload_of(spec), ArgumentMap(*mapping))
    return _checking(spec, call) if needs_checks else call


direct = toolkit.direct_unless(is_dynamo_compiling, _traced_direct)


@internals.constant_result
def _look_up(spec: OpSpec) -> tuple[Any, ...] | None:
    if not backend.supports(spec) or spec.takes_output_count:
        return None
    return *astuple(argument_map(spec)), not says_only_what_pytorch_checks(spec)


@internals.untraced
def _run_chain(
    spec: OpSpec[Result], inputs: Any, attrs: Any, name: Any, count: Any = None
) -> Result:
    """Leaves the compiled graph, which is an error under `fullgraph=True`."""
    builder = NodeBuilder(spec, name)
    for value in inputs:
        builder.Input(value)
    for attr, value in zip(settable_attrs(spec), attrs):
        builder.Attr(attr.name, value)
    return builder.OutputCount(count).Finalize()


def _checking(spec: OpSpec, call: Call) -> Call:
    """Leaves a call that may break the definition's limits to the chain, which says why."""

    def checked_call(inputs: Any, attrs: Any, name: Any) -> Any:
        pairs = zip(settable_attrs(spec), attrs)
        if _inputs_pass(spec, inputs) and all(_is_within(a, v) for a, v in pairs):
            return call(inputs, attrs)
        return _run_chain(spec, inputs, attrs, name)

    return checked_call


def _inputs_pass(spec: OpSpec, inputs: Any) -> bool:
    inferred: dict[str, Any] = {}
    for arg, entry in zip(spec.inputs, inputs):
        tensors = (entry or ()) if arg.is_list else (entry,)
        count = len(tensors)
        if arg.is_mixed or (
            arg.count and inferred.setdefault(arg.count, count) != count
        ):
            return False
        if arg.type == ANY:
            continue
        for tensor in tensors:
            if isinstance(tensor, torch.Tensor):
                fixed = tensor.dtype if arg.type in spec.type_attrs else arg.type
                dtype = inferred.setdefault(
                    arg.type, enums.from_name(enums.DTYPE, fixed)
                )
                if tensor.dtype != dtype:
                    return False
            elif tensor is not None and type(tensor) not in arg.scalars:
                return False
    return all(_is_within(a, inferred.get(a.name)) for a in spec.attrs)


def _is_within(attr: AttrSpec, value: Any) -> bool:
    if value is None:
        return True
    is_list = isinstance(value, (list, tuple))
    if attr.minimum is not None and (len(value) if is_list else value) < attr.minimum:
        return False
    if attr.allowed is None:
        return True
    items = value if is_list else (value,)
    dtypes = enums.from_name(enums.DTYPE, attr.allowed)
    return all(
        item in (dtypes if isinstance(item, torch.dtype) else attr.allowed)
        for item in items
    )
