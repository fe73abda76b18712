"""A model under construction: its values, their names, and which graph sees which."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import onnx

from ...runtime import OpSpec
from ...runtime.toolkit import ANY, UniqueNames
from . import literals, places, protos, subgraphs
from .constants import Constants
from .facts import Sizes
from .shapes import Shapes
from .structure import Body, Step, Value

if TYPE_CHECKING:
    from .model import Model


class Draft:
    def __init__(self, backend: Model) -> None:
        self.backend = backend
        self.open_blocks = 0
        """How many `with` blocks of the backend are open."""
        self.steps: list[Step] = []
        """Those of all graphs, each after the ones that it needs."""
        self.shapes = Shapes(self.steps)
        self.main = Body(self)
        self.body = self.main
        """The graph that new nodes go to."""
        self.prefix = ""
        self._constants = Constants()
        self._node_names = UniqueNames()
        self._scope_names = UniqueNames()
        self._value_names = UniqueNames()
        self._values: dict[str, Value] = {}
        self._published: set[str] = set()
        self._captured: set[Value] = set()

    def active(self) -> contextlib.AbstractContextManager[object]:
        """Sends calls to this model. Inside its own `with`, a tape still sees them."""
        return contextlib.nullcontext() if self.open_blocks else self.backend

    @contextlib.contextmanager
    def inside(self, body: Body, prefix: str) -> Iterator[None]:
        outer = self.body, self.prefix
        self.body, self.prefix = body, prefix
        try:
            yield
        finally:
            self.body, self.prefix = outer

    @contextlib.contextmanager
    def scope(self, name: str) -> Iterator[None]:
        with self.inside(self.body, f"{self._scope_names.claim(self.prefix + name)}/"):
            yield

    def publish(self, value: Value) -> Value:
        """Adds a value whose name is the user's, and never changes."""
        name = value.name
        if not isinstance(name, str) or not name or name in self._published:
            raise ValueError(
                f"an input or initializer needs a name of its own, not {name!r}"
            )
        self._value_names.claim(name)
        if name in self._values:
            self.add(self._values[name], name)
        self._values[name] = value
        self._published.add(name)
        return value

    def add(self, value: Value, name: str) -> Value:
        """Adds a value under the first free name that is like `name`."""
        value.name = self._value_names.claim(name)
        self._values[value.name] = value
        return value

    def constant(self, data: Any, dtype: str = ANY) -> Value:
        constant = self._constants.make(data, dtype)
        value = Value(self.body, "", constant.dtype, constant=constant)
        value._is_literal = literals.is_literal(data)
        self.body.constants.append(value)
        return self.add(value, f"{self.prefix}constant")

    def weight(self, name: str, data: Any, dtype: str = ANY) -> Value:
        """A constant of the main graph, which has yet to be published or added."""
        constant = self._constants.make(data, dtype)
        stated = protos.type_proto(constant.dtype, constant.shape)
        self.main.constants.append(
            Value(self.main, name, constant.dtype, stated, constant)
        )
        return self.main.constants[-1]

    def step(
        self,
        spec: OpSpec,
        name: str | None,
        inputs: Sequence[Value | None],
        attributes: Sequence[onnx.AttributeProto],
        bodies: Mapping[str, Body],
    ) -> Step:
        """A step with no outputs yet. It holds tuples, which cost least to keep."""
        if attributes:
            protos.refuse_external_data(protos.with_messages(attributes))
        frame = places.user_frame()
        return Step(
            spec,
            self._node_names.claim(self.prefix + (name or spec.name)),
            tuple(inputs),
            tuple(attributes),
            bodies,
            frame.f_code.co_filename,
            frame.f_lineno,
        )

    def output(self, dtype: str, step: Step, index: int) -> Value:
        """For the step that will be appended next."""
        value = Value(self.body, "", dtype)
        value._is_computed = True
        return self.add(value, f"{step.name}_{index}")

    def append(self, step: Step) -> None:
        self.steps.append(step)
        self.body.steps.append(step)

    def shape_of(self, value: Value) -> Sizes | None:
        dtype, shape, _ = self.shapes.checked_fact_of(value)
        return None if dtype.startswith(("seq(", "map(", "optional(seq(")) else shape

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

    def named(self, name: str, context: str) -> Value:
        """The value that a ready-made subgraph means by this name."""
        if name not in self._values:
            raise ValueError(
                f"{context}: the subgraph is not valid: it reads {name!r}, and no value "
                "has that name yet"
            )
        return self.visible(self._values[name], context)

    def capture(
        self, step: Step, find: Callable[[str], Value], keeps_names: bool
    ) -> None:
        """Ties ready-made subgraphs to the outer values that `find` gives for their names."""
        captured = step.captured = {}

        def outer(name: str) -> str:
            value = find(name)
            captured[value.name] = value
            return value.name

        def own(name: str) -> str:
            return (
                name if keeps_names else self._value_names.claim(f"{step.name}/{name}")
            )

        for graph in subgraphs.graphs_in(step.attributes):
            subgraphs.rename_values(graph, own, outer)
        self._captured.update(captured.values())

    def names_for(self, outputs: Mapping[str, Value], context: str) -> dict[Value, str]:
        """New names: for these outputs, and for values whose names the user has taken."""
        names: dict[Value, str] = {}
        for name, value in outputs.items():
            if not isinstance(name, str) or not name:
                raise TypeError(f"{context}: an output needs a name, not {name!r}")
            if name in self._published and self._values[name] is not value:
                raise ValueError(
                    f"{context}: an input or initializer is already named {name!r}"
                )
            # A ready-made subgraph may use an output's name for a value of its own.
            is_free = value._constant is None and value not in self._captured
            if is_free and value.name not in self._published:
                names.setdefault(value, name)
        for name, value in outputs.items():
            clashing = self._values.get(name, value)
            if clashing is not value and clashing not in names:
                fresh = iter(functools.partial(self._value_names.claim, name), None)
                names[clashing] = next(new for new in fresh if new not in outputs)
        return names
