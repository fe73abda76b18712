"""Records calls instead of running them."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from ..calls.dispatch import behind_forwarders
from ..checking.conversion import convert_feed, loses_writes
from ..protocol.backend import Backend
from ..protocol.context import Block, active_backend, frames
from ..protocol.lookup import find_backend, loaded_package_backend
from ..protocol.node import Node, flatten
from ..protocol.results import pack
from ..specs.dtypes import ANY, DTypeLike, dtype_name
from ..specs.ops import AttrSpec
from .listing import brief, output_names
from .recording import Recording, frozen_attrs
from .replay import Replay, map_leaves, writes


class Value:
    """A tensor in a `Graph`. `node` is None for an input or a constant."""

    __slots__ = ("_data", "_graph", "_is_written", "dtype", "name", "node")

    def __init__(
        self,
        graph: Graph,
        name: str,
        dtype: str,
        node: Node | None = None,
        data: Any = None,
    ) -> None:
        self._graph = graph
        self.name = name
        self.dtype = dtype
        self.node = node
        self._data = data
        self._is_written = False

    @property
    def _is_python(self) -> bool:
        """Whether it stands for an output that is a Python value, not a tensor."""
        return self.dtype.startswith("value(")

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            f"{self.name!r} is a Graph's value and holds no data; compute it with "
            "Graph.run, and hand it to a func attr as an input rather than by closure"
        )

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`; use an If op"
        )

    def __eq__(self, other: object) -> bool:
        if self._is_python and isinstance(
            other, (int, float, complex, str, list, tuple)
        ):
            raise TypeError(f"{self.name!r} has no data yet to compare with {other!r}")
        return True if self is other else NotImplemented

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<Value {self.name!r}: {self.dtype}>"


@dataclass(frozen=True, slots=True)
class _Scope:
    prefix: str = ""
    device: str | None = None
    after: tuple[Node, ...] = ()


class _ScopeChange(Block):
    def __init__(self, graph: Graph, **changes: Any) -> None:
        self.graph = graph
        self.changes = changes


class Graph(Recording, Backend):
    """Inside `with Graph() as g:`, calls add to `g.nodes` and return `Value`s."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: dict[str, Value] = {}
        self._own_nodes: set[Node] = set()

    def input(self, name: str, dtype: DTypeLike) -> Value:
        """A value that `run` is fed under `name`."""
        canonical = ANY if dtype == ANY else dtype_name(dtype)
        if canonical is None:
            raise ValueError(
                f"input {name!r}: {dtype!r} is not a dtype, such as 'float32'"
            )
        if name in self._names:
            raise ValueError(f"the name {name!r} is already taken in this graph")
        self._inputs[name] = Value(self, self._names.claim(name), canonical)
        return self._inputs[name]

    def scope(self, name: str) -> contextlib.AbstractContextManager[None]:
        """In a `with`, puts `name/` before the names of new nodes."""
        return _ScopeChange(
            self, prefix=self._names.claim(self._scope.prefix + name) + "/"
        )

    def device(self, device: str | None) -> contextlib.AbstractContextManager[None]:
        """In a `with`, sets the `device` of new nodes."""
        return _ScopeChange(self, device=device)

    def control_dependencies(
        self, earlier: Iterable[Any]
    ) -> contextlib.AbstractContextManager[None]:
        """In a `with`, makes new nodes run after these nodes or values."""
        owned = [self._own(item) for item in earlier]
        nodes = [item if isinstance(item, Node) else item.node for item in owned]
        after = dict.fromkeys((*self._scope.after, *filter(None, nodes)))
        return _ScopeChange(self, after=tuple(after))

    def run(
        self,
        outputs: Any,
        feeds: Mapping[Any, Any] | None = None,
        backend: Backend | str | None = None,
    ) -> Any:
        """Computes `outputs`: a value or node, or a list, tuple or dict of them.

        `feeds` are keyed by input name or by value. Only the nodes that are needed run:
        on `backend`, else on the active one, else on their package's.
        """
        if feeds is not None and not isinstance(feeds, Mapping):
            raise TypeError("feeds must be a dict, keyed by input name or by value")
        fed = {id(self._feed_key(key)): data for key, data in (feeds or {}).items()}
        wanted: set[int] = set()
        map_leaves(lambda item: wanted.add(id(self._own(item))), outputs)
        wanted.update(id(node) for node in self.nodes if _may_change_others(node))
        run = _GraphReplay(fed, self._runner(backend))
        nodes = run.needed(self.nodes, wanted)
        unfed = wanted.union(*map(run.operands, nodes)).difference(fed)
        missing = [name for name, value in self._inputs.items() if id(value) in unfed]
        if missing:
            raise ValueError(
                f"missing a feed for input {', '.join(map(repr, missing))}"
            )
        run.run(nodes, wanted)
        return map_leaves(
            lambda item: run.lookup(item) if isinstance(item, Value) else None, outputs
        )

    def dtype_of(self, value: Any) -> str | None:
        if not isinstance(value, Value):
            return None
        return ANY if value._is_python else value.dtype

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        return value  # what it means depends on the engine that runs the graph

    def alias(self, tensor: Any) -> Any:
        return tensor  # a copy would be a value that no node made

    def convert(self, value: Any, dtype: str) -> Value:
        if isinstance(value, Value):
            return value
        if _holds_value(value):
            raise TypeError(
                "a list of graph values is not one tensor; join them with an op"
            )
        if getattr(value, "requires_grad", False):
            raise TypeError(
                "a constant is copied and gets no gradient; use Graph.input"
            )
        # A copy, because the caller may change a list or array before the graph runs.
        return Value(self, brief(value), dtype, data=copy.deepcopy(value))

    def execute(self, node: Node) -> Any:
        for arg, entry in zip(node.spec.inputs, node.inputs):
            for value in flatten([arg], [entry]):
                if type(value) not in arg.scalars:
                    self._own(value, f"{node.spec.function}(): ")
                    value._is_written |= arg.ref
        for name, value in node.attrs.items():
            if _holds_value(value):
                raise TypeError(
                    f"{node.spec.function}(): {node.spec.attr[name].param} is an attr, "
                    "so it must be known now, and a Graph's value is not"
                )
        dtypes = node.output_dtypes()
        node.attrs, node._given = frozen_attrs(node), node.inputs
        scope = self._scope
        node.control_inputs, node.device = scope.after, node.device or scope.device
        node.name = self._names.claim(scope.prefix + (node.name or node.op))
        names = iter(output_names(node, len(list(flatten(node.spec.outputs, dtypes)))))
        node.outputs = tuple(
            map_leaves(lambda dtype: Value(self, next(names), dtype, node), dtypes)
        )
        self.nodes.append(node)
        self._own_nodes.add(node)
        return pack(node.spec, node.outputs) if node.outputs else None

    @property
    def _scope(self) -> _Scope:
        changes: dict[str, Any] = {}
        for frame in frames():
            if isinstance(frame.block, _ScopeChange) and frame.block.graph is self:
                changes = frame.block.changes | changes
        return _Scope(**changes)

    def _own(self, item: object, context: str = "") -> Value | Node:
        if not isinstance(item, (Value, Node)):
            raise TypeError(
                f"expected a value or node of this graph, not {brief(item)}; "
                "an op with no output is `graph.nodes[-1]` just after its call"
            )
        if getattr(item, "_graph", None) is not self and item not in self._own_nodes:
            raise ValueError(f"{context}{item.name!r} belongs to another graph")
        return item

    def _feed_key(self, key: object) -> Value | Node:
        if isinstance(key, Node):
            raise TypeError(f"{key.name!r} is a node; feed one of its outputs")
        if not isinstance(key, str):
            return self._own(key)
        if key not in self._inputs:
            known = ", ".join(self._inputs) or "none"
            raise ValueError(f"this graph has no input {key!r}; its inputs: {known}")
        return self._inputs[key]

    def _runner(self, backend: Backend | str | None) -> Backend | None:
        if backend is not None:
            return find_backend(backend)
        # Inside its own `with`, the graph must not record what it runs.
        active: Backend | None = active_backend()
        return None if behind_forwarders(active) is self else active

    def _describe(self, value: object) -> str:
        return value.name if isinstance(value, Value) else brief(value)

    def __str__(self) -> str:
        inputs = [f"{name} = input({v.dtype})" for name, v in self._inputs.items()]
        return "\n".join([*inputs, super().__str__()]).rstrip("\n")


def _may_change_others(node: Node) -> bool:
    engine = loaded_package_backend(node.spec) if writes(node) else None
    return engine is not None and engine.has_views


def _holds_value(item: object) -> bool:
    if isinstance(item, (list, tuple)):
        return any(map(_holds_value, item))
    return isinstance(item, Value)


class _GraphReplay(Replay):
    def source(self, value: Any) -> Any:
        if not isinstance(value, Value):  # one of an input's `scalars`
            return value
        if value._is_python:
            return self.feeds[id(value)]
        if id(value) in self.feeds:
            data, subject = self.feeds[id(value)], f"the feed for {value.name!r}"
        else:  # a copy, which a result may alias without harm to the next run
            data, subject = copy.deepcopy(value._data), f"the constant {value.name}"
        tensor = convert_feed(data, value.dtype, self.engine, subject)
        if value._is_written and id(value) in self.feeds and loses_writes(data, tensor):
            raise TypeError(
                f"{subject} must be one of the backend's own tensors of {value.dtype}, "
                "since an op writes to it"
            )
        return tensor
