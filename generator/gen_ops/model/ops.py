"""Op definitions as frozen values. Each field is named after its YAML key."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..diagnostics import Place
from ..runtime.specs.attr_types import AttrType, ListOf, kind_of
from ..runtime.specs.ops import NO_DEFAULT, op_key
from .types import BROKEN, MISSING, ArgType, FromAttr


@dataclass(frozen=True, slots=True, kw_only=True)
class Named:
    name: str
    places: Mapping[str, Place] = field(default_factory=dict, compare=False, repr=False)
    """Where each key was last set."""

    def place(self, key: str = "name") -> Place | None:
        return self.places.get(key) or self.places.get("name")


@dataclass(frozen=True, slots=True, kw_only=True)
class Member(Named):
    optional: bool = False
    rename_to: str | None = None
    description: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Arg(Member):
    """An input or output."""

    type: ArgType = MISSING
    count: str | None = None
    variadic: bool = False
    ref: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Attr(Member):
    type: AttrType = BROKEN
    allowed: tuple[Any, ...] | None = None
    minimum: int | None = None
    default: Any = NO_DEFAULT

    @property
    def kind(self) -> str:
        """The name of its kind, or of its items'."""
        return kind_of(self.type).name

    @property
    def is_list(self) -> bool:
        return isinstance(self.type, ListOf)

    @property
    def has_default(self) -> bool:
        return self.default is not NO_DEFAULT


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
        """The attr that gives `arg`'s dtype."""
        return self.attr(arg.type.attr) if isinstance(arg.type, FromAttr) else None

    def is_mixed(self, arg: Arg) -> bool:
        """Whether `arg` is a list whose tensors each have their own dtype."""
        attr = self.type_attr(arg)
        return attr is not None and attr.is_list

    def is_list(self, arg: Arg) -> bool:
        return arg.variadic or arg.count is not None or self.is_mixed(arg)

    def settable_attrs(self) -> list[Attr]:
        """The attrs that no input determines."""
        inferred = {arg.count for arg in self.inputs}
        inferred.update(
            a.type.attr for a in self.inputs if isinstance(a.type, FromAttr)
        )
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
