"""Finds a backend by its name."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar, overload

from ..specs.ops import OpSpec, Package
from . import context
from .backend import Backend

ENGINE_GROUP = "gen_ops.engines"
"""The entry points by which other distributions add engines."""
ROOT = __name__.rpartition(".runtime.")[0]
"""`gen_ops`, or the name of a standalone package's copy."""

if TYPE_CHECKING:
    _Chosen = TypeVar("_Chosen", bound=Backend)


@functools.cache
def _built_in() -> tuple[str, ...]:
    import pkgutil

    folders = importlib.import_module(f"{ROOT}.backends").__path__
    return tuple(found.name for found in pkgutil.iter_modules(folders) if found.ispkg)


def _split(name: str) -> tuple[str, str]:
    """The module and the object that a built-in's name or `module:object` stands for."""
    module, colon, attribute = name.partition(":")
    return (module, attribute) if colon else (f"{ROOT}.backends.{name}", "backend")


@functools.cache
def _of_plug_in(name: str) -> str:
    from importlib.metadata import entry_points  # slow, so only for an unknown name

    installed = entry_points(group=ENGINE_GROUP)
    if name not in installed.names:
        known = ", ".join(sorted({*_built_in(), *installed.names}))
        raise ValueError(f"unknown backend {name!r}; use {known} or your.module:object")
    try:
        return str(installed[name].load().backend)
    except Exception as error:
        raise ImportError(
            f"the engine {name!r} cannot be loaded from {installed[name].value}: {error}"
        ) from error


def find_backend(backend: Backend | str) -> Backend:
    """A backend, given itself, an engine's name or `your.module:object`."""
    found: object = backend
    if isinstance(backend, str):
        is_plug_in = ":" not in backend and backend not in _built_in()
        module, attribute = _split(_of_plug_in(backend) if is_plug_in else backend)
        found = getattr(importlib.import_module(module), attribute)
    if not isinstance(found, Backend):
        raise TypeError(
            f"a backend is an instance of {ROOT}.runtime.Backend, not {found!r}"
        )
    return found


_package_backends: dict[Package | None, Backend] = {}


def package_backend(spec: OpSpec) -> Backend:
    """Imported on first use, so that a backend's module may import the package."""
    package = spec.package
    if package not in _package_backends:
        if package is None or package.backend is None:
            raise RuntimeError(
                f"{spec.function}(): no backend is chosen. Call it inside "
                f"`with {ROOT}.runtime.use(backend):` or `with Graph():`, or generate "
                "the package with --backend."
            )
        _package_backends[package] = find_backend(package.backend)
    return _package_backends[package]


def loaded_package_backend(spec: OpSpec) -> Backend | None:
    """The package's backend, if its module is imported already."""
    if spec.package is None or spec.package.backend is None:
        return None
    module, attribute = _split(spec.package.backend)
    found = getattr(sys.modules.get(module), attribute, None)
    return found if isinstance(found, Backend) else None


@contextlib.contextmanager
def _use_foreign(backend: Backend) -> Iterator[Backend]:
    """Enters a backend of another copy of the runtime, in that copy and in this one."""
    with backend:
        context.enter(backend)
        try:
            yield backend
        finally:
            context.leave(backend)


@overload
def use(backend: _Chosen) -> contextlib.AbstractContextManager[_Chosen]: ...
@overload
def use(backend: str) -> contextlib.AbstractContextManager[Backend]: ...
def use(backend: Backend | str) -> contextlib.AbstractContextManager[Backend]:
    """Sends the calls of this thread or task to `backend` for the length of a `with`."""
    found = find_backend(backend)
    return found if Backend in type(found).__mro__ else _use_foreign(found)
