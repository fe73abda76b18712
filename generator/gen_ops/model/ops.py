"""Op definitions as frozen values. Each field is named after its YAML key."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..diagnostics import Place
from ..runtime.specs.attr_types import (
    AttrType,
    ListOf,
    kind_name,
    leaves_of,
    members_of,
)
from ..runtime.specs.dtypes import with_groups
from ..runtime.specs.kinds import KINDS, NONE
from ..runtime.specs.ops import NO_DEFAULT, op_key
from .layouts import Layout
from .types import BROKEN, MISSING, ArgType, FromAttr, OrNone, ValueOf


@dataclass(frozen=True, slots=True, kw_only=True)
class Named:
    name: str
    places: Mapping[str, Place] = field(default_factory=dict, compare=False, repr=False)
    """Where each key was last set."""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Its `x-` keys."""

    def place(self, key: str = "name") -> Place | None:
        return self.places.get(key) or self.places.get("name")


@dataclass(frozen=True, slots=True)
class RuleText:
    """One size, condition or name of a rule, as it was written. `rules` parses it."""

    text: str
    place: Place | None = field(default=None, compare=False, repr=False)

    def at(self, offset: int) -> Place | None:
        """The place of one of its characters, if it stands in the file just as it is."""
        start = self.place
        if start is None or not start.text.startswith(self.text, start.column - 1):
            return start
        return Place(start.source, start.line, start.column + offset)


@dataclass(frozen=True, slots=True)
class ChosenSize:
    """One entry of `sizes`: a size that the kernel chooses."""

    name: RuleText
    at_most: RuleText


@dataclass(frozen=True, slots=True, kw_only=True)
class Member(Named):
    optional: bool = False
    rename_to: str | None = None
    description: str = ""
    default: Any = NO_DEFAULT
    no_default: bool = False

    @property
    def has_default(self) -> bool:
        return self.default is not NO_DEFAULT


@dataclass(frozen=True, slots=True, kw_only=True)
class Arg(Member):
    """An input or output."""

    type: ArgType = MISSING
    count: str | None = None
    variadic: bool = False
    ref: bool = False
    scalars: builtins.tuple[str, ...] = ()
    tuple: bool = False
    shape: builtins.tuple[RuleText, ...] | None = None
    like: str | None = None
    dtype: str | None = None
    fill: complex | None = None
    differentiable: bool = True

    @property
    def item_type(self) -> ArgType:
        """Its type without any `| none`."""
        return self.type.tensor if isinstance(self.type, OrNone) else self.type

    @property
    def nullable(self) -> bool:
        return isinstance(self.type, OrNone)

    @property
    def is_value(self) -> bool:
        return isinstance(self.type, ValueOf)


@dataclass(frozen=True, slots=True, kw_only=True)
class Attr(Member):
    type: AttrType = BROKEN
    allowed: tuple[Any, ...] | None = None
    minimum: int | None = None
    omit_none: bool = False

    @property
    def kind(self) -> str:
        """The name of its kind or of its items', or `object` or `union`."""
        return kind_name(self.type)

    @property
    def is_list(self) -> bool:
        return isinstance(self.type, ListOf)

    def grouped_allowed(self) -> tuple[Sequence[str], Sequence[Any]]:
        """The dtype groups that `allowed` fills, and its other values."""
        if self.allowed is None or KINDS["type"] not in leaves_of(self.type):
            return (), self.allowed or ()
        # Only names are remembered, since a cache would take a union's 1 for its True.
        return (_grouped if self.kind == "type" else with_groups)(self.allowed)


@functools.lru_cache(maxsize=256)
def _grouped(dtypes: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    groups, others = with_groups(dtypes)
    return tuple(groups), tuple(others)


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint(Named):
    deprecated: bool = False
    exact: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Method(Named):
    """A method or operator of tensors."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Op(Named):
    module: str = ""
    domain: str = ""
    overload: str = ""
    version: int | None = None
    stateful: bool = False
    summary: str = ""
    description: str = ""
    endpoints: tuple[Endpoint, ...] = ()
    visibility: str = "visible"
    arg_order: tuple[str, ...] = ()
    order: Layout | None = None
    signature: Layout | None = None
    output_count: bool = True
    methods: tuple[Method, ...] = ()
    deprecated: str = ""
    returns: tuple[RuleText, ...] | None = None
    checks: tuple[RuleText, ...] = ()
    sizes: tuple[ChosenSize, ...] = ()
    gradient: RuleText | None = None
    batched: bool = False
    inputs: tuple[Arg, ...] = ()
    outputs: tuple[Arg, ...] = ()
    attrs: tuple[Attr, ...] = ()
    _attrs_by_name: Mapping[str | None, Attr] = field(
        init=False, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        by_name = {attr.name: attr for attr in reversed(self.attrs)}
        object.__setattr__(self, "_attrs_by_name", by_name)

    @property
    def key(self) -> str:
        return op_key(self.name, self.domain, self.overload)

    @property
    def is_imported(self) -> bool:
        place = self.place()
        return place is not None and place.source.is_imported

    def attr(self, name: str | None) -> Attr | None:
        return self._attrs_by_name.get(name)

    def type_attr(self, arg: Arg) -> Attr | None:
        """The attr that gives `arg`'s dtype."""
        item = arg.item_type
        return self.attr(item.attr) if isinstance(item, FromAttr) else None

    def is_mixed(self, arg: Arg) -> bool:
        """Whether `arg` is a list whose tensors each have their own dtype."""
        attr = self.type_attr(arg)
        return attr is not None and attr.is_list

    def is_list(self, arg: Arg) -> bool:
        return arg.variadic or arg.count is not None or self.is_mixed(arg)

    def takes_none(self, member: Arg | Attr) -> bool:
        """Whether a call may give None for it."""
        if isinstance(member, Attr):
            return member.optional or NONE in members_of(member.type)
        return member.optional or (member.nullable and not self.is_list(member))

    def settable_attrs(self) -> list[Attr]:
        """The attrs that no input determines."""
        inferred = {arg.count for arg in self.inputs}
        types = (arg.item_type for arg in self.inputs)
        inferred.update(item.attr for item in types if isinstance(item, FromAttr))
        return [attr for attr in self.attrs if attr.name not in inferred]

    def members_in(self, layout: Layout) -> list[Arg | Attr | None]:
        """What each slot names. If an input and an attr share a name, the input is first."""
        unused: dict[str, list[Arg | Attr]] = {}
        members: list[Arg | Attr] = [*self.inputs, *self.settable_attrs()]
        for member in reversed(members):
            unused.setdefault(member.name, []).append(member)
        return [
            unused[name].pop() if unused.get(name) else None for name, _ in layout.slots
        ]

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
    extras: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The `x-` keys of files, by module."""
    dtypes: tuple[str, ...] = ()
    """The engine's own."""
    split: Mapping[str, Place] = field(default_factory=dict)
    """The modules whose code may be spread over several files, and where each says so."""

    def in_domain(self, domain: str) -> Library:
        """The library with this domain for each op that states none."""
        ops = (op if op.domain else replace(op, domain=domain) for op in self.ops)
        return replace(self, ops=tuple(ops))


def by_name(ops: Iterable[Op]) -> dict[str, list[Op]]:
    """Ops of one name differ in their domain or overload."""
    found: dict[str, list[Op]] = {}
    for op in ops:
        found.setdefault(op.name, []).append(op)
    return found


def plain_items(value: Any) -> list[Any]:
    """What an attr's value holds, through any lists."""
    if not isinstance(value, tuple):
        return [value]
    return [item for part in value for item in plain_items(part)]
