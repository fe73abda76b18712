"""The link between a value that a user holds and the value in the graph."""

from typing import Any

from ....runtime import OpSpec
from ..graph import ir
from ..schema.dtypes import Shape
from .builder import GraphBuilder


class Handle:
    """The public `Value` without its operators, for the code that implements them."""

    __slots__ = ("_builder", "_source", "_value")

    def __init__(
        self, builder: GraphBuilder, value: ir.Value, source: object = None
    ) -> None:
        self._builder = builder
        self._value = value
        self._source = source

    @property
    def name(self) -> str:
        return self._value.name

    @property
    def dtype(self) -> str:
        return self._value.dtype

    @property
    def shape(self) -> Shape | None:
        """Ints, symbols, and None for an unknown size. None if the rank is unknown."""
        dtype, shape, _ = self._builder.shapes.checked_info_of(self._value)
        return None if dtype.startswith(("seq(", "map(", "optional(seq(")) else shape


def unwrap(handle: Handle) -> ir.Value:
    return handle._value


def builder_of(handle: Handle) -> GraphBuilder:
    return handle._builder


def source_of(handle: Handle) -> Any:
    """The data that a constant was converted from, or else the handle."""
    return handle if handle._source is None else handle._source


def holds_values(data: object) -> bool:
    if isinstance(data, (list, tuple)):
        return any(isinstance(item, Handle) or holds_values(item) for item in data)
    return False


def as_operand(data: Any, dtype: str, beside: Handle) -> Handle:
    """Makes a value of an operator's other operand, or of an index."""
    # A list would join these, where NumPy would stack them.
    if holds_values(data) and all(getattr(item, "shape", ()) for item in data):
        raise TypeError("a list of tensors is not one tensor; use the Concat op")
    operand: Handle = beside._builder.backend.convert(data, dtype)
    return operand


def operand_for(spec: OpSpec, data: Any, builder: GraphBuilder) -> ir.Value:
    """The graph's value for an op's input or a subgraph's result."""
    if not isinstance(data, Handle):
        return builder.add_constant(data)
    value = data._value
    if value.graph is builder.graph:
        return value
    if value.constant and not value.declared and not builder.graph.can_read(value):
        return builder.add_constant(value.constant)  # a tape brought it from elsewhere
    return builder.readable(value, f"{spec.function}()")
