"""The parts of a model under construction."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NoReturn

import onnx

from ...runtime import OpSpec


class Value:
    """A tensor, sequence or optional in a `Model`. Its `dtype` is `any` until known."""

    __slots__ = ("_body", "_constant", "_stated", "dtype", "name")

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

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(f"{self.name!r} is a model's value and holds no data")

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`; use an If op"
        )

    def __repr__(self) -> str:
        return f"<onnx Value {self.name!r}: {self.dtype}>"


@dataclass(eq=False, slots=True)
class Body:
    """The model's graph, or a subgraph."""

    parent: Body | None = None
    inputs: list[Value] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Step:
    """One node. None is an absent input; `optional` outputs are emitted only if used."""

    spec: OpSpec
    name: str
    inputs: list[Value | None]
    attributes: list[onnx.AttributeProto]
    bodies: dict[str, Body]
    outputs: list[Value] = field(default_factory=list)
    optional: list[Value] = field(default_factory=list)

    @property
    def operands(self) -> list[Value]:
        return [value for value in self.inputs if value is not None]
