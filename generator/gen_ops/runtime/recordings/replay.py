"""Runs recorded nodes again. Tensors are matched by identity, as they may not hash."""

from __future__ import annotations

import abc
import types
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..calls.dispatch import engine_of, perform
from ..checking.attrs import is_ambiguous_none
from ..checking.binding import binder_for
from ..protocol.backend import Backend
from ..protocol.context import Redirect
from ..protocol.lookup import package_backend
from ..protocol.node import Node, flatten, map_tensors

_UNKNOWN_RANK = types.SimpleNamespace(rank=None)
"""Replaces None for an unknown rank, since some engines read None as the default."""


def map_leaves(
    function: Callable[[Any], Any],
    tree: Any,
    is_leaf: Callable[[Any], bool] = lambda item: False,
) -> Any:
    """Applies `function` through lists, tuples and dicts, keeping their form."""
    if is_leaf(tree) or not isinstance(tree, (list, tuple, Mapping)):
        return function(tree)
    if isinstance(tree, Mapping):
        return {key: map_leaves(function, item, is_leaf) for key, item in tree.items()}
    items = [map_leaves(function, item, is_leaf) for item in tree]
    return getattr(tree, "_make", type(tree))(items)


def writes(node: Node) -> bool:
    return any(arg.ref for arg in node.spec.inputs)


def _paired(old: Node, outputs: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Each recorded output with its new value, which may be None if its type says so."""
    pairs = []
    for arg, before, after in zip(old.spec.outputs, old.outputs, outputs):
        was, now = (
            (entry or []) if arg.is_list else [entry] for entry in (before, after)
        )
        if len(was) != len(now):
            raise ValueError(
                f"{old.name} gave {len(was)} tensors when it was recorded, "
                f"and now gives {len(now)}"
            )
        for first, second in zip(was, now):
            if first is not None:
                pairs.append((first, second))
            elif second is not None:
                raise ValueError(
                    f"{old.name} gave None for {arg.param} when it was recorded, "
                    "and now does not"
                )
    return pairs


class Replay(abc.ABC):
    """One run. `feeds` are the replacements of recorded tensors, by id."""

    def __init__(self, feeds: Mapping[int, Any], backend: Backend | None) -> None:
        self.feeds = feeds
        self.engine = backend
        """The backend whose tensors the node that is running takes."""
        self._backend = backend
        self._results: dict[int, Any] = {}

    @abc.abstractmethod
    def source(self, value: Any) -> Any:
        """What to use for a tensor that no replayed node produces."""

    def parts(self, value: Any) -> Iterable[Any]:
        """The recorded values that `source` would look up to make this one."""
        return ()

    def check(self, old: Node, pairs: Sequence[tuple[Any, Any]]) -> None:
        """Refuses a node's new outputs if the recording cannot say where they go."""

    def lookup(self, value: Any) -> Any:
        """The new tensor for a recorded one."""
        if id(value) not in self._results:
            self._results[id(value)] = self.source(value)
        return self._results[id(value)]

    def operands(self, node: Node) -> Iterator[int]:
        """The ids of all the values that running a node looks up."""
        pending = list(flatten(node.spec.inputs, node.inputs))
        while pending:
            value = pending.pop()
            yield id(value)
            if id(value) not in self.feeds:
                pending += self.parts(value)

    def needed(self, nodes: Sequence[Node], wanted: set[int]) -> list[Node]:
        """The nodes that `wanted` (ids of tensors or nodes) depend on, in order."""
        live = wanted.difference(self.feeds)
        needed = []
        for node in reversed(nodes):
            produced = set(map(id, flatten(node.spec.outputs, node.outputs)))
            if id(node) in live or not live.isdisjoint(produced):
                needed.append(node)
                live -= produced
                live.update(key for key in self.operands(node) if key not in self.feeds)
                live.update(map(id, node.control_inputs))
        return needed[::-1]

    def run(self, nodes: Sequence[Node], kept: set[int]) -> None:
        """Frees each tensor after its last use, unless it is one of `kept`."""
        last_use: dict[int, Node] = {}
        for node in nodes:
            produced = map(id, flatten(node.spec.outputs, node.outputs))
            for key in (*self.operands(node), *produced):
                last_use[key] = node
        finished: dict[Node, list[int]] = {}
        for key, node in last_use.items():
            if key not in kept:
                finished.setdefault(node, []).append(key)
        with Redirect(self._backend):
            for node in nodes:
                self._run_node(node)
                for key in finished.get(node, ()):
                    self._results.pop(key, None)

    def _run_node(self, old: Node) -> None:
        spec = old.spec
        target = self._backend or package_backend(spec)
        self.engine = engine_of(target, spec)
        inputs = map_tensors(self.lookup, spec.inputs, old.inputs)
        # The rest are inferred afresh, since new inputs may have other dtypes.
        binder = binder_for(spec)
        chosen = (*(attr.name for attr in binder.settable), *old._set_by_hand)
        attrs = {name: old.attrs.get(name) for name in chosen}
        for name, value in attrs.items():
            if value is None and is_ambiguous_none(spec.attr[name]):
                attrs[name] = _UNKNOWN_RANK
        node = binder.bind(inputs, attrs, None, old.output_count, self.engine)
        node.device = old.device
        pairs = _paired(old, perform(node, target))
        self.check(old, pairs)
        taken = set(map(id, flatten(spec.inputs, old.inputs))) if self.feeds else ()
        for before, value in pairs:
            # A feed wins over a result, unless the op wrote to the feed and returned it.
            if id(before) not in self.feeds or id(before) in taken:
                self._results[id(before)] = value
