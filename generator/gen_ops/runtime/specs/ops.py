"""What the runtime knows about an op.

A catalogue makes thousands of these on import, so whatever can be derived is derived on
first use.
"""

from __future__ import annotations

import builtins
import enum
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .attr_types import ListOf, gives_dtypes, kind_name, members_of, parse_attr_type
from .dtypes import GROUPS, declare_own
from .portable import Portable

if TYPE_CHECKING:
    from typing_extensions import TypeVar as _TypeVar

    Result = _TypeVar("Result", default=Any)
else:
    Result = TypeVar("Result")


class _Missing(enum.Enum):
    NO_DEFAULT = enum.auto()


NO_DEFAULT = _Missing.NO_DEFAULT
"""The `default` of what has none. None cannot serve, since a default may be None."""


result_classes: set[object] = set()
"""The named tuples in which wrappers return several outputs."""


def op_key(name: str, domain: str, overload: str = "") -> str:
    """What identifies an op, as `aten::add.Tensor` or just `Relu`."""
    key = f"{domain}::{name}" if domain else name
    return f"{key}.{overload}" if overload else key


class Package(Portable):
    """What the ops of one generated package share. `libraries` are whole paths."""

    _portable_name = "gen_ops.Package"

    def __init__(
        self,
        file: str,
        *,
        backend: str | None = None,
        libraries: Sequence[str] = (),
        modules: Sequence[str] = (),
        dtypes: Sequence[str] = (),
    ) -> None:
        declare_own(dtypes)
        self.dtypes = tuple(dtypes)
        self.folder = os.path.dirname(file)
        self.backend = backend
        self.libraries = tuple(os.path.join(self.folder, path) for path in libraries)
        self.modules = tuple(modules)
        self.needs_loading = bool(libraries or modules)

    def __reduce__(self) -> tuple[Any, ...]:
        """By its module's name, so that a pickled call finds its backend and libraries."""
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("_PACKAGE") is self:
                return _package_of, (name,)
        raise TypeError(f"the package in {self.folder} is no longer imported")


def _package_of(module: str) -> Any:
    return importlib.import_module(module)._PACKAGE


class _Member(Portable):
    __slots__ = ("_extra",)
    _extra: Mapping[str, Any] | None

    @property
    def extra(self) -> Mapping[str, Any]:
        """The definition's `x-` keys."""
        return self._extra or {}


class ArgSpec(_Member):
    """An input or output. `name` is the engine's and `param` is Python's."""

    _portable_name = "gen_ops.ArgSpec"
    __slots__ = (
        "count",
        "is_list",
        "is_mixed",
        "is_tuple",
        "is_value",
        "name",
        "nullable",
        "optional",
        "param",
        "ref",
        "scalars",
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
        nullable: bool = False,
        scalars: tuple[builtins.type, ...] = (),
        value: bool = False,
        as_tuple: bool = False,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.type = type
        self.param = param or name
        self.count = count
        self.is_mixed = mixed
        self.variadic = variadic
        self.optional = optional
        self.ref = ref
        self.nullable = nullable
        self.scalars = scalars
        self.is_value = value
        self.is_tuple = as_tuple
        self._extra = extra
        self.is_list = mixed or variadic or count is not None

    def __repr__(self) -> str:
        return f"<ArgSpec {self.name}: {self.type}{' list' if self.is_list else ''}>"


class AttrSpec(_Member):
    """An attr. `type` is as declared: `list(int)` has `kind` `int` and `is_list`."""

    _portable_name = "gen_ops.AttrSpec"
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
        groups: tuple[str, ...] = (),
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        if groups:
            allowed = (
                *(name for group in groups for name in GROUPS[group]),
                *(allowed or ()),
            )
        self._extra = extra
        self.name = name
        self.type = type
        self.param = param or name
        self.default = default
        self.allowed = allowed
        self.minimum = minimum
        self.optional = optional

    @property
    def kind(self) -> str:
        return kind_name(parse_attr_type(self.type))

    @property
    def is_list(self) -> bool:
        return isinstance(parse_attr_type(self.type), ListOf)

    @property
    def members(self) -> tuple[str, ...]:
        """The types that make up a union; for any other type, that one."""
        return tuple(map(str, members_of(parse_attr_type(self.type))))

    @property
    def has_default(self) -> bool:
        return self.default is not NO_DEFAULT

    def __repr__(self) -> str:
        return f"<AttrSpec {self.name}: {self.type}>"


class OpSpec(Portable, Generic[Result]):
    """An op. `function` is the name of its wrapper, which error messages use."""

    _portable_name = "gen_ops.OpSpec"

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
        result: Callable[..., Result] | None = None,
        alias: bool = False,
        overload: str = "",
        order: tuple[str, ...] | None = None,
        output_count: bool = True,
        extra: Mapping[str, Any] | None = None,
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
        self.result = result
        if result is not None:
            result_classes.add(result)
        self.is_alias = alias
        self.overload = overload
        self.order = order
        """The engine's order across inputs and attrs, with `*` before its keywords."""
        self.extra = extra or {}
        self._output_count = output_count

    @property
    def takes_output_count(self) -> bool:
        """Whether the wrapper has that parameter."""
        return self._output_count and any(arg.variadic for arg in self.outputs)

    @cached_property
    def key(self) -> str:
        return op_key(self.name, self.domain, self.overload)

    @cached_property
    def attr(self) -> dict[str, AttrSpec]:
        """The attrs by engine name."""
        return {attr.name: attr for attr in self.attrs}

    @cached_property
    def inferred(self) -> frozenset[str]:
        """The names of the attrs that inputs determine."""
        types = {arg.type for arg in self.inputs if arg.type in self.type_attrs}
        return frozenset(types | {arg.count for arg in self.inputs if arg.count})

    @cached_property
    def has_tuples(self) -> bool:
        """Whether the wrapper returns a list output as a tuple."""
        return any(arg.is_tuple for arg in self.outputs)

    @cached_property
    def has_scalars(self) -> bool:
        return any(arg.scalars for arg in self.inputs)

    @cached_property
    def type_attrs(self) -> dict[str, AttrSpec]:
        """The attrs of type `type` or `list(type)`, by name."""
        return {
            attr.name: attr
            for attr in self.attrs
            if gives_dtypes(parse_attr_type(attr.type))
        }

    def __deepcopy__(self, memo: object) -> OpSpec[Result]:
        return self

    def __repr__(self) -> str:
        return f"<OpSpec {self.key}>"


class Alias(Portable):
    """Lets `spec_of` follow the deprecated alias `function` to its wrapper, `target()`."""

    _portable_name = "gen_ops.Alias"

    def __init__(self, function: str, target: Callable[[], Any]) -> None:
        self.function = function
        self.target = target


_by_function: dict[object, OpSpec] = {}


def spec_of(function: Callable[..., object]) -> OpSpec:
    """The op behind a generated function."""
    wrapper = inspect.unwrap(function)
    if inspect.isfunction(wrapper):
        if wrapper in _by_function:
            return _by_function[wrapper]
        # Each spec stands in its wrapper's module, and has that wrapper's name.
        for value in list(wrapper.__globals__.values()):
            if (
                isinstance(value, (OpSpec, Alias))
                and value.function == wrapper.__name__
            ):
                spec = value if isinstance(value, OpSpec) else spec_of(value.target())
                return _by_function.setdefault(wrapper, spec)
    raise TypeError(f"{function!r} is not a function that gen-ops generated")
