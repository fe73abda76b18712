"""The values, nodes and graphs of a model under construction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import onnx

from ....runtime import OpSpec
from .constants import Constant


@dataclass(eq=False, repr=False, slots=True)
class Value:
    """An input, a constant, or the output of a node."""

    graph: Graph
    dtype: str
    position: int
    """How many nodes the model had before it. For an output, that is its node's index."""
    is_output: bool = False
    declared: onnx.TypeProto | None = None
    """Its type, if that was stated and not inferred."""
    constant: Constant | None = None
    is_literal: bool = False
    """Whether it is a constant made from Python numbers, which have no dtype."""
    name: str = ""


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """One call of an op. None stands for an absent input."""

    spec: OpSpec
    name: str
    inputs: Sequence[Value | None]
    attributes: Sequence[onnx.AttributeProto]
    subgraphs: Mapping[str, Graph]
    """Those traced from Python functions. One given as a GraphProto is an attribute."""
    file: str
    line: int
    outputs: tuple[Value, ...] = ()
    optional: tuple[Value, ...] = ()
    """The outputs that the model leaves out unless something uses them."""
    captured: dict[str, Value] | None = None
    """If its attributes hold graphs, the outer values that those read, by name."""

    @property
    def operands(self) -> Iterator[Value]:
        """The inputs that are present, and the captured values."""
        captured = self.captured.values() if self.captured else ()
        return filter(None, (*self.inputs, *captured))

    @property
    def place(self) -> str:
        """The file and line of the user's call."""
        return f"{self.file}:{self.line}"

    def attr(self, name: str, default: Any = None) -> Any:
        found = (a for a in self.attributes if a.name == name)
        return next(map(onnx.helper.get_attribute_value, found), default)


@dataclass(eq=False, repr=False, slots=True)
class Graph:
    """The model's main graph, or a subgraph."""

    parent: Graph | None = None
    inputs: list[Value] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)

    def can_read(self, value: Value) -> bool:
        """Whether a value belongs to this graph or to one around it."""
        graph: Graph | None = self
        while graph is not None and graph is not value.graph:
            graph = graph.parent
        return graph is not None
