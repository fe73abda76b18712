"""Loads the libraries and modules that register a package's ops."""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Callable, Sequence

from ..runtime.toolkit import Package

_Attempt = Callable[[], str | None]
"""Gives the reason why it failed, or None."""


def why_missing(path: str) -> str | None:
    if os.path.isfile(path):
        return None
    return f"the op library {path} does not exist; build it, or correct its path"


def _try_importing(module: str) -> str | None:
    try:
        importlib.import_module(module)
    except (ImportError, OSError) as error:
        return f"the module {module} cannot be imported: {error}"
    return None


class Loader:
    """What fails when a package is imported is tried again when an op is looked up."""

    def __init__(self, try_loading: Callable[[str, Sequence[str]], str | None]) -> None:
        """`try_loading` takes a library's path and the domains of its package's ops."""
        self._try_loading = try_loading
        self._pending: dict[Package, list[_Attempt]] = {}

    def load(
        self,
        package: Package,
        *,
        namespaces: Sequence[str] = (),
        modules: Sequence[str] = (),
    ) -> None:
        self._queue(package, namespaces, modules)
        self._attempt(package)

    def _queue(
        self, package: Package, namespaces: Sequence[str], modules: Sequence[str]
    ) -> None:
        paths = map(os.path.normpath, package.libraries)
        self._pending[package] = [
            *(functools.partial(self._try_loading, p, namespaces) for p in paths),
            *(functools.partial(_try_importing, module) for module in modules),
        ]

    def failures(self, package: Package | None, domain: str) -> list[str]:
        """Tries again, and says why each library or module is still not loaded."""
        if package is None:
            return []
        if package not in self._pending:  # it loaded nothing on import
            self._queue(package, [domain] if domain else [], ())
        return self._attempt(package)

    def _attempt(self, package: Package) -> list[str]:
        attempts, self._pending[package] = self._pending[package], []
        failed = [(attempt, cause) for attempt in attempts if (cause := attempt())]
        self._pending[package] = [attempt for attempt, _ in failed]
        return [cause for _, cause in failed]
