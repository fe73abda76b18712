"""The parts of a model under construction."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
import onnx

from ...runtime import OpSpec, TensorValue

_DATA = (int, float, complex, str, bytes, list, tuple, range, TensorValue)


class Value:
    """A tensor, sequence or optional in a `Model`. Its `dtype` is `any` until known."""

    __slots__ = ("_body", "_constant", "_is_literal", "_stated", "dtype", "name")

    __hash__ = object.__hash__
    __array_ufunc__ = None  # so that NumPy leaves `array == value` to the value

    def __init__(
        self,
        body: Body,
        name: str,
        dtype: str,
        stated: onnx.TypeProto | None = None,
        constant: onnx.TensorProto | None = None,
    ) -> None:
        self.name = name
        self.dtype = dtype
        self._body = body
        self._stated = stated
        self._constant = constant
        self._is_literal = False

    def __eq__(self, other: object) -> Value:  # type: ignore[override]
        return self._compare(other, is_negated=False)

    def __ne__(self, other: object) -> Value:  # type: ignore[override]
        return self._compare(other, is_negated=True)

    def _compare(self, other: object, is_negated: bool) -> Value:
        if isinstance(other, (*_DATA, onnx.TensorProto)) or hasattr(other, "__array__"):
            return Comparison(self, other, is_negated)
        return NotImplemented  # type: ignore[no-any-return]

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(f"{self.name!r} is a model's value and holds no data")

    def __bool__(self) -> bool:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`; use an If op"
        )

    def __repr__(self) -> str:
        return f"<onnx Value {self.name!r}: {self.dtype}>"


class Comparison(Value):
    """The result of `==` or `!=`. It keeps its operands until its node is made.

    Python's containers compare their items, so it must cost the model nothing, and its
    truth must be whether the operands are one object.
    """

    __slots__ = ("_is_negated", "_is_true", "_operands")

    def __init__(self, left: Value, right: Any, is_negated: bool) -> None:
        # The outermost graph that sees both, so that one node serves every use.
        is_inner = isinstance(right, Value) and right._body.sees(left._body)
        body = right._body if is_inner else left._body
        super().__init__(body, "!=" if is_negated else "==", "bool")
        self._operands: tuple[Value, Any] | None = left, _snapshot(right)
        self._is_negated = is_negated
        self._is_true = (left is right) != is_negated

    def __bool__(self) -> bool:
        return self._is_true

    def __deepcopy__(self, memo: object) -> Comparison:
        """A tape copies what it must convert, but this one never changes its meaning."""
        return self


def _snapshot(data: Any) -> Any:
    if isinstance(data, (list, tuple)):
        return [_snapshot(item) for item in data]
    return copy.copy(data) if isinstance(data, (np.ndarray, onnx.TensorProto)) else data


@dataclass(eq=False, slots=True)
class Body:
    """The model's graph, or a subgraph."""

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
    inputs: list[Value | None]
    attributes: list[onnx.AttributeProto]
    bodies: dict[str, Body]
    outputs: list[Value] = field(default_factory=list)
    optional: tuple[Value, ...] = ()
    captured: dict[str, Value] | None = None
    """The outer values that its ready-made subgraphs read, by the names that they use."""

    @property
    def operands(self) -> list[Value]:
        values = [value for value in self.inputs if value is not None]
        return [*values, *self.captured.values()] if self.captured else values
