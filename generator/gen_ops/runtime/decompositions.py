"""An op's meaning in terms of other ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, TypeVar

from .backend import Backend, Forwarder, _entered, active
from .node import Node
from .spec import OpSpec, spec_of

_Function = TypeVar("_Function", bound=Callable[..., Any])

expanding: ContextVar[tuple[Node, ...]] = ContextVar("gen_ops.expanding", default=())
"""The calls whose decompositions are running, outermost first."""


class Decomposition:
    """A function that takes a wrapper's inputs and attrs under their Python names."""

    def __init__(self, spec: OpSpec, function: Callable[..., Any]) -> None:
        self._function = function
        self._attrs = [attr for attr in spec.attrs if attr.name not in spec.inferred]
        names = [arg.param for arg in spec.inputs] + [a.param for a in self._attrs]
        if any(arg.variadic for arg in spec.outputs):
            counter = "output_count"
            while counter in names:
                counter += "_"
            names.append(counter)
        self._names = names
        signature = inspect.signature(function)
        try:
            signature.bind(**dict.fromkeys(names))
        except TypeError as error:
            raise TypeError(
                f"a decomposition of {spec.function}() must take ({', '.join(names)}), "
                f"not ({', '.join(signature.parameters)}): {error}"
            ) from None

    def is_requested(self) -> bool:
        return any(
            isinstance(entered, _Request) and self in (entered.chosen or [self])
            for entered, _ in _entered.get()
        )

    def apply(self, node: Node, backend: Backend) -> list[Any]:
        """Runs the function with its calls going to `backend`."""
        outer = expanding.get()
        running = [_registered(step.spec) for step in outer]
        if self in running:
            cycle = [step.spec.key for step in (*outer[running.index(self) :], node)]
            raise RuntimeError(
                f"decompositions form a cycle: {' -> '.join(cycle)}; "
                "the backend must run one of these ops itself"
            )
        attrs = [node.attrs.get(attr.name) for attr in self._attrs]
        arguments = dict(zip(self._names, (*node.inputs, *attrs, node.output_count)))
        token, chosen = expanding.set((*outer, node)), active.set(backend)
        try:
            return node._outputs_from(self._function(**arguments))
        finally:
            active.reset(chosen)
            expanding.reset(token)


def decomposition(op: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Decorates the function that stands in for the wrapper `op` where a backend lacks it."""
    spec = spec_of(op)
    if spec.package is None:
        raise TypeError(f"{spec.function}() belongs to no generated package")
    registry = spec.package.decompositions

    def register(function: _Function) -> _Function:
        registry[spec.key] = Decomposition(spec, function)
        return function

    return register


def _registered(spec: OpSpec) -> Decomposition | None:
    return spec.package.decompositions.get(spec.key) if spec.package else None


class _Request(Forwarder):
    """Being active, it keeps calls off the shortcuts of a package's backend."""

    def __init__(self, chosen: list[Decomposition]) -> None:
        self.chosen = chosen


def decompose(*ops: Callable[..., Any]) -> AbstractContextManager[object]:
    """In a `with`, uses the decompositions of `ops` (or of all) whatever the backend has."""
    chosen = []
    for spec in map(spec_of, ops):
        registered = _registered(spec)
        if registered is None:
            raise ValueError(f"{spec.function}() has no decomposition")
        chosen.append(registered)
    return _Request(chosen)
