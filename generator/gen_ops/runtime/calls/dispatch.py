"""Takes a call to the backend, or to the decomposition, that will run it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..checking.binding import binder_for
from ..protocol import context
from ..protocol.backend import Backend
from ..protocol.loading import load_failures, require_loaded
from ..protocol.lookup import loaded_package_backend, package_backend
from ..protocol.node import Node
from ..protocol.results import pack, unpack
from ..specs.ops import OpSpec
from .decompositions import registered

if TYPE_CHECKING:  # a standalone package may run on Python 3.10
    from typing import Self


class Forwarder(Backend):
    """A backend that passes calls on to the one that was active around it."""

    def __enter__(self) -> Self:
        if context.frame_of(self) is not None:
            raise RuntimeError(f"this {type(self).__name__} is already active")
        return super().__enter__()

    def execute(self, node: Node) -> Any:
        target = self._forwarding_target
        # Calls that the target makes, as in a branch of `If`, must not come back here.
        with context.Redirect(target):
            return pack(node.spec, perform(node, target or package_backend(node.spec)))

    @property
    def _forwarding_target(self) -> Backend | None:
        frame = context.frame_of(self)
        return frame.outer.backend if frame and frame.outer else None


def behind_forwarders(backend: Backend | None) -> Backend | None:
    # Not `isinstance`, which is slower and misses those of a standalone package's runtime.
    while backend is not None and hasattr(backend, "_forwarding_target"):
        backend = backend._forwarding_target
    return backend


def engine_of(backend: Backend | None, spec: OpSpec) -> Backend:
    """The backend whose tensors a call would use, if it were sent to `backend`."""
    engine = behind_forwarders(backend)
    return package_backend(spec) if engine is None else engine


def call(
    spec: OpSpec,
    inputs: Sequence[Any],
    attrs: dict[str, Any],
    name: str | None,
    output_count: int | None,
) -> Any:
    """Checks a call and hands it to the active backend, or else to the package's."""
    frame = context.innermost()
    if frame is None or frame.backend is None:
        backend = engine = package_backend(spec)
    else:
        backend, engine = frame.backend, engine_of(frame.backend, spec)
    node = binder_for(spec).bind(inputs, attrs, name, output_count, engine)
    if backend is not engine:
        node._given_attrs = attrs
    return pack(spec, perform(node, backend))


def perform(node: Node, backend: Backend) -> list[Any]:
    """Gives one entry per output, from `execute` or else from a decomposition."""
    spec = node.spec
    decomposition = registered(spec)
    failures = []
    if (
        spec.package
        and spec.package.needs_loading
        and backend is loaded_package_backend(spec)
    ):
        failures = load_failures(spec.package, backend)
    if decomposition and (
        failures or decomposition.is_requested() or not backend.supports(spec)
    ):
        return decomposition.apply(node, backend)
    # A backend that lacks the op has its own error to give.
    if failures and backend.supports(spec):
        require_loaded(spec, backend)
    return unpack(node, backend.execute(node))
