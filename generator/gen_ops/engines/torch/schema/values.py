"""A schema, whether it was parsed here or read from PyTorch's registry."""

from __future__ import annotations

import enum
from typing import Any, NamedTuple

from ....diagnostics import Place


class Type(NamedTuple):
    kind: str
    """PyTorch's name for it, such as `IntType` or `ListType`."""
    parts: tuple[Type, ...] = ()
    """Such as the type of a list's items."""

    def __str__(self) -> str:
        name = self.kind.removesuffix("Type")
        return f"{name}[{', '.join(map(str, self.parts))}]" if self.parts else name

    def unwrapped(self, kind: str) -> tuple[Type, bool]:
        """What it holds if it is of that kind, or else itself; and whether it is."""
        return (self.parts[0], True) if self.kind == kind else (self, False)


class Default(enum.Enum):
    """Stands in for a default that is no Python value."""

    MISSING = enum.auto()
    UNREADABLE = enum.auto()
    """Such as a string that is not UTF-8."""


class Argument(NamedTuple):
    """An argument or a result."""

    name: str
    type: Type
    size: int | None = None
    """The 2 of `int[2]`."""
    is_written: bool = False
    is_keyword_only: bool = False
    default: Any = Default.MISSING
    """A list is a tuple here, a device is its name, and a dtype is its number."""

    @property
    def has_default(self) -> bool:
        return self.default is not Default.MISSING


class Schema(NamedTuple):
    namespace: str
    name: str
    overload: str
    arguments: tuple[Argument, ...]
    results: tuple[Argument, ...]
    is_open: bool = False
    """Whether `...` stands for some of its arguments or results."""

    @property
    def key(self) -> str:
        return f"{self.namespace}::{self.name}.{self.overload}".removesuffix(".")

    def without_names(self) -> Schema:
        return self._replace(
            arguments=tuple(each._replace(name="") for each in self.arguments),
            results=tuple(each._replace(name="") for each in self.results),
        )


class Entry(NamedTuple):
    """A schema, with what else its source says of the op."""

    schema: Schema
    text: str
    """The schema as messages show it."""
    place: Place | None = None
    is_random: bool = False
    docstring: str = ""
    comment: str = ""
