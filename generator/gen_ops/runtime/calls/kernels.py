"""A backend made of Python functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from ..specs.ops import OpSpec, spec_of
from .backend import Backend
from .node import Node

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kernels(Backend):
    """Runs each op by the function registered for it."""

    def __init__(self) -> None:
        self._kernels: dict[str, Callable[..., Any]] = {}
        self._keywords: dict[OpSpec, list[tuple[str, str]]] = {}

    def register(
        self, op: str | Callable[..., Any]
    ) -> Callable[[_Function], _Function]:
        """Decorates the kernel of an op, given its engine name or its wrapper.

        A kernel gets the inputs by position, in the engine's order, and by keyword the
        attrs that it names; with `**attrs`, all of them.
        """
        key = op if isinstance(op, str) else spec_of(op).key

        def decorate(kernel: _Function) -> _Function:
            self._kernels[key] = kernel
            self._keywords.clear()
            return kernel

        return decorate

    def supports(self, spec: OpSpec) -> bool:
        return spec.key in self._kernels

    def execute(self, node: Node) -> Any:
        spec = node.spec
        kernel = self._kernels.get(spec.key)
        if kernel is None:
            raise NotImplementedError(
                f"{spec.function}(): this backend has no kernel for {spec.key}; register "
                f"one with @backend.register({spec.key!r}), or give the op a decomposition"
            )
        if spec not in self._keywords:
            self._keywords[spec] = _keywords(spec, kernel)
        keywords = self._keywords[spec]
        return kernel(*node.inputs, **{k: node.attrs.get(name) for k, name in keywords})


def _keywords(spec: OpSpec, kernel: Callable[..., Any]) -> list[tuple[str, str]]:
    """Pairs each keyword that `kernel` takes with the attr that it stands for."""
    parameters = list(inspect.signature(kernel).parameters.values())
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    taken_by_inputs = {p.name for p in positional[: len(spec.inputs)]}
    free = {
        p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    free -= taken_by_inputs
    chosen = {name: name for name in spec.attr if name in free}
    for attr in spec.attrs:
        # An engine name such as `lambda` cannot be a parameter.
        for spelling in (f"{attr.name}_", attr.param):
            if spelling in free and attr.name not in chosen.values():
                chosen.setdefault(spelling, attr.name)
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        rest = [name for name in spec.attr if name not in chosen.values()]
        chosen.update({name: name for name in rest if name not in taken_by_inputs})
    return list(chosen.items())
