"""The names that one module uses itself, kept clear of those its ops want."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from typing import Any

from ...model.names import claim
from .api import ENGINE_MODULE
from .layout import INDENT, Brackets, lay_out

_BUILTINS = frozenset(
    ("bool", "bytes", "complex", "float", "int", "list", "object", "str")
)
_STANDARD = {
    "annotations": "__future__",
    "Callable": "collections.abc",
    "Sequence": "collections.abc",
    "inf": "math",
    "nan": "math",
    "Any": "typing",
    "Literal": "typing",
    "NamedTuple": "typing",
    "TYPE_CHECKING": "typing",
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Import = tuple[str, str, str]
"""A module, a name in it, and what it is called here."""


class Scope:
    """`shadows` hide a name from annotations; `parameters` hide it from bodies only."""

    def __init__(
        self, depth: int, shadows: Iterable[str], parameters: Iterable[str]
    ) -> None:
        self._root = "." * depth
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
        """Imports a whole module of the package, which works even if it imports this one."""
        if f".{module}" not in self._spellings:
            parent, _, name = module.rpartition(".")
            local = self._spellings[f".{module}"] = self.claim(f"_{name.lstrip('_')}")
            self._imports.append((self._root + parent, name, local))
        return self._spellings[f".{module}"]

    def class_named(self, path: str) -> str:
        """How to say a class that must not be imported when the code runs."""
        words = path.split(".")
        self.names_classes = True
        if len(words) == 1 or (len(words) == 2 and words[0] == "builtins"):
            return self._builtin(words[-1])
        # A capital marks a class, so `shapes.Grid.Cell` lies in the module `shapes`.
        end = next(
            (i for i, w in enumerate(words) if i and w[0].isupper()), len(words) - 1
        )
        module, top = ".".join(words[:end]), words[0]
        if module not in self._typing_only:
            self.spell("TYPE_CHECKING")
            is_free = (
                top not in self._shadows
                and top not in self._claimed
                and top not in _BUILTINS
            )
            self._typing_only[module] = (
                module if is_free else self.claim(f"_{words[end - 1]}")
            )
            self._taken.add(top)
        return ".".join([self._typing_only[module], *words[end:]])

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
            self._imports.append(
                (_STANDARD.get(name, self._root + ENGINE_MODULE), name, local)
            )
            return local
        return self._builtin(name)

    def _builtin(self, name: str) -> str:
        if name not in self._shadows:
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
        return ["\n".join(lines) for lines in (*sections, self._for_typing()) if lines]

    def _for_typing(self) -> list[str]:
        lines = [
            f"import {_aliased(*pair)}" for pair in sorted(self._typing_only.items())
        ]
        if len(lines) > 1:  # whose right order depends on which are the project's own
            lines = ["# isort: off", *lines, "", "# isort: on"]
        head = [f"if {self.spell('TYPE_CHECKING')}:"] if lines else []
        return head + [line and INDENT + line for line in lines]


def backend_names(annotations: Iterable[str]) -> set[str]:
    """The names in braces that neither Python nor its library has."""
    found = {name for text in annotations for name in _PLACEHOLDER.findall(text)}
    return found - _BUILTINS - _STANDARD.keys()


def _aliased(name: str, local: str) -> str:
    return name if name == local else f"{name} as {local}"


def _natural(text: str) -> list[Any]:
    """Orders `a2` before `a10`, and digits among other characters as ASCII does."""
    return [
        (
            ("0", 0 if run[0] == "0" else len(run), run)
            if run[0] in "0123456789"
            else (run, 0, "")
        )
        for run in re.findall(r"[0-9]+|.", text)
    ]


def _rank(name: str) -> int:
    return 0 if len(name) > 1 and name.isupper() else 1 if name[0].isupper() else 2


def export_order(name: str) -> tuple[Any, ...]:
    """The order that linters expect of `__all__`."""
    return _rank(name), _natural(name)


def _member_order(name: str) -> tuple[Any, ...]:
    return _rank(name), _natural(name.lower()), _natural(name)


def from_imports(
    imports: Iterable[Import],
    width: int,
    indent: str = "",
    passed_on: Container[str] = (),
) -> list[str]:
    """`from` statements, grouped and ordered as isort would.

    Names that are `passed_on` get an `as`, which exports them to type checkers.
    """
    statements: dict[tuple[str, str], list[str]] = {}
    for module, name, local in sorted(
        imports, key=lambda i: (_member_order(i[1]), i[2])
    ):
        is_plain = name == local and name not in passed_on
        statement = statements.setdefault((module, "" if is_plain else local), [])
        statement.append(name if is_plain else f"{name} as {local}")

    def module_order(key: tuple[str, str]) -> tuple[Any, ...]:
        name = key[0].lstrip(".")
        return len(name) - len(key[0]), _natural(name.lower()), _natural(name)

    lines = []
    for key in sorted(statements, key=module_order):
        head, members = f"from {key[0]} import ", statements[key]
        line = f"{indent}{head}{', '.join(members)}"
        if len(line) > width:  # no width: the brackets exist only to be split
            line = lay_out(Brackets(head + "(", members, ")"), 0, indent)
        lines.append(line)
    return lines
