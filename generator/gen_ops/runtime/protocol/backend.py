"""What an engine implements."""

from __future__ import annotations

import abc
import copy
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..specs.dtypes import dtype_name
from ..specs.ops import ArgSpec, AttrSpec, OpSpec
from ..specs.portable import Portable
from . import context
from .node import Node

if TYPE_CHECKING:  # a standalone package may run on Python 3.10
    from typing import Self


_USUAL_DTYPES = {int: "int32", float: "float32", complex: "complex128"}


def with_python_types(attr: AttrSpec, value: Any, dtypes: Mapping[type, str]) -> Any:
    """The value of a dtype attr, with names from `dtypes` for `int`, `float` and `complex`."""
    if not {"type", "list(type)"}.intersection(attr.members):
        return value
    if isinstance(value, (list, tuple)):
        items = [with_python_types(attr, item, dtypes) for item in value]
        return value if all(map(operator.is_, items, value)) else items
    return dtypes.get(value, value) if isinstance(value, type) else value


@dataclass(frozen=True, slots=True)
class Chain:
    """The steps of an ordinary call of one op, which a direct call may reuse.

    A call gives a tuple of inputs, a tuple of values for `attrs`, and the node's name or
    None. If an output is variadic, `output_count` follows.
    """

    spec: OpSpec
    attrs: tuple[AttrSpec, ...]
    """Those that inputs do not determine, in the engine's order."""
    run: Callable[..., Any]
    """Makes the call as the builder chain would."""
    check: Callable[..., Node]
    """Checks a call, and gives its node without running it."""
    check_attrs: tuple[Callable[[Any], Any], ...]
    """For each of `attrs`: gives a value as a node has it. If it raises, `run` says why."""
    convert: Callable[[int, Any, str], Any]
    """Makes the input at a position a tensor of a dtype, as `check` would."""
    pack: Callable[[Sequence[Any]], Any]
    """Turns one entry per output into the wrapper's result."""


class Backend(Portable):
    """An engine. Subclass it and write `execute`; the other methods have defaults."""

    _portable_name = "gen_ops.Backend"

    has_views = False
    """Whether tensors share memory, so that a write to one may change any other."""

    @abc.abstractmethod
    def execute(self, node: Node) -> Any:
        """Runs or records one checked call.

        Returns the op's one output (a list, for a list output), or a tuple of several.
        """

    def dtype_of(self, value: Any) -> str | None:
        """The dtype of one of this engine's tensors; None for what needs `convert`."""
        return dtype_name(getattr(value, "dtype", None))

    def convert(self, value: Any, dtype: str) -> Any:
        """Makes a tensor of `dtype` from a Python value or another engine's array."""
        return value

    def alias(self, tensor: Any) -> Any:
        """Another object for the same tensor, for a `Tape`, which knows them by identity."""
        return copy.copy(tensor)

    def version_of(self, tensor: Any) -> object:
        """A value that changes when the tensor is written to; None if nothing can tell."""
        return None

    def source_of(self, tensor: Any) -> Any:
        """The data from which the engine itself made this tensor; else the tensor.

        An operator may convert its other operand. A `Tape` asks what the caller gave.
        """
        return tensor

    def load_library(self, path: str) -> None:
        """Loads one of a package's `libraries`, or raises `OSError` to say why it cannot."""
        import ctypes  # slow to import, and few packages have a library

        ctypes.CDLL(path)

    def supports(self, spec: OpSpec) -> bool:
        """Whether `execute` can run the op. If not, its decomposition is used."""
        return True

    def checks_arguments(self, spec: OpSpec) -> bool:
        """Whether the engine judges this op's arguments itself.

        They then reach `execute` as they were given: unchecked, unconverted, and with
        nothing inferred from them.
        """
        return False

    def preferred_dtype(
        self,
        spec: OpSpec,
        arg: ArgSpec,
        dtypes: Mapping[str, str],
        attrs: Mapping[str, Any],
    ) -> str | None:
        """The dtype that Python numbers given for `arg` should take, if the op implies one.

        It is asked only where no tensor fixes that dtype, and is followed only if it is
        allowed and can hold the numbers. `dtypes` are the other inputs', by engine name.
        """
        return None

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        """What a value that the attr refused means to this engine; else that value.

        It also gets None for a shape attr that has a default.
        """
        return with_python_types(attr, value, _USUAL_DTYPES)

    def direct_call(self, chain: Chain) -> Callable[..., Any] | None:
        """A quicker function that does just what `chain.run` does; None if there is none."""
        return None

    def __enter__(self) -> Self:
        context.enter(self)
        return self

    def __exit__(self, *exception: object) -> None:
        context.leave(self)
