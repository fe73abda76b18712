"""Loads the libraries and modules that register a package's ops."""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Callable, Sequence

from ..specs.ops import OpSpec, Package
from .backend import Backend
from .lookup import find_backend

_Step = Callable[[], "str | None"]
"""Loads one library or module. Returns why it failed, or None."""

_unfinished: dict[tuple[Package, int], list[_Step]] = {}
"""By package and the id of a backend, what has yet to be loaded."""


def _load_library(backend: Backend, path: str) -> str | None:
    if not os.path.isfile(path):
        return f"the op library {path} does not exist; build it, or correct its path"
    try:
        backend.load_library(path)
    except OSError as error:
        return f"the op library {path} cannot be loaded: {error}"
    return None


def _import_module(name: str) -> str | None:
    try:
        importlib.import_module(name)
    except (ImportError, OSError) as error:
        return f"the module {name} cannot be imported: {error}"
    return None


def _run(steps: Sequence[_Step]) -> dict[_Step, str]:
    """Returns the failures. One step may need a later one, so those are tried again."""
    failures = {step: reason for step in steps if (reason := step())}
    return _run(list(failures)) if 0 < len(failures) < len(steps) else failures


def load_failures(package: Package | None, backend: Backend) -> list[str]:
    """Loads what a package lists and `backend` lacks, and says what still cannot be."""
    if package is None or not package.needs_loading:
        return []
    key = package, id(backend)
    steps = _unfinished.get(key)
    if steps is None:
        paths = map(os.path.normpath, package.libraries)
        steps = [functools.partial(_load_library, backend, path) for path in paths]
        steps += [functools.partial(_import_module, m) for m in package.modules]
    if not steps:
        return []
    # A module may call a wrapper while it is imported, which must not load it again.
    _unfinished[key] = []
    try:
        failures = _run(steps)
        steps = list(failures)
    finally:
        _unfinished[key] = steps
    return list(failures.values())


def require_loaded(spec: OpSpec, backend: Backend) -> None:
    """Raises `OSError` while a library or module of the op's package cannot be loaded."""
    # Even if the op is registered, since another kernel might run in that library's place.
    if failures := load_failures(spec.package, backend):
        raise OSError(f"{spec.function}(): {'; '.join(failures)}")


def load(package: Package) -> None:
    """Called when a package is imported. What fails is tried again on the first call."""
    if package.backend is None:  # whichever engine runs its ops will load them
        return
    try:
        backend = find_backend(package.backend)
    except AttributeError:  # its module is importing the package, and is not done yet
        return
    load_failures(package, backend)
