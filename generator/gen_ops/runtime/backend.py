"""What an engine implements, and how a call finds one."""

from __future__ import annotations

import abc
import contextlib
import importlib
from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from ..backends import BUILT_IN
from .binding import bind
from .dtypes import dtype_name

if TYPE_CHECKING:
    from .node import Node
    from .spec import OpSpec

_Chosen = TypeVar("_Chosen", bound="Backend")

active: ContextVar[Backend | None] = ContextVar("gen_ops.backend", default=None)
# Kept per context rather than on the backend, which threads and tasks may share.
_entered: ContextVar[tuple[tuple[Backend, Backend | None], ...]] = ContextVar(
    "gen_ops.entered", default=()
)
"""Each backend whose `with` is open, and the one that was active around it."""


class Backend(abc.ABC):
    """An engine. Subclass it and write `execute`; the other methods have defaults."""

    @abc.abstractmethod
    def execute(self, node: Node) -> Any:
        """Runs or records one checked call.

        Returns the op's one output (a list, for a list output), or a tuple of several.
        """

    def dtype_of(self, value: Any) -> str | None:
        """The dtype of one of this engine's tensors; None for what needs `convert`."""
        return dtype_name(getattr(value, "dtype", None))

    def convert(self, value: Any, dtype: str) -> Any:
        """Makes a tensor of `dtype` from a Python value or another engine's array."""
        return value

    def supports(self, spec: OpSpec) -> bool:
        """Whether `execute` can run the op. If not, its decomposition is used."""
        return True

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), (self, active.get())))
        active.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        *rest, (_, previous) = _entered.get()
        _entered.set(tuple(rest))
        active.set(previous)

    def _call(
        self,
        spec: OpSpec,
        inputs: Sequence[Any],
        attrs: dict[str, Any],
        name: str | None,
        output_count: int | None,
    ) -> Any:
        node = bind(spec, inputs, attrs, name, output_count, self._engine(spec))
        return spec._pack(self._perform(node))

    def _engine(self, spec: OpSpec) -> Backend:
        """The backend whose tensors a call of `spec` would use."""
        return self

    def _perform(self, node: Node) -> list[Any]:
        """Gives one entry per output, from `execute` or else from a decomposition."""
        spec = node.spec
        meaning = spec.package and spec.package.decompositions.get(spec.key)
        if meaning and (meaning.is_requested() or not self.supports(spec)):
            return meaning.apply(node, self)
        return node._outputs_from(self.execute(node))


class Forwarder(Backend):
    """A backend that passes calls on to the one that was active around it."""

    @property
    def _target(self) -> Backend | None:
        return next((outer for own, outer in _entered.get() if own is self), None)

    def __enter__(self) -> Self:
        if any(own is self for own, _ in _entered.get()):
            raise RuntimeError(f"this {type(self).__name__} is already active")
        return super().__enter__()

    def execute(self, node: Node) -> Any:
        target = self._target or default_backend(node.spec)
        # What the target calls in turn, such as a branch of `If`, is its own affair.
        token = active.set(self._target)
        try:
            return node.spec._pack(target._perform(node))
        finally:
            active.reset(token)

    def _engine(self, spec: OpSpec) -> Backend:
        return (self._target or default_backend(spec))._engine(spec)


def default_backend(spec: OpSpec) -> Backend:
    backend = spec._backend = spec.package.backend if spec.package else None
    if backend is None:
        raise RuntimeError(
            f"{spec.function}(): no backend is chosen. Call it inside "
            "`with gen_ops.runtime.use(backend):` or `with Graph():`, or generate the "
            f"package with --backend ({', '.join(BUILT_IN)} or your.module:object)."
        )
    return backend


def find_backend(backend: Backend | str) -> Backend:
    """A backend, given itself, a built-in's name or `your.module:object`."""
    found: object = backend
    if isinstance(backend, str):
        module, colon, name = backend.partition(":")
        if backend in BUILT_IN:
            module, name = f"..backends.{backend}", "backend"
        elif not colon:
            raise ValueError(
                f"unknown backend {backend!r}; "
                f"use {', '.join(BUILT_IN)} or your.module:object"
            )
        found = getattr(importlib.import_module(module, __package__), name)
    if not isinstance(found, Backend):
        raise TypeError(
            f"a backend is an instance of {__package__}.Backend, not {found!r}"
        )
    return found


@overload
def use(backend: _Chosen) -> contextlib.AbstractContextManager[_Chosen]: ...
@overload
def use(backend: str) -> contextlib.AbstractContextManager[Backend]: ...
def use(backend: Backend | str) -> contextlib.AbstractContextManager[Backend]:
    """Sends the calls of this thread or task to `backend` for the length of a `with`."""
    return find_backend(backend)
