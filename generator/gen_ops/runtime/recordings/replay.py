"""Runs recorded nodes again. Tensors are matched by identity, as they may not hash."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..calls.backend import Backend
from ..calls.binding import binder_for
from ..calls.context import Redirect
from ..calls.dispatch import engine_of, perform
from ..calls.lookup import package_backend
from ..calls.node import Node, flatten

Lookup = Callable[[Any], Any]
"""Gives the new tensor for a recorded one."""
Source = Callable[[Any, Backend | None, Lookup], Any]
"""Gives what to use on a backend for a tensor that no replayed node produces."""


def map_leaves(
    function: Callable[[Any], Any], tree: Any, is_leaf: Callable[[Any], bool]
) -> Any:
    """Applies `function` through lists, tuples and dicts, keeping their form."""
    if is_leaf(tree) or not isinstance(tree, (list, tuple, Mapping)):
        return function(tree)
    if isinstance(tree, Mapping):
        return {key: map_leaves(function, item, is_leaf) for key, item in tree.items()}
    items = [map_leaves(function, item, is_leaf) for item in tree]
    return getattr(tree, "_make", type(tree))(items)


def needed_nodes(nodes: Sequence[Node], wanted: set[int], fed: set[int]) -> list[Node]:
    """The nodes that `wanted` (ids of tensors or nodes) depend on, in order."""
    live = wanted - fed
    needed = []
    for node in reversed(nodes):
        produced = {id(value) for value in flatten(node.spec.outputs, node.outputs)}
        if id(node) in live or not live.isdisjoint(produced):
            needed.append(node)
            live -= produced
            used = (*flatten(node.spec.inputs, node.inputs), *node.control_inputs)
            live.update(key for key in map(id, used) if key not in fed)
    return needed[::-1]


def replay(
    nodes: Sequence[Node], fed: set[int], source: Source, backend: Backend | None
) -> Lookup:
    """Runs `nodes` and returns the mapping from recorded tensors to new ones."""
    results: dict[int, Any] = {}
    engine = backend

    def lookup(value: Any) -> Any:
        if id(value) not in results:
            results[id(value)] = source(value, engine, lookup)
        return results[id(value)]

    with Redirect(backend):
        for old in nodes:
            spec = old.spec
            target = backend or package_backend(spec)
            engine = engine_of(target, spec)
            inputs = [
                (
                    entry and [lookup(item) for item in entry]
                    if arg.is_list
                    else (None if entry is None else lookup(entry))
                )
                for arg, entry in zip(spec.inputs, old.inputs)
            ]
            # Inferred afresh, since new inputs may have other dtypes.
            chosen = [name for name in spec.attr if name not in spec.inferred]
            attrs = {name: old.attrs.get(name) for name in chosen}
            node = binder_for(spec).bind(inputs, attrs, None, old.output_count, engine)
            node.device = old.device
            recorded = list(flatten(spec.outputs, old.outputs))
            after = list(flatten(spec.outputs, perform(node, target)))
            if len(after) != len(recorded):
                raise ValueError(
                    f"{old.name} gave {len(recorded)} tensors when it was recorded, "
                    f"and now gives {len(after)}"
                )
            for before, value in zip(recorded, after):
                if id(before) not in fed:
                    results[id(before)] = value
    return lookup
