"""Lets a wrapper hand its arguments straight to its package's engine."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Protocol

from ..checking.attrs import attr_check
from ..checking.binding import binder_for
from ..checking.conversion import convert_input
from ..protocol.backend import Backend, Chain
from ..protocol.context import Frame, innermost
from ..protocol.lookup import loaded_package_backend, package_backend
from ..protocol.node import Node
from ..protocol.results import pack
from ..specs.ops import OpSpec, Result
from . import dispatch
from .builder import checked_output_count

_calls: dict[OpSpec, Callable[..., Any] | None] = {}


def direct(spec: OpSpec[Result]) -> Callable[..., Result] | None:
    """The engine's own function for a call, unless something else must see that call."""
    frame = innermost()
    if frame is not None and _is_diverted(frame, spec):
        return None
    try:
        return _calls[spec]
    except KeyError:
        return _make(spec)


class Lookup(Protocol):
    def __call__(self, spec: OpSpec[Result], /) -> Callable[..., Result] | None: ...


def direct_in_order(
    make: Callable[[OpSpec], Callable[..., Any] | None],
    is_traced: Callable[[], bool],
    make_traced: Callable[[OpSpec], Callable[..., Any]],
) -> Lookup:
    """Finds direct calls for a built-in engine whose compiler traces wrappers.

    Its functions take arguments in the op's `order`. While `is_traced()`, every call is
    direct, since a compiler cannot trace the context.
    """
    calls: dict[OpSpec, Callable[..., Any] | None] = {}

    def lookup(spec: OpSpec[Result]) -> Callable[..., Result] | None:
        if is_traced():
            return make_traced(spec)
        frame = innermost()
        if frame is not None and _is_diverted(frame, spec):
            return None
        try:
            return calls[spec]
        except KeyError:
            pass
        if not package_backend(spec).supports(spec):
            return None
        return calls.setdefault(spec, make(spec))

    return lookup


def _is_diverted(frame: Frame, spec: OpSpec) -> bool:
    """Whether an open `with` must see a call. Asking must not import the engine."""
    backend = frame.backend
    own = package_backend if spec in _calls else loaded_package_backend
    return bool(frame.requests) or (backend is not None and backend is not own(spec))


def _make(spec: OpSpec) -> Callable[..., Any] | None:
    backend = package_backend(spec)
    if not backend.supports(spec):  # not remembered: its library may yet be loaded
        return None
    call = _calls[spec] = backend.direct_call(chain_for(spec, backend))
    return call


def chain_for(spec: OpSpec, backend: Backend) -> Chain:
    binder = binder_for(spec)
    names = [attr.name for attr in binder.settable]

    def run(inputs: Any, attrs: Any, name: Any, output_count: Any = None) -> Any:
        count = checked_output_count(spec, output_count)
        return dispatch.call(spec, inputs, dict(zip(names, attrs)), name, count)

    def check(inputs: Any, attrs: Any, name: Any, output_count: Any = None) -> Node:
        count = checked_output_count(spec, output_count)
        return binder.bind(inputs, dict(zip(names, attrs)), name, count, backend)

    def convert(index: int, value: Any, dtype: str) -> Any:
        return convert_input(spec, spec.inputs[index], value, dtype, backend)

    checks = tuple(attr_check(spec, a, backend.translate_attr) for a in binder.settable)
    packer = functools.partial(pack, spec)
    return Chain(spec, binder.settable, run, check, checks, convert, packer)
