"""What a generated package does on import, and how its wrappers are found."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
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
    """A module's `__getattr__`: imports submodules and aliases when first asked for.

    For any other name, it raises an error that says what the caller may have meant.
    """

    _portable_name = "gen_ops.LazyNames"

    def __init__(self, module: str, names: Mapping[str, str]) -> None:
        self._module = sys.modules[module]
        self.targets = names  # `.module` or `.module:function`

    def __call__(self, name: str) -> Any:
        if name not in self.targets:
            # Without `obj`, so that Python does not add a guess of its own.
            raise AttributeError(_MissingName(self._module, name), name=name)
        path, _, function = self.targets[name].partition(":")
        module = importlib.import_module(path, self._module.__package__)
        value = getattr(module, function) if function else module
        setattr(self._module, name, value)
        return value

    def names(self) -> list[str]:
        return sorted({*vars(self._module), *self.targets})


class _MissingName(str):
    """A message that gains its hint when it is shown, so that `hasattr` imports nothing."""

    _module: ModuleType
    _name: str

    def __new__(cls, module: ModuleType, name: str) -> Any:
        text = f"module {module.__name__!r} has no attribute {name!r}"
        message = super().__new__(cls, text)
        message._module, message._name = module, name
        return message

    def __str__(self) -> str:
        try:
            meant = _meant(self._module, self._name)
        except Exception:  # noqa: BLE001  # a damaged module must not hide this error
            meant = []
        return self + (f"; did you mean {' or '.join(meant)}?" if meant else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def _meant(module: ModuleType, name: str) -> list[str]:
    """The whole names of what a caller may have wanted, from anywhere in the package."""
    import difflib

    if name.startswith("__"):
        return []
    root = module
    while _lazy_names(parent := sys.modules.get(root.__name__.rpartition(".")[0])):
        assert parent is not None
        root = parent
    op_names = {id(function): spec.name for spec, function in _specs(root)}
    by_name: dict[str, list[tuple[ModuleType, str]]] = {}
    by_op: dict[str, list[tuple[ModuleType, str]]] = {}
    for home, own, value in _exports(root):
        by_name.setdefault(_folded(own), []).append((home, own))
        if id(value) in op_names:
            by_op.setdefault(_folded(op_names[id(value)]), []).append((home, own))
    word = _folded(name)
    if word not in by_name and word not in by_op:
        word = next(iter(difflib.get_close_matches(word, {*by_name, *by_op}, 1)), "")
    found = by_name.get(word) or by_op.get(word, [])
    nearest = [(home, own) for home, own in found if home is module] or found
    return [f"{home.__name__}.{own}" for home, own in nearest]


def _folded(name: str) -> str:
    """The same for `SoftShrink` and `soft_shrink`, but not for `add` and `add_`."""
    inner = name.strip("_")
    return name.replace(inner, inner.replace("_", "").lower())


def _exports(module: ModuleType) -> Iterator[tuple[ModuleType, str, object]]:
    for name in vars(module).get("__all__", ()):
        value = getattr(module, name)
        yield module, name, value
        if isinstance(value, ModuleType):
            yield from _exports(value)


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
    return {spec.key: function for spec, function in _specs(package)}


def _specs(module: ModuleType) -> Iterator[tuple[OpSpec, Callable[..., Any]]]:
    for spec in list(vars(module).values()):
        if isinstance(spec, OpSpec) and not spec.is_alias:
            yield spec, getattr(module, spec.function)
    if lazy := _lazy_names(module):
        for name, target in lazy.targets.items():
            if ":" not in target:
                yield from _specs(lazy(name))


def _lazy_names(module: ModuleType | None) -> LazyNames | None:
    found = getattr(module, "__dict__", {}).get("__getattr__")
    return found if isinstance(found, LazyNames) else None
