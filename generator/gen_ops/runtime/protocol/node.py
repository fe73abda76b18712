"""One checked call of an op."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..specs.attr_types import parse_attr_type
from ..specs.dtypes import ANY
from ..specs.ops import ArgSpec, OpSpec
from ..specs.portable import Portable


class Node(Portable):
    """A call as backends receive it, and as `Graph` and `Tape` keep it.

    `inputs` and `outputs` have one entry per declared member, in the engine's order: a
    tensor, a list of tensors, or None for an absent input. `attrs` is keyed by engine
    name and includes defaults and inferred attrs.
    """

    _portable_name = "gen_ops.Node"
    __slots__ = (
        "_given",
        "_given_attrs",
        "_set_by_hand",
        "attrs",
        "control_inputs",
        "device",
        "inputs",
        "name",
        "output_count",
        "outputs",
        "spec",
    )

    def __init__(
        self,
        spec: OpSpec,
        name: str | None,
        inputs: tuple[Any, ...],
        attrs: dict[str, Any],
        output_count: int | None,
        given: tuple[Any, ...],
    ) -> None:
        self.spec = spec
        self.name = name
        self.inputs = inputs
        self.attrs = attrs
        self.output_count = output_count
        self.outputs: tuple[Any, ...] = ()
        self.device: str | None = None
        self.control_inputs: tuple[Node, ...] = ()
        self._given = given  # the inputs before Python values were converted
        self._given_attrs: dict[str, Any] | None = None  # unchecked, for a tape
        self._set_by_hand: tuple[str, ...] = ()  # of the attrs that inputs determine

    @property
    def op(self) -> str:
        """The engine's name for the op."""
        return self.spec.name

    def attr(self, name: str, type: str) -> Any:
        """The value of an attr that must be of `type`, such as `int` or `list(int)`."""
        declared = self.spec.attr.get(name)
        if declared is None:
            known = ", ".join(self.spec.attr) or "none"
            raise ValueError(f"{self.op} has no attr {name!r}; its attrs: {known}")
        if declared.type != type and declared.type != _canonical(type):
            raise TypeError(
                f"attr {name!r} of {self.op} is {declared.type}, not {type}"
            )
        if name not in self.attrs:
            raise ValueError(f"attr {name!r} of {self.op} is optional and was not set")
        return self.attrs[name]

    def output_dtypes(self) -> list[str | list[str]]:
        """Per output, its dtype or a list of them; `any` where only the engine knows."""
        return [self._dtypes_of(arg) for arg in self.spec.outputs]

    def _dtypes_of(self, arg: ArgSpec) -> str | list[str]:
        dtype = (
            self.attrs.get(arg.type, ANY)
            if arg.type in self.spec.type_attrs
            else arg.type
        )
        if not arg.is_list:
            return dtype
        if arg.variadic:
            if self.output_count is None:
                cure = "call it through NodeBuilder, with OutputCount"
                if self.spec.takes_output_count:
                    cure = "pass output_count"
                raise TypeError(
                    f"{self.spec.function}(): nothing in this call fixes the length of "
                    f"{arg.param}; {cure}"
                )
            return [ANY if arg.is_mixed else dtype] * self.output_count
        if arg.count is None:
            return list(self.attrs.get(arg.type, ()))
        length: int = self.attrs.get(arg.count, 0)
        return [dtype] * length

    def __repr__(self) -> str:
        return f"<Node {self.name!r}: {self.spec.key}>"


def _canonical(attr_type: str) -> str | None:
    try:
        return str(parse_attr_type(attr_type))
    except ValueError:
        return None


def flatten(args: Iterable[ArgSpec], entries: Iterable[Any]) -> Iterator[Any]:
    """Every tensor among a node's inputs or outputs."""
    for arg, entry in zip(args, entries):
        if entry is None:
            continue
        if not arg.is_list:
            yield entry
        elif arg.nullable:
            yield from (item for item in entry if item is not None)
        else:
            yield from entry


def map_tensors(
    function: Callable[[Any], Any], args: Iterable[ArgSpec], entries: Iterable[Any]
) -> tuple[Any, ...]:
    """A node's inputs or outputs, with `function` applied to each tensor."""

    def apply(value: Any) -> Any:
        return None if value is None else function(value)

    pairs = zip(args, entries)
    return tuple(
        [
            list(map(apply, e)) if a.is_list and e is not None else apply(e)
            for a, e in pairs
        ]
    )
