"""Keeps an import from depending on the code that the last run generated.

A module that registers ops may lie in the generated package, or import from it. That
package may be stale, damaged or not yet written, so empty stand-ins take its place.
"""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from ..diagnostics import real
from ..languages.python import HEADER

_HEADER_REACH = 16 * 1024


class StandIn(ModuleType):
    """Any generated module, function or class. It can be named, but not called."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return importlib.import_module(f"{self.__name__}.{name}")

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError(f"{self!r} cannot be called")

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()  # a tensor class may inherit `TensorMethods`

    def __or__(self, other: object) -> Any:
        return Any  # an annotation may say `SpanResult | None`

    __ror__ = __or__

    def __repr__(self) -> str:
        return f"<{self.__name__}, which is not generated until its ops are imported>"


class _Finder(MetaPathFinder, Loader):
    def __init__(self, folder: Path, outputs: Iterable[Path]) -> None:
        self._folder = real(folder)
        self._outputs = set(map(real, outputs))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        parent, _, leaf = name.rpartition(".")
        entries = sys.path if path is None else list(path)
        for entry in entries:
            base = real(Path(entry)) / leaf
            if self._is_generated(base):
                return self._spec(name, base)
            found = PathFinder.find_spec(name, [entry])
            if found and found.loader:  # written by hand
                return None
        if isinstance(sys.modules.get(parent), StandIn):
            return self._spec(name, Path(entries[0], leaf))
        return None

    def _is_generated(self, base: Path) -> bool:
        file = base.with_name(f"{base.name}.py")
        if base in self._outputs or file in self._outputs:
            return True
        homes = (self._folder, *self._outputs)
        is_ours = any(map(base.is_relative_to, homes)) and "-packages" not in str(base)
        return is_ours and any(map(_has_header, (base / "__init__.py", file)))

    def _spec(self, name: str, base: Path) -> ModuleSpec:
        spec = ModuleSpec(name, self)
        spec.submodule_search_locations = [str(base)]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code."""


def _has_header(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        lines = text.read(_HEADER_REACH).splitlines()
    return any(line.startswith(HEADER) for line in lines)


@contextlib.contextmanager
def generated_code_hidden(folder: Path, outputs: Iterable[Path]) -> Iterator[None]:
    """Hides `outputs`, and any other generated code in `folder`, from `import`."""
    finder = _Finder(folder, outputs)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name, module in list(sys.modules.items()):
            if isinstance(module, StandIn):
                del sys.modules[name]
