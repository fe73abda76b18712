"""The names that one module uses itself, kept clear of those its ops want."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable

from ...model.names import claim
from .imports import Import, from_imports
from .layout import INDENT, Brackets, lay_out
from .literals import string

_BUILTINS = frozenset(
    ("bool", "bytes", "complex", "float", "int", "list", "object", "str", "tuple")
)
_STANDARD = {
    "annotations": "__future__",
    "Callable": "collections.abc",
    "Sequence": "collections.abc",
    "import_module": "importlib",
    "inf": "math",
    "nan": "math",
    "Any": "typing",
    "Literal": "typing",
    "NamedTuple": "typing",
    "TYPE_CHECKING": "typing",
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Scope:
    """`shadows` hide a name from annotations; `parameters` hide it from bodies only."""

    def __init__(
        self,
        shadows: Iterable[str] = (),
        parameters: Iterable[str] = (),
        home: str = "",
    ) -> None:
        """`home` is the module that has every name that Python and its library lack."""
        self._home = home
        self._shadows = frozenset(shadows)
        self._taken = {*self._shadows, *parameters}
        self._spellings: dict[str, str] = {}
        self._filled: dict[str, str] = {}
        self._imports: list[Import] = []
        self._builtins: str | None = None
        self._claimed: set[str] = set()
        self._typing_only: dict[str, str] = {}
        """What each module that only type checkers import is called here."""
        self.mixes_numbers = False
        """Whether an annotation has `int | float`, which a linter would shorten."""
        self.names_classes = False
        """Whether one has an `object(...)` class, which may be generic."""

    def claim(self, name: str) -> str:
        """A free name for something that the module defines."""
        name = claim(name, self._taken)
        self._claimed.add(name)
        return name

    def sibling(self, module: str, name: str, wanted: str) -> str:
        """Imports a name from another module of the package, as `wanted` if that is free."""
        key = f"{module}:{name}"
        if key not in self._spellings:
            self._spellings[key] = self.claim(wanted)
            self._imports.append((f".{module}", name, self._spellings[key]))
        return self._spellings[key]

    def module_named(self, module: str) -> str:
        """Imports a whole module beside `home`, which works even if it imports this one."""
        if f".{module}" not in self._spellings:
            parent, _, name = module.rpartition(".")
            local = self._spellings[f".{module}"] = self.claim(f"_{name.lstrip('_')}")
            root = self._home[: self._home.rindex(".") + 1]
            self._imports.append((root + parent, name, local))
        return self._spellings[f".{module}"]

    def class_named(self, path: str) -> str:
        """How to say a class whose module is imported only if annotations are evaluated."""
        module, name = split_class_path(path)
        self.names_classes = True
        if module == "builtins":
            return self._builtin(name)
        top, last = module.partition(".")[0], module.rpartition(".")[2]
        if module not in self._typing_only:
            self.spell("TYPE_CHECKING")
            self.spell("_LazyModule")
            is_free = (
                top not in self._shadows
                and top not in self._claimed
                and top not in _BUILTINS
            )
            self._typing_only[module] = module if is_free else self.claim(f"_{last}")
            self._taken.add(top)
        return f"{self._typing_only[module]}.{name}"

    def unused(self, name: str) -> str:
        """A name for a local variable, which hides nothing and no parameter has."""
        while name in self._taken:
            name += "_"
        return name

    def spell(self, name: str) -> str:
        """How to say a builtin, or a name that the module then imports."""
        if name not in self._spellings:
            self._spellings[name] = self._choose(name)
        return self._spellings[name]

    def fill(self, annotation: str) -> str:
        """Spells each `{name}` in an annotation."""
        if annotation not in self._filled:
            filled = _PLACEHOLDER.sub(lambda match: self.spell(match[1]), annotation)
            self._filled[annotation] = filled
        return self._filled[annotation]

    def _choose(self, name: str) -> str:
        if name not in _BUILTINS:
            local = self.claim(name)
            self._imports.append((_STANDARD.get(name, self._home), name, local))
            return local
        return self._builtin(name)

    def _builtin(self, name: str) -> str:
        return self.builtin(name, ())

    def builtin(self, name: str, variables: Container[str]) -> str:
        """How to say a builtin inside a function that has these variables."""
        if name not in self._shadows and name not in variables:
            return name
        self._builtins = self._builtins or self.claim("builtins")
        return f"{self._builtins}.{name}"

    def imports(self, width: int) -> list[str]:
        """Sections of import statements, for every name spelt so far."""
        future = [i for i in self._imports if i[0] == "__future__"]
        local = [i for i in self._imports if i[0].startswith(".")]
        standard = from_imports(set(self._imports) - {*future, *local}, width)
        if self._builtins:
            standard.insert(0, f"import {_aliased('builtins', self._builtins)}")
        sections = from_imports(future, width), standard, from_imports(local, width)
        return [
            "\n".join(lines) for lines in (*sections, self._for_typing(width)) if lines
        ]

    def _for_typing(self, width: int) -> list[str]:
        lines = [
            f"import {_aliased(*pair)}" for pair in sorted(self._typing_only.items())
        ]
        if len(lines) > 1:  # whose right order depends on which are the project's own
            lines = ["# isort: off", *lines, "", "# isort: on"]
        if not lines:
            return []
        # `import a.b` binds `a`, and `import a.b as c` binds `a.b` itself.
        lazy: dict[str, list[str]] = {}
        for module, local in sorted(self._typing_only.items()):
            name = local.partition(".")[0]
            lazy.setdefault(name, [name if local == module else module]).append(module)
        call = f"{self.spell('_LazyModule')}("
        stand_ins = (
            Brackets(f"{name} = {call}", list(map(string, dict.fromkeys(modules))), ")")
            for name, modules in lazy.items()
        )
        return [
            f"if {self.spell('TYPE_CHECKING')}:",
            *(line and INDENT + line for line in lines),
            "else:",
            *(lay_out(statement, width, INDENT) for statement in stand_ins),
        ]


def split_class_path(path: str) -> tuple[str, str]:
    """The module and the rest. A capital marks a class, so `a.Grid.Cell` lies in `a`."""
    words = path.split(".")
    end = next((i for i, w in enumerate(words) if i and w[0].isupper()), len(words) - 1)
    return ".".join(words[:end]) or "builtins", ".".join(words[end:])


def backend_names(annotations: Iterable[str]) -> set[str]:
    """The names in braces that neither Python nor its library has."""
    found = {name for text in annotations for name in _PLACEHOLDER.findall(text)}
    return found - _BUILTINS - _STANDARD.keys()


def _aliased(name: str, local: str) -> str:
    return name if name == local else f"{name} as {local}"
