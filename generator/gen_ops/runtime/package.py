"""A generated package: its settings, its lazy names and its wrappers."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import machinery
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .backend import Backend, find_backend
from .spec import OpSpec

if TYPE_CHECKING:
    from .decompositions import Decomposition


class Package:
    """What the ops of one generated package share."""

    def __init__(
        self, file: str, *, backend: str | None = None, libraries: Sequence[str] = ()
    ) -> None:
        folder = os.path.dirname(file)
        self.libraries = tuple(os.path.join(folder, path) for path in libraries)
        self.decompositions: dict[str, Decomposition] = {}
        self._backend = backend
        if any(os.path.exists(os.path.splitext(p)[0] + ".py") for p in self.libraries):
            _prefer_source(folder)

    @cached_property
    def backend(self) -> Backend | None:
        """Imported on first use, so that a backend's module may import the package."""
        return None if self._backend is None else find_backend(self._backend)

    def dtype_numbered(self, number: int) -> object:
        """The dtype that the package's engine knows by `number`, if it numbers them."""
        return getattr(self.backend, "_dtypes_by_number", {}).get(number)


def _prefer_source(folder: str) -> None:
    """Python would take `kernels.so` for the module whose source is `kernels.py`."""
    sys.path_importer_cache[folder] = machinery.FileFinder(
        folder,
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    )


class LazyNames:
    """A module's `__getattr__`: imports submodules and aliases when first asked for."""

    def __init__(self, module: str, names: Mapping[str, str]) -> None:
        self._module = sys.modules[module]
        self.targets = names  # `.module` or `.module:function`

    def __call__(self, name: str) -> Any:
        if name not in self.targets:
            raise AttributeError(
                f"module {self._module.__name__!r} has no attribute {name!r}",
                name=name,
                obj=self._module,
            )
        path, _, function = self.targets[name].partition(":")
        module = importlib.import_module(path, self._module.__package__)
        value = getattr(module, function) if function else module
        setattr(self._module, name, value)
        return value

    def names(self) -> list[str]:
        return sorted({*vars(self._module), *self.targets})


def wrappers(package: ModuleType) -> dict[str, Callable[..., Any]]:
    """Every function of a generated package or module by engine name, hidden ones too."""
    found = {
        spec.key: getattr(package, spec.function)
        for spec in list(vars(package).values())
        if isinstance(spec, OpSpec) and not spec._alias
    }
    lazy = vars(package).get("__getattr__")
    if isinstance(lazy, LazyNames):
        for name, target in lazy.targets.items():
            if ":" not in target:
                found.update(wrappers(lazy(name)))
    return found
