"""Adds values and nodes to a model's graphs, and gives them unique names."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import onnx

from ....runtime import Backend, OpSpec
from ....runtime.toolkit import ANY, UniqueNames
from ..graph import places
from ..graph.constants import ConstantPool
from ..graph.ir import Graph, Node, Value
from ..schema import protos, registry
from ..schema.dtypes import type_proto
from ..schema.specs import InlinedSpec
from ..shapes.cache import ShapeCache
from .literals import is_literal


class GraphBuilder:
    """The state of one model under construction. `backend` is that model."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.open_blocks = 0
        """How many `with` blocks of the backend are open."""
        self.nodes: list[Node] = []
        """The nodes of all graphs, each after those that it needs."""
        self.shapes = ShapeCache(self.nodes)
        self.main = self.graph = Graph()
        """New nodes go to `graph`, which is a subgraph while one is traced."""
        self.prefix = ""
        self._pool = ConstantPool()
        self._node_names = UniqueNames()
        self._scope_names = UniqueNames()
        self._value_names = UniqueNames()
        self._values: dict[str, Value] = {}
        self._fixed_names: set[str] = set()
        self._captured: set[Value] = set()

    def active(self) -> contextlib.AbstractContextManager[object]:
        """Sends calls to this model. Inside its own `with`, a tape still sees them."""
        return contextlib.nullcontext() if self.open_blocks else self.backend

    @contextlib.contextmanager
    def inside(self, graph: Graph | None = None, scope: str = "") -> Iterator[None]:
        """In a `with`, adds new nodes to another graph, or names them within a scope."""
        outer = self.graph, self.prefix
        self.graph = graph or self.graph
        if scope:
            self.prefix = self._scope_names.claim(self.prefix + scope) + "/"
        try:
            yield
        finally:
            self.graph, self.prefix = outer

    def name(self, value: Value, wanted: str) -> Value:
        """Gives a value this name, with a number after it if it is taken."""
        value.name = self._value_names.claim(wanted)
        self._values[value.name] = value
        return value

    def name_exactly(self, value: Value, name: str) -> Value:
        """Gives a value the name that the user chose. Any value that had it gets another."""
        if not isinstance(name, str) or not name or name in self._fixed_names:
            raise ValueError(
                f"an input or initializer needs a name of its own, not {name!r}"
            )
        if name in self._values:
            self.name(self._values[name], name)
        self._value_names.claim(name)
        self._fixed_names.add(name)
        self._values[name], value.name = value, name
        return value

    def add_constant(self, data: Any, dtype: str = ANY) -> Value:
        constant = self._pool.make(data, dtype)
        value = Value(self.graph, constant.dtype, len(self.nodes), constant=constant)
        value.is_literal = is_literal(data)
        self.graph.constants.append(value)
        return self.name(value, f"{self.prefix}constant")

    def add_initializer(self, data: Any, dtype: str = ANY) -> Value:
        """Adds a constant to the main graph. The caller must name it."""
        constant = self._pool.make(data, dtype)
        value = Value(self.main, constant.dtype, len(self.nodes), constant=constant)
        value.declared = type_proto(constant.dtype, constant.shape)
        self.main.constants.append(value)
        return value

    def add_node(
        self,
        spec: OpSpec,
        name: str | None,
        inputs: Sequence[Value | None],
        attributes: Sequence[onnx.AttributeProto],
        subgraphs: Mapping[str, Graph],
        dtypes: Sequence[str],
        find: Callable[[str], Value] | None = None,
    ) -> Node:
        """Adds a node with an output for each of `dtypes`.

        `find` looks up the outer names that a GraphProto reads, by default in this model.
        """
        frame = places.user_frame()
        name = self._node_names.claim(self.prefix + (name or spec.name))
        file, line = frame.f_code.co_filename, frame.f_lineno
        # Tuples cost the garbage collector less than lists, which counts in a large model.
        node = Node(spec, name, tuple(inputs), tuple(attributes), subgraphs, file, line)
        for attribute in attributes:
            if attribute.type not in protos.PLAIN_TYPES:
                protos.refuse_external_data([attribute])
                for graph in protos.graphs_in([attribute]):
                    self._capture(node, graph, find or self._named)
        outputs, position = [], len(self.nodes)
        for at, dtype in enumerate(dtypes):
            value = Value(self.graph, dtype, position, True)
            outputs.append(self.name(value, f"{name}_{at}"))
        node.outputs = tuple(outputs)
        self.nodes.append(node)
        self.graph.nodes.append(node)
        return node

    def _capture(
        self, node: Node, graph: onnx.GraphProto, find: Callable[[str], Value]
    ) -> None:
        """Records the outer values that a GraphProto reads, and makes its names unique."""
        captured = node.captured = node.captured or {}

        def outer(name: str) -> str:
            value = self.readable(find(name), f"{node.spec.function}()")
            captured[value.name] = value
            return value.name

        def own(name: str) -> str:
            if registry.is_standard(node.spec) or type(node.spec) is InlinedSpec:
                return self._value_names.claim(f"{node.name}/{name}")
            return name  # a custom kernel may look for it

        protos.rename_values(graph, own, outer)
        self._captured.update(captured.values())

    def _named(self, name: str) -> Value:
        if name not in self._values:
            problem = f"it reads {name!r}, and no value has that name yet"
            raise ValueError(f"a subgraph is not valid: {problem}")
        return self._values[name]

    def readable(self, value: Value, context: str) -> Value:
        """Returns the value, or raises if the current graph cannot read it."""
        if not self.graph.can_read(value):
            raise ValueError(
                f"{context}: {value.name!r} belongs to another model, "
                "or to a subgraph that did not return it"
            )
        return value

    def new_names(self, outputs: Mapping[str, Value], context: str) -> dict[Value, str]:
        """Renames values to the names of these outputs, and others out of their way."""
        names: dict[Value, str] = {}
        for name, value in outputs.items():
            if not isinstance(name, str) or not name:
                raise TypeError(f"{context}: an output needs a name, not {name!r}")
            if name in self._fixed_names and self._values[name] is not value:
                raise ValueError(
                    f"{context}: an input or initializer is already named {name!r}"
                )
            # A GraphProto that reads the value may have its own value of the new name.
            if value.is_output and value not in self._captured:
                names.setdefault(value, name)
        for name, value in outputs.items():
            other = self._values.get(name, value)
            while other is not value and other not in names:
                if (new := self._value_names.claim(name)) not in outputs:
                    names[other] = new
        return names
