"""Op definitions as frozen values. Each field is named after its YAML key."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import Place
from .runtime.spec import NO_DEFAULT, TypedAttr, op_key

BROKEN = "?"
"""The type of a member whose own was missing or wrong, so that one error is not many."""

_QUOTED_NAME = re.compile(r"(?<!`)`([^`\s]+)`")


@dataclass(frozen=True, slots=True, kw_only=True)
class Named:
    name: str
    places: Mapping[str, Place] = field(default_factory=dict, compare=False, repr=False)
    """Where each key was last set."""

    def place(self, key: str = "name") -> Place | None:
        return self.places.get(key) or self.places.get("name")


@dataclass(frozen=True, slots=True, kw_only=True)
class Member(Named):
    type: str = BROKEN
    optional: bool = False
    rename_to: str | None = None
    description: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Arg(Member):
    """An input or output."""

    count: str | None = None
    variadic: bool = False
    ref: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Attr(Member, TypedAttr):
    allowed: tuple[Any, ...] | None = None
    minimum: int | None = None
    default: Any = NO_DEFAULT


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint(Named):
    deprecated: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Op(Named):
    module: str = ""
    domain: str = ""
    version: int | None = None
    stateful: bool = False
    summary: str = ""
    description: str = ""
    endpoints: tuple[Endpoint, ...] = ()
    visibility: str = "visible"
    arg_order: tuple[str, ...] = ()
    deprecated: str = ""
    inputs: tuple[Arg, ...] = ()
    outputs: tuple[Arg, ...] = ()
    attrs: tuple[Attr, ...] = ()

    @property
    def key(self) -> str:
        return op_key(self.name, self.domain)

    def attr(self, name: str | None) -> Attr | None:
        for attr in self.attrs:
            if attr.name == name:
                return attr
        return None

    def type_attr(self, arg: Arg) -> Attr | None:
        """The attr that gives `arg`'s dtype; any other may share a dtype's name."""
        attr = self.attr(arg.type)
        return attr if attr is not None and attr.kind == "type" else None

    def is_mixed(self, arg: Arg) -> bool:
        """Whether `arg` is a list whose tensors each have their own dtype."""
        attr = self.type_attr(arg)
        return attr is not None and attr.is_list

    def is_list(self, arg: Arg) -> bool:
        return arg.variadic or arg.count is not None or self.is_mixed(arg)

    def settable_attrs(self) -> list[Attr]:
        """The attrs that no input determines."""
        inferred = {arg.count for arg in self.inputs}
        inferred.update(arg.type for arg in self.inputs if self.type_attr(arg))
        return [attr for attr in self.attrs if attr.name not in inferred]

    def with_texts(self, change: Callable[[str], str]) -> Op:
        """The op with `change` applied to each of its texts."""
        members: dict[str, Any] = {
            key: tuple(
                replace(m, description=change(m.description))
                for m in getattr(self, key)
            )
            for key in MEMBER_KEYS
        }
        return replace(
            self,
            summary=change(self.summary),
            description=change(self.description),
            deprecated=change(self.deprecated),
            **members,
        )


MEMBER_KEYS = ("inputs", "outputs", "attrs")


@dataclass(frozen=True, slots=True)
class Library:
    ops: tuple[Op, ...]
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """Of modules, by their name as written."""


def rename_in_text(text: str, names: Mapping[str, str]) -> str:
    """Replaces names in backticks, all at once so that two can swap."""
    if not names or "`" not in text:
        return text
    return _QUOTED_NAME.sub(lambda match: f"`{names.get(match[1], match[1])}`", text)


def tidy(text: str) -> str:
    """Text without the trailing spaces and outer blank lines that editors add or drop."""
    if "\n" not in text:
        return text.strip()
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
