"""Records calls instead of running them."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple, NoReturn

from ..calls.backend import Backend
from ..calls.context import active_backend
from ..calls.dispatch import behind_forwarders
from ..calls.lookup import find_backend
from ..calls.node import Node, flatten
from ..calls.python_values import guess
from ..calls.results import pack
from ..specs.dtypes import ANY, DTypeLike, can_hold, dtype_name
from .listing import brief, output_names
from .recording import Recording
from .replay import Lookup, map_leaves, needed_nodes, replay


class Value:
    """A tensor in a `Graph`. `node` is None for an input or a constant."""

    __slots__ = ("_data", "_graph", "dtype", "name", "node")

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

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            f"{self.name!r} is a Graph's value and holds no data; compute it with "
            "Graph.run, and hand it to a func attr as an input rather than by closure"
        )

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{self.name!r} has no data yet for Python's `if`; use an If op"
        )

    def __repr__(self) -> str:
        return f"<Value {self.name!r}: {self.dtype}>"


class _Scope(NamedTuple):
    prefix: str = ""
    device: str | None = None
    after: tuple[Node, ...] = ()


_scopes: ContextVar[Mapping[Graph, _Scope] | None] = ContextVar(
    "gen_ops.scopes", default=None
)


class Graph(Recording, Backend):
    """Inside `with Graph() as g:`, calls add to `g.nodes` and return `Value`s."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: dict[str, Value] = {}
        self._node_ids: set[int] = set()

    def input(self, name: str, dtype: DTypeLike) -> Value:
        """A value that `run` is fed under `name`."""
        canonical = ANY if dtype == ANY else dtype_name(dtype)
        if canonical is None:
            raise ValueError(f"input {name!r}: {dtype!r} is not a dtype")
        if name in self._names:
            raise ValueError(f"the name {name!r} is already taken in this graph")
        self._inputs[name] = Value(self, self._names.claim(name), canonical)
        return self._inputs[name]

    def scope(self, name: str) -> contextlib.AbstractContextManager[None]:
        """In a `with`, puts `name/` before the names of new nodes."""
        return self._within(prefix=self._names.claim(self._scope.prefix + name) + "/")

    def device(self, device: str | None) -> contextlib.AbstractContextManager[None]:
        """In a `with`, sets the `device` of new nodes."""
        return self._within(device=device)

    def control_dependencies(
        self, earlier: Iterable[Any]
    ) -> contextlib.AbstractContextManager[None]:
        """In a `with`, makes new nodes run after these nodes or values."""
        owned = [self._own(item) for item in earlier]
        nodes = [item if isinstance(item, Node) else item.node for item in owned]
        after = dict.fromkeys((*self._scope.after, *filter(None, nodes)))
        return self._within(after=tuple(after))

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
        fed = {id(self._feed_key(key)): data for key, data in (feeds or {}).items()}
        wanted: list[Value | Node] = []
        map_leaves(lambda item: wanted.append(self._own(item)), outputs, _never)
        nodes = needed_nodes(self.nodes, set(map(id, wanted)), set(fed))
        used = {id(v) for n in nodes for v in flatten(n.spec.inputs, n.inputs)}
        unfed = used.union(map(id, wanted)).difference(fed)
        missing = [name for name, value in self._inputs.items() if id(value) in unfed]
        if missing:
            raise ValueError(
                f"missing a feed for input {', '.join(map(repr, missing))}"
            )

        def source(value: Value, engine: Backend | None, lookup: Lookup) -> Any:
            return _as_tensor(value, fed.get(id(value), value._data), engine)

        lookup = replay(nodes, set(fed), source, self._runner(backend))
        return map_leaves(
            lambda item: lookup(item) if isinstance(item, Value) else None,
            outputs,
            _never,
        )

    def dtype_of(self, value: Any) -> str | None:
        return value.dtype if isinstance(value, Value) else None

    def convert(self, value: Any, dtype: str) -> Value:
        if isinstance(value, Value):
            return value
        map_leaves(_refuse_nested, value, _never)
        # A copy, because the caller may change a list or array before the graph runs.
        return Value(self, brief(value), dtype, data=copy.deepcopy(value))

    def execute(self, node: Node) -> Any:
        for value in flatten(node.spec.inputs, node.inputs):
            self._own(value, f"{node.spec.function}(): ")
        dtypes = node.output_dtypes()
        prefix, device, node.control_inputs = self._scope
        node.device = node.device or device
        node.name = self._names.claim(prefix + (node.name or node.op))
        names = iter(output_names(node, len(list(flatten(node.spec.outputs, dtypes)))))
        node.outputs = tuple(
            map_leaves(
                lambda dtype: Value(self, next(names), dtype, node), dtypes, _never
            )
        )
        self.nodes.append(node)
        self._node_ids.add(id(node))
        return pack(node.spec, node.outputs) if node.outputs else None

    @property
    def _scope(self) -> _Scope:
        return (_scopes.get() or {}).get(self) or _Scope()

    @contextlib.contextmanager
    def _within(self, **changes: Any) -> Iterator[None]:
        scope = self._scope._replace(**changes)
        token = _scopes.set({**(_scopes.get() or {}), self: scope})
        try:
            yield
        finally:
            _scopes.reset(token)

    def _own(self, item: object, context: str = "") -> Value | Node:
        if not isinstance(item, (Value, Node)):
            raise TypeError(
                f"expected a value or node of this graph, not {brief(item)}; "
                "an op with no output is `graph.nodes[-1]` just after its call"
            )
        if getattr(item, "_graph", None) is not self and id(item) not in self._node_ids:
            raise ValueError(f"{context}{item.name!r} belongs to another graph")
        return item

    def _feed_key(self, key: object) -> Value | Node:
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


def _never(item: object) -> bool:
    return False


def _refuse_nested(item: object) -> None:
    if isinstance(item, Value):
        raise TypeError(
            "a list of graph values is not one tensor; join them with an op"
        )


def _as_tensor(value: Value, data: Any, engine: Backend | None) -> Any:
    if engine is None or value.dtype in (ANY, engine.dtype_of(data)):
        return data
    problem = f"the feed for {value.name!r} must be {value.dtype} data"
    if not can_hold(value.dtype, guess(data).dtype):
        raise TypeError(problem)
    try:
        return engine.convert(data, value.dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{problem}: {error}") from None
