"""The chain that every generated function ends in."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, NoReturn

from ..checking.attrs import attr_check
from ..specs.ops import AttrSpec, OpSpec, Result, spec_of
from .dispatch import call
from .tracebacks import shorten_traceback

if TYPE_CHECKING:  # a standalone package may run on Python 3.10
    from typing import Self

_OUTPUT_COUNT = AttrSpec("output_count", "int", minimum=0)


def checked_output_count(spec: OpSpec, count: int | None) -> int | None:
    return None if count is None else attr_check(spec, _OUTPUT_COUNT)(count)


class NodeBuilder(Generic[Result]):
    """Collects one call of an op: inputs in the engine's order, attrs by engine name."""

    __slots__ = ("_attrs", "_inputs", "_name", "_output_count", "_spec")

    def __init__(
        self, op: OpSpec[Result] | Callable[..., Result], name: str | None = None
    ) -> None:
        self._spec = op if isinstance(op, OpSpec) else spec_of(op)
        self._name = name
        self._inputs: list[Any] | None = []  # None once finalized
        self._attrs: dict[str, Any] = {}
        self._output_count: int | None = None

    def Input(self, value: object) -> Self:
        """Adds the next input: a tensor, a list of them, or None for an absent one."""
        if self._inputs is None:
            self._refuse_reuse()
        self._inputs.append(value)
        return self

    def Attr(self, name: str, value: object) -> Self:
        """Sets an attr. `Finalize` checks its kind, allowed values and minimum."""
        if self._inputs is None:
            self._refuse_reuse()
        if name in self._attrs:
            raise ValueError(f"{self._spec.function}(): attr {name!r} is already set")
        self._attrs[name] = value
        return self

    def OutputCount(self, count: int | None) -> Self:
        """Sets the length of a variadic output; None leaves that to the backend."""
        if self._inputs is None:
            self._refuse_reuse()
        self._output_count = checked_output_count(self._spec, count)
        return self

    def Finalize(self) -> Result:
        """Hands the call to the active backend, or else to the package's."""
        inputs, spec = self._inputs, self._spec
        if inputs is None:
            self._refuse_reuse()
        self._inputs = None
        try:
            result: Result = call(
                spec, inputs, self._attrs, self._name, self._output_count
            )
        except Exception as error:
            shorten_traceback(error)
            raise
        return result

    def _refuse_reuse(self) -> NoReturn:
        raise ValueError(
            f"{self._spec.function}(): this NodeBuilder is already finalized; "
            "make a new one for each call"
        )
