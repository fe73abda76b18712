"""What a generated package does on import, and how its wrappers are found."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Mapping
from importlib import machinery
from types import ModuleType
from typing import Any

from .specs.ops import OpSpec, Package
from .specs.portable import Portable


def open_package(file: str, **settings: Any) -> Package:
    package = Package(file, **settings)
    if any(os.path.exists(os.path.splitext(p)[0] + ".py") for p in package.libraries):
        _prefer_source(package.folder)
    return package


def _prefer_source(folder: str) -> None:
    """Python would take `kernels.so` for the module whose source is `kernels.py`."""
    sys.path_importer_cache[folder] = machinery.FileFinder(
        folder,
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    )


class LazyNames(Portable):
    """A module's `__getattr__`: imports submodules and aliases when first asked for."""

    _portable_name = "gen_ops.LazyNames"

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


class LazyModule:
    """Stands for a module that only annotations name, until something evaluates them."""

    def __init__(self, name: str, *submodules: str) -> None:
        self._names = name, *submodules

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # tools probe every global for these
            raise AttributeError(name)
        modules = [importlib.import_module(each) for each in self._names]
        return getattr(modules[0], name)


def wrappers(package: ModuleType) -> dict[str, Callable[..., Any]]:
    """Every function of a generated package or module by engine name, hidden ones too."""
    found = {
        spec.key: getattr(package, spec.function)
        for spec in list(vars(package).values())
        if isinstance(spec, OpSpec) and not spec.is_alias
    }
    lazy = vars(package).get("__getattr__")
    if isinstance(lazy, LazyNames):
        for name, target in lazy.targets.items():
            if ":" not in target:
                found.update(wrappers(lazy(name)))
    return found
