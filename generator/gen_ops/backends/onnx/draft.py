"""A model under construction: its values, their names, and which graph sees which."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import onnx

from ...runtime.toolkit import ANY, UniqueNames
from . import literals, protos, subgraphs
from .structure import Body, Value


class Draft:
    def __init__(self) -> None:
        self.main = Body()
        self.body = self.main
        """The graph that new nodes go to."""
        self.node_names = UniqueNames()
        self.awaited: Value | None = None
        """A value that the user holds already, and that the next node gives."""
        self._value_names = UniqueNames()
        self._named: dict[str, Value] = {}
        self._unnamed: dict[str, Value] = {}
        self._captured: set[Value] = set()

    @contextlib.contextmanager
    def inside(self, body: Body) -> Iterator[None]:
        outer, self.body = self.body, body
        try:
            yield
        finally:
            self.body = outer

    def publish(self, value: Value) -> Value:
        """Adds a value whose name is the user's, and never changes."""
        name = value.name
        if not isinstance(name, str) or not name or name in self._named:
            raise ValueError(
                f"an input or initializer needs a name of its own, not {name!r}"
            )
        self._value_names.claim(name)
        self._named[name] = value
        return value

    def add(self, value: Value, name: str) -> Value:
        """Adds a value under the first free name that is like `name`."""
        value.name = self._value_names.claim(name)
        self._unnamed[value.name] = value
        return value

    def constant(self, data: Any, dtype: str = ANY) -> Value:
        tensor = protos.tensor_proto(data, dtype)
        value = Value(self.body, "", protos.DTYPES[tensor.data_type], constant=tensor)
        value._is_literal = literals.is_literal(data)
        self.body.constants.append(value)
        return self.add(value, "constant")

    def visible(self, value: object, context: str) -> Value:
        if not isinstance(value, Value):
            raise TypeError(
                f"{context}: expected one value of this model, not {value!r}"
            )
        if not self.body.sees(value._body):
            raise ValueError(
                f"{context}: {value.name!r} belongs to another model, "
                "or to a subgraph that did not return it"
            )
        return value

    def capture(
        self, attributes: list[onnx.AttributeProto], context: str
    ) -> dict[str, Value]:
        """The values that ready-made subgraphs read. `build` reports any other name."""
        captured = {
            name: self.visible(value, context)
            for name in subgraphs.outer_names(attributes)
            if (value := self._named.get(name, self._unnamed.get(name))) is not None
        }
        self._captured.update(captured.values())
        return captured

    def names_for(self, outputs: Mapping[str, Value]) -> dict[Value, str]:
        """New names: for these outputs, and for values whose names the user has taken."""
        names: dict[Value, str] = {}
        for name, value in outputs.items():
            if not isinstance(name, str) or not name:
                raise TypeError(f"build(): an output needs a name, not {name!r}")
            if self._named.get(name, value) is not value:
                raise ValueError(
                    f"build(): an input or initializer is already named {name!r}"
                )
            # A ready-made subgraph may use an output's name for a value of its own.
            is_free = value._constant is None and value not in self._captured
            if is_free and self._named.get(value.name) is not value:
                names.setdefault(value, name)
        for name in (*outputs, *self._named):
            clashing = self._unnamed.get(name)
            if clashing is not None and clashing not in names:
                fresh = iter(functools.partial(self._value_names.claim, name), None)
                names[clashing] = next(new for new in fresh if new not in outputs)
        return names
