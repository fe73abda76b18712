"""Hands a call's inputs and attrs to an op of `torch.ops`.

`torch.compile` traces `forwarder` and what it returns, so they keep to plain Python.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ...runtime import OpSpec
from . import internals
from .enums import from_name
from .registry import ArgumentMap, argument_map, namespace_of, overload_of

Call = Callable[..., Any]
"""Takes a tuple of inputs, a tuple of attrs and a node's name, as every direct call does."""


def forwarder(spec: OpSpec, op: Callable[..., Any], mapping: ArgumentMap) -> Call:
    positional, keywords, enums = mapping.positional, mapping.keywords, mapping.enums
    count = len(positional)
    is_in_order = positional == tuple(range(count))

    def call_in_order(inputs: Any, attrs: Any, name: object = None) -> Any:
        return op(*inputs, *attrs)

    def call(inputs: Any, attrs: Any, name: object = None) -> Any:
        values = [*inputs, *attrs]
        for at, kind in enums:
            if values[at] is not None:
                values[at] = from_name(kind, values[at])
        named = {}
        for keyword, at, omitted in keywords:
            if values[at] is not omitted:
                named[keyword] = values[at]
        args = values[:count] if is_in_order else [values[at] for at in positional]
        return op(*args, **named) if named else op(*args)

    chosen = call_in_order if is_in_order and not keywords and not enums else call
    tuples = [at for at, arg in enumerate(spec.outputs) if arg.is_tuple]
    if spec.result is None and not tuples:
        return chosen
    return _packing(chosen, spec.result, len(spec.outputs), tuples)


def _packing(call: Call, result: Any, count: int, tuples: list[int]) -> Call:
    def call_and_pack(inputs: Any, attrs: Any, name: object = None) -> Any:
        outputs = call(inputs, attrs)
        if count == 1:
            return tuple(outputs) if type(outputs) is list else outputs
        if type(outputs) is not tuple:
            if not issubclass(type(outputs), torch.fx.Proxy):
                return outputs  # from a `__torch_function__`, which may return anything
            outputs = [outputs[at] for at in range(count)]
        if tuples:
            outputs = [
                tuple(output) if at in tuples and type(output) is list else output
                for at, output in enumerate(outputs)
            ]
        return tuple.__new__(result, outputs)

    return call_and_pack


def lasting_forwarder(spec: OpSpec, require_op: Callable[[OpSpec], None]) -> Call:
    """A forwarder that stays right if the op is defined again, so it may be cached.

    `require_op` raises if the op is not registered.
    """
    require_op(spec)
    op = overload_of(spec)
    call = forwarder(spec, internals.bare_call(op), argument_map(spec, brief=True))
    if not internals.is_defined_in_python(op):
        return call
    namespace, op_name = vars(namespace_of(spec)), spec.name
    packet = namespace[op_name]

    def call_current(inputs: Any, attrs: Any, name: object = None) -> Any:
        # Such an op can be defined again, as in a notebook, and the old one is then freed.
        if namespace.get(op_name) is packet:
            return call(inputs, attrs)
        require_op(spec)
        return forwarder(spec, overload_of(spec), argument_map(spec))(inputs, attrs)

    return call_current
