"""The parts of a model under construction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeAlias

import onnx
from numpy.typing import ArrayLike

from ...runtime import OpSpec
from .constants import Constant
from .indexing import Indexing
from .operators import Operators
from .protos import Size

if TYPE_CHECKING:
    from .draft import Draft


class Value(Operators, Indexing):
    """A tensor, sequence or optional in a `Model`. Its `dtype` is `any` until known."""

    __slots__ = (
        "_body",
        "_constant",
        "_is_computed",
        "_is_literal",
        "_position",
        "_stated",
        "dtype",
        "name",
    )

    def __init__(
        self,
        body: Body,
        name: str,
        dtype: str,
        stated: onnx.TypeProto | None = None,
        constant: Constant | None = None,
    ) -> None:
        self.name = name
        self.dtype = dtype
        self._body = body
        self._stated = stated
        self._constant = constant
        self._is_literal = False
        self._is_computed = False
        self._position = len(body.draft.steps)
        """Of the first step that may give or take it."""

    @property
    def shape(self) -> tuple[Size, ...] | None:
        """Ints, symbols, and None for an unknown size. None if the rank is unknown."""
        return self._body.draft.shape_of(self)

    if not TYPE_CHECKING:  # or `array + value` would pass for an array

        def __array__(self, *args: object, **kwargs: object) -> NoReturn:
            raise TypeError(f"{self.name!r} is a model's value and holds no data")

    def __bool__(self) -> bool:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`, `and`, `or`, `not` or "
            "`in`; use an If op, or `&`, `|` and `~`, or `is` to compare objects"
        )

    def __copy__(self) -> Self:
        return self  # another object would be a value that no node made

    def __repr__(self) -> str:
        return f"<onnx Value {self.name!r}: {self.dtype}>"


# To mypy, a list of values and ints is a list of objects.
TensorLike: TypeAlias = Value | onnx.TensorProto | ArrayLike | Sequence[object]


@dataclass(eq=False, slots=True)
class Body:
    """The model's graph, or a subgraph."""

    draft: Draft
    parent: Body | None = None
    inputs: list[Value] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)

    def sees(self, other: Body) -> bool:
        body: Body | None = self
        while body is not None and body is not other:
            body = body.parent
        return body is not None


@dataclass(eq=False, slots=True)
class Step:
    """One node. None is an absent input; `optional` outputs are emitted only if used."""

    spec: OpSpec
    name: str
    inputs: Sequence[Value | None]
    attributes: Sequence[onnx.AttributeProto]
    bodies: Mapping[str, Body]
    file: str
    line: int
    outputs: tuple[Value, ...] = ()
    optional: tuple[Value, ...] = ()
    captured: dict[str, Value] | None = None
    """The outer values that its ready-made subgraphs read, by the names that they use."""

    @property
    def operands(self) -> list[Value]:
        values = [value for value in self.inputs if value is not None]
        return [*values, *self.captured.values()] if self.captured else values

    @property
    def place(self) -> str:
        """The call in the user's program, as an error begins."""
        return f"{self.file}:{self.line}"

    def attr(self, name: str, default: Any = None) -> Any:
        found = (a for a in self.attributes if a.name == name)
        return next(map(onnx.helper.get_attribute_value, found), default)
