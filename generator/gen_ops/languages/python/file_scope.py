"""The names that a file uses if it stands alone, and so imports all that it names."""

from __future__ import annotations

import builtins
from collections.abc import Container, Iterable

from .imports import from_imports
from .scope import Scope, split_class_path

_HOMES = {
    "annotations": "__future__",
    "Sequence": "collections.abc",
    "inf": "math",
    "nan": "math",
    "Path": "pathlib",
    **dict.fromkeys(("Any", "Literal", "Protocol", "cast", "overload"), "typing"),
    "TYPE_CHECKING": "typing",
    "deprecated": "typing_extensions",
}
_STANDARD_MODULES = {"builtins", "importlib", "warnings", *_HOMES.values()} - {
    "__future__",
    "typing_extensions",
}


class FileScope(Scope):
    """`spell` takes a builtin, a usual name of the standard library, or a whole module."""

    def __init__(
        self, engine_module: str, shadows: Iterable[str], parameters: Iterable[str]
    ) -> None:
        super().__init__(shadows, parameters)
        self._installed = {engine_module, "typing_extensions"}
        self._modules: dict[str, str] = {}
        """What each module that is imported whole is called here."""

    def imported(self, module: str, name: str, wanted: str) -> str:
        """Imports a name from any module, as `wanted` if that is free."""
        local = self.claim(wanted)
        self._imports.append((module, name, local))
        return local

    def builtin(self, name: str, variables: Container[str]) -> str:
        if name in variables:
            return f"{self.spell('builtins')}.{name}"
        return self.spell(name)

    def class_named(self, path: str) -> str:
        module, name = split_class_path(path)
        if _HOMES.get(name) == module:
            return self.spell(name)
        self.names_classes |= module not in self._installed
        if module == "builtins":
            return self._builtin(name)
        if module not in self._installed:
            # That module may be importing this file, and not have its class yet.
            self.spell("annotations")
        return f"{self._module(module)}.{name}"

    def _choose(self, name: str) -> str:
        if name in _HOMES:
            return self.imported(_HOMES[name], name, name)
        return self._builtin(name) if hasattr(builtins, name) else self._module(name)

    def _builtin(self, name: str) -> str:
        return f"{self._module('builtins')}.{name}" if name in self._shadows else name

    def _module(self, module: str) -> str:
        if module not in self._modules:
            top = module.partition(".")[0]
            # `import a.b` binds `a`, which another import may have bound alike.
            is_bound = any(
                local == other and other.partition(".")[0] == top
                for other, local in self._modules.items()
            )
            if is_bound or top not in self._taken:
                self._taken.add(top)
                self._modules[module] = module
            else:
                self._modules[module] = self.claim(module.rpartition(".")[2])
        return self._modules[module]

    def imports(self, width: int) -> list[str]:
        def section(modules: Container[str]) -> str:
            whole = [
                f"import {name}" if name == local else f"import {name} as {local}"
                for name, local in sorted(self._modules.items())
                if name in modules
            ]
            names = [each for each in self._imports if each[0] in modules]
            return "\n".join([*whole, *from_imports(names, width)])

        known = {"__future__"}, _STANDARD_MODULES, self._installed
        used = {*self._modules, *(module for module, _, _ in self._imports)}
        relative = {module for module in used if module.startswith(".")}
        # Linters sort these by whether they are the project's own, which is not known here.
        others = sorted(used.difference(relative, *known))
        sections = [
            *map(section, known),
            *(f"# isort: split\n{section({module})}" for module in others),
            section(relative),
        ]
        return list(filter(None, sections))
