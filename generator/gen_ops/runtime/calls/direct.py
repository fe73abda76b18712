"""Lets a wrapper hand its arguments straight to its package's engine."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Protocol

from ..checking.attrs import attr_check
from ..checking.binding import binder_for
from ..checking.conversion import convert_input
from ..protocol.backend import Backend, Chain
from ..protocol.context import innermost
from ..protocol.loading import load_failures
from ..protocol.lookup import loaded_package_backend, package_backend
from ..protocol.node import Node
from ..protocol.results import pack
from ..specs.ops import OpSpec, Result
from . import dispatch
from .builder import checked_output_count

_calls: dict[OpSpec, Callable[..., Any] | None] = {}


class Lookup(Protocol):
    def __call__(self, spec: OpSpec[Result], /) -> Callable[..., Result] | None:
        """Does what `direct` does."""


def direct_unless(is_traced: Callable[[], bool], traced: Lookup) -> Lookup:
    """The runtime's own `direct`, except that `traced` serves while `is_traced()`."""

    def lookup(spec: OpSpec[Result]) -> Callable[..., Result] | None:
        if is_traced():
            return traced(spec)
        if innermost() is None and spec in _calls:  # saves a frame in the usual case
            return _calls[spec]
        return direct(spec)

    return lookup


def direct(spec: OpSpec[Result]) -> Callable[..., Result] | None:
    """The direct call of a package's own backend, or None if the chain must be used."""
    frame = innermost()
    if frame is not None and frame.diverts_from(loaded_package_backend(spec)):
        return None
    try:
        return _calls[spec]
    except KeyError:
        return _make(spec)


def _make(spec: OpSpec) -> Callable[..., Any] | None:
    backend = package_backend(spec)
    if load_failures(spec.package, backend) or not backend.supports(spec):
        return None  # not remembered, since its library may yet be loaded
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
