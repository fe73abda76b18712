"""Records calls while they run."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

from .backend import Backend, Forwarder, active, find_backend
from .listing import brief
from .node import Node, flatten
from .recording import Recording
from .replay import map_leaves, needed_nodes, replay


class Tape(Recording, Forwarder):
    """Records each call in `nodes`, and passes it on to the backend that would run it."""

    def execute(self, node: Node) -> Any:
        record = copy.copy(node)
        result = super().execute(node)
        record.name = self._names.claim(record.name or node.op)
        # The caller's own objects, so that `replay` can be told to replace them.
        record.inputs = node._given
        record.outputs = tuple(node.spec._unpack(result)) if node.spec.outputs else ()
        self.nodes.append(record)
        return result

    def replay(
        self,
        outputs: Any,
        feeds: Iterable[tuple[Any, Any]] = (),
        backend: Backend | str | None = None,
    ) -> Any:
        """Makes the recorded calls again and returns the new `outputs`, in the same form.

        `feeds` pairs a recorded tensor with its replacement. Calls that `outputs` do not
        need are left out, unless they are stateful or have no output.
        """
        known = {
            id(value)
            for node in self.nodes
            for value in (
                *flatten(node.spec.inputs, node.inputs),
                *flatten(node.spec.outputs, node.outputs),
            )
        }

        def identify(value: Any) -> int:
            if id(value) not in known:
                raise ValueError(f"no call on this tape took or gave {brief(value)}")
            return id(value)

        def is_leaf(value: Any) -> bool:
            return id(value) in known

        new = {identify(old): replacement for old, replacement in feeds}
        wanted = {id(n) for n in self.nodes if n.spec.stateful or not n.spec.outputs}
        map_leaves(lambda value: wanted.add(identify(value)), outputs, is_leaf)
        lookup = replay(
            needed_nodes(self.nodes, wanted, set(new)),
            set(new),
            lambda value, engine: new.get(id(value), value),
            active.get() if backend is None else find_backend(backend),
        )
        return map_leaves(lookup, outputs, is_leaf)
