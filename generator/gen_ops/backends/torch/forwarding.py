"""Functions that hand a wrapper's arguments to `torch.ops`.

`torch.compile` traces all of this but `named_values`, so it keeps to plain Python.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...runtime import OpSpec
from .enums import from_name
from .registry import NamedValues, named_values, namespace_of, overload_of

Forwarder = Callable[..., Any]

# What `torch.compiler.assume_constant_result` does, without its second of imports.
vars(named_values)["_dynamo_marked_constant"] = True


def traced_forwarder(spec: OpSpec) -> Forwarder:
    named = named_values(spec)
    return _adapted(spec, overload_of(spec), named)


def forwarder(spec: OpSpec) -> Forwarder:
    """One that may be kept for later calls."""
    named, op = named_values(spec), overload_of(spec)
    call = _adapted(spec, op.__call__, named)  # a method is quicker than an object
    if not getattr(op, "_defined_in_python", False):
        return call
    namespace, name = vars(namespace_of(spec)), spec.name
    packet = namespace[name]

    def call_current(*args: Any, **kwargs: Any) -> Any:
        # Such an op can be defined again, as in a notebook, and the old one is then freed.
        if namespace.get(name) is packet:
            return call(*args, **kwargs)
        return traced_forwarder(spec)(*args, **kwargs)

    return call_current


def _adapted(spec: OpSpec, op: Forwarder, named: NamedValues) -> Forwarder:
    if named:
        op = _taking_names(op, named)
    return (
        op
        if spec.result is None
        else _giving_result(op, spec.result, len(spec.outputs))
    )


def _taking_names(op: Forwarder, named: NamedValues) -> Forwarder:
    def call(*args: Any, **kwargs: Any) -> Any:
        for at, kind in named:
            if isinstance(at, int):
                args = (*args[:at], from_name(kind, args[at]), *args[at + 1 :])
            elif kwargs[at] is not None:
                kwargs[at] = from_name(kind, kwargs[at])
        return op(*args, **kwargs)

    return call


def _giving_result(op: Forwarder, result: Any, count: int) -> Forwarder:
    def call(*args: Any, **kwargs: Any) -> Any:
        outputs = op(*args, **kwargs)
        if type(outputs) is tuple:
            return tuple.__new__(result, outputs)
        # A proxy of `torch.fx` cannot be iterated.
        return result(*[outputs[index] for index in range(count)])

    return call
