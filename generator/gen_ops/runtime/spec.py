"""What the runtime knows about an op.

A catalogue makes thousands of these on import, so whatever can be derived is derived on
first use.
"""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .checks import attr_check
from .kinds import split_type

if TYPE_CHECKING:
    from typing_extensions import TypeVar as _TypeVar

    from .backend import Backend
    from .package import Package

    Result = _TypeVar("Result", default=Any)
else:
    Result = TypeVar("Result")


class _Missing(enum.Enum):
    NO_DEFAULT = enum.auto()


NO_DEFAULT = _Missing.NO_DEFAULT
"""None cannot mean this, because it is the shape of unknown rank."""

Shortcut = Callable[[Sequence[Any], dict[str, Any], str | None], Any]
"""A quicker way, which a package's backend may leave, to make a call like the last one.

It takes inputs, attrs and a name, and returns DECLINED unless it has made the call.
"""
DECLINED = object()


def op_key(name: str, domain: str) -> str:
    """What identifies an op: its name, qualified outside the default domain."""
    return f"{domain}::{name}" if domain else name


class ArgSpec:
    """An input or output. `name` is the engine's and `param` is Python's."""

    __slots__ = (
        "count",
        "is_list",
        "is_mixed",
        "name",
        "optional",
        "param",
        "ref",
        "type",
        "variadic",
    )

    def __init__(
        self,
        name: str,
        type: str,
        *,
        param: str = "",
        count: str | None = None,
        mixed: bool = False,
        variadic: bool = False,
        optional: bool = False,
        ref: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.param = param or name
        self.count = count
        self.is_mixed = mixed
        self.variadic = variadic
        self.optional = optional
        self.ref = ref
        self.is_list = mixed or variadic or count is not None

    def __repr__(self) -> str:
        return f"<ArgSpec {self.name}: {self.type}{' list' * self.is_list}>"


class TypedAttr:
    """What follows from an attr's type and default, here and in the generator."""

    __slots__ = ()
    type: str
    default: Any

    @property
    def kind(self) -> str:
        return split_type(self.type)[0]

    @property
    def is_list(self) -> bool:
        return split_type(self.type)[1]

    @property
    def has_default(self) -> bool:
        return self.default is not NO_DEFAULT


class AttrSpec(TypedAttr):
    """An attr. `type` is as declared: `list(int)` has `kind` `int` and `is_list`."""

    __slots__ = ("allowed", "default", "minimum", "name", "optional", "param", "type")

    def __init__(
        self,
        name: str,
        type: str,
        *,
        param: str = "",
        default: Any = NO_DEFAULT,
        allowed: tuple[Any, ...] | None = None,
        minimum: int | None = None,
        optional: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.param = param or name
        self.default = default
        self.allowed = allowed
        self.minimum = minimum
        self.optional = optional

    def __repr__(self) -> str:
        return f"<AttrSpec {self.name}: {self.type}>"


class OpSpec(Generic[Result]):
    """An op. `function` is the name of its wrapper, which error messages use."""

    # Every call reads `_shortcut`, and cached properties make the dict slow to read.
    __slots__ = ("__dict__", "__weakref__", "_shortcut")

    def __init__(
        self,
        name: str,
        function: str = "",
        package: Package | None = None,
        *,
        inputs: Sequence[ArgSpec] = (),
        outputs: Sequence[ArgSpec] = (),
        attrs: Sequence[AttrSpec] = (),
        domain: str = "",
        version: int | None = None,
        stateful: bool = False,
        result: Callable[..., Any] | None = None,
        alias: bool = False,
    ) -> None:
        self.name = name
        self.function = function or name
        self.package = package
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)
        self.attrs = tuple(attrs)
        self.domain = domain
        self.version = version
        self.stateful = stateful
        self._result = result
        self._alias = alias
        self._backend: Backend | None = None  # the package's, once a call has found it
        self._shortcut: Shortcut | None = None

    @cached_property
    def key(self) -> str:
        return op_key(self.name, self.domain)

    @cached_property
    def attr(self) -> dict[str, AttrSpec]:
        """The attrs by engine name."""
        return {attr.name: attr for attr in self.attrs}

    @cached_property
    def inferred(self) -> frozenset[str]:
        """The names of the attrs that inputs determine."""
        types = {arg.type for arg in self.inputs if arg.type in self._type_attr}
        return frozenset(types | {arg.count for arg in self.inputs if arg.count})

    @cached_property
    def _type_attr(self) -> dict[str, AttrSpec]:
        # Any other attr may share its name with a dtype, as `variant` does.
        return {attr.name: attr for attr in self.attrs if attr.kind == "type"}

    @cached_property
    def _checks(self) -> dict[str, Callable[[Any], Any]]:
        return {attr.name: attr_check(self, attr) for attr in self.attrs}

    def _pack(self, outputs: Sequence[Any]) -> Any:
        """Turns one entry per output into what a wrapper returns."""
        if len(self.outputs) > 1:
            return self._result(*outputs) if self._result else tuple(outputs)
        return outputs[0]

    def __repr__(self) -> str:
        return f"<OpSpec {self.key}>"


def spec_of(function: Callable[..., object]) -> OpSpec:
    """The op behind a generated function."""
    wrapper = inspect.unwrap(function)
    if inspect.isfunction(wrapper):
        # Looking at what the body names spares every import a registration per op.
        for name in wrapper.__code__.co_names:
            spec = wrapper.__globals__.get(name)
            if isinstance(spec, OpSpec):
                return spec
    raise TypeError(f"{function!r} is not a function that gen-ops generated")
