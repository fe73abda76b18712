"""An op's meaning in terms of other ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from ..protocol import context
from ..protocol.backend import Backend
from ..protocol.node import Node
from ..protocol.results import unpack
from ..specs.ops import OpSpec, Package, spec_of

if TYPE_CHECKING:
    _Function = TypeVar("_Function", bound=Callable[..., Any])

expanding: ContextVar[tuple[Node, ...]] = ContextVar("gen_ops.expanding", default=())
"""The calls whose decompositions are running, outermost first."""


class Decomposition:
    """A function that takes a wrapper's inputs and attrs under their Python names."""

    def __init__(self, spec: OpSpec, function: Callable[..., Any]) -> None:
        self._function = function
        self._attrs = [attr for attr in spec.attrs if attr.name not in spec.inferred]
        names = [arg.param for arg in spec.inputs] + [a.param for a in self._attrs]
        if spec.takes_output_count:
            counter = "output_count"
            while counter in names:
                counter += "_"
            names.append(counter)
        self._names = names
        signature = inspect.signature(function)
        parameters = signature.parameters.values()
        # A function may copy the wrapper's `/` and `*arrays`.
        starred = [
            p.name for p in parameters if p.kind is p.VAR_POSITIONAL and p.name in names
        ]
        last = (
            inspect.Parameter.POSITIONAL_OR_KEYWORD
            if starred
            else inspect.Parameter.POSITIONAL_ONLY
        )
        self._leading = [
            p.name for p in parameters if p.kind <= last and p.name in names
        ]
        self._starred = starred
        try:
            positional, keywords = self._split(dict.fromkeys(names))
            bound = signature.bind(*positional, **keywords).arguments
            if list(bound)[: len(self._leading)] != self._leading:
                raise TypeError("a positional parameter has another name")
        except TypeError as error:
            raise TypeError(
                f"a decomposition of {spec.function}() must take ({', '.join(names)}), "
                f"not ({', '.join(signature.parameters)}): {error}"
            ) from None

    def _split(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        positional = [arguments.pop(name) for name in self._leading]
        positional += [
            item for name in self._starred for item in arguments.pop(name) or ()
        ]
        return positional, arguments

    def is_requested(self) -> bool:
        frame = context.innermost()
        blocks = frame.decomposing if frame else ()
        return any(not each.chosen or self in each.chosen for each in blocks)

    def apply(self, node: Node, backend: Backend) -> list[Any]:
        """Runs the function with its calls going to `backend`."""
        outer = expanding.get()
        running = [registered(step.spec) for step in outer]
        if self in running:
            cycle = [step.spec.key for step in (*outer[running.index(self) :], node)]
            raise RuntimeError(
                f"decompositions form a cycle: {' -> '.join(cycle)}; "
                "the backend must run one of these ops itself"
            )
        attrs = [node.attrs.get(attr.name) for attr in self._attrs]
        arguments = dict(zip(self._names, (*node.inputs, *attrs, node.output_count)))
        positional, keywords = self._split(arguments)
        token = expanding.set((*outer, node))
        try:
            with context.Redirect(backend):
                return unpack(node, self._function(*positional, **keywords))
        finally:
            expanding.reset(token)


_registry: dict[tuple[Package | None, str], Decomposition] = {}


def registered(spec: OpSpec) -> Decomposition | None:
    """Looks the op up by its key, so that its aliases share its decomposition."""
    return _registry.get((spec.package, spec.key))


def _own_spec(op: Callable[..., Any]) -> OpSpec:
    spec = spec_of(op)
    if type(spec) is not OpSpec:
        runtime = type(spec).__module__.rpartition(".specs.")[0]
        raise TypeError(f"{spec.function}() has a runtime of its own; use {runtime}")
    return spec


def decomposition(op: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Decorates the function that stands in for the wrapper `op` where a backend lacks it."""
    spec = _own_spec(op)
    if spec.package is None:
        raise TypeError(f"{spec.function}() belongs to no generated package")

    def register(function: _Function) -> _Function:
        _registry[spec.package, spec.key] = Decomposition(spec, function)
        return function

    return register


def decompose(*ops: Callable[..., Any]) -> AbstractContextManager[object]:
    """In a `with`, uses the decompositions of `ops` (or of all) whatever the backend has."""
    specs = list(map(_own_spec, ops))
    for spec in specs:
        if registered(spec) is None:
            raise ValueError(f"{spec.function}() has no decomposition")
    return context.DecomposeBlock(frozenset(map(registered, specs)))
