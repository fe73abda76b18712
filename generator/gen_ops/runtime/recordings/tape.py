"""Records calls while they run."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..calls.backend import Backend
from ..calls.context import active_backend
from ..calls.decompositions import expanding
from ..calls.dispatch import Forwarder, engine_of
from ..calls.lookup import find_backend
from ..calls.node import Node, flatten
from ..calls.results import unpack
from ..specs.dtypes import ANY
from .listing import brief
from .recording import Recording
from .replay import Lookup, map_leaves, needed_nodes, replay

_LITERALS = (bool, int, float, complex, str, bytes)
"""Python shares these between unrelated uses, so identity does not follow them."""


class Tape(Recording, Forwarder):
    """Records each call in `nodes`, and passes it on to the backend that would run it."""

    def __init__(self) -> None:
        super().__init__()
        # By id, tensors that a decomposition got in place of its caller's values.
        self._converted: dict[int, tuple[Any, Any, str]] = {}

    def execute(self, node: Node) -> Any:
        record = copy.copy(node)
        result = super().execute(node)
        record.name = self._names.claim(record.name or node.op)
        # The caller's own objects, so that `replay` can be told to replace them.
        record.inputs = node._given
        record.outputs = tuple(unpack(node, result)) if node.spec.outputs else ()
        self.nodes.append(record)
        for outer in expanding.get():
            args, engine = outer.spec.inputs, engine_of(self, outer.spec)
            for tensor, given in zip(
                flatten(args, outer.inputs), flatten(args, outer._given)
            ):
                if tensor is not given:
                    dtype = engine.dtype_of(tensor) or ANY
                    self._converted[id(tensor)] = tensor, given, dtype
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
        taken = [v for n in self.nodes for v in flatten(n.spec.inputs, n.inputs)]
        made = {id(v) for n in self.nodes for v in flatten(n.spec.outputs, n.outputs)}
        parts = [part for value in taken for part in self._parts(value)]
        uses = Counter(map(id, taken + parts))

        def is_known(value: Any) -> bool:
            return id(value) in uses or id(value) in made

        def identify(value: Any) -> int:
            if not is_known(value):
                raise ValueError(f"no call on this tape took or gave {brief(value)}")
            return id(value)

        new = {}
        for old, replacement in feeds:
            if type(old) in (bool, int, str) and uses[id(old)] > 1:
                raise ValueError(
                    f"{old!r} is an input in several places, which may be unrelated; "
                    "record with a tensor in its place"
                )
            new[identify(old)] = replacement

        def source(value: Any, engine: Backend | None, lookup: Lookup) -> Any:
            if id(value) in new:
                return new[id(value)]
            if id(value) in self._converted and engine is not None:
                _, given, dtype = self._converted[id(value)]
                return engine.convert(lookup(given), dtype)
            if type(value) in (list, tuple):
                return type(value)(
                    v if type(v) in _LITERALS else lookup(v) for v in value
                )
            return value

        wanted = {id(n) for n in self.nodes if n.spec.stateful or not n.spec.outputs}
        wanted.update(map(id, parts))
        map_leaves(lambda value: wanted.add(identify(value)), outputs, is_known)
        nodes = needed_nodes(self.nodes, wanted, set(new))
        runner = active_backend() if backend is None else find_backend(backend)
        return map_leaves(replay(nodes, set(new), source, runner), outputs, is_known)

    def _parts(self, value: Any) -> Iterator[Any]:
        """What an input was made from without a call."""
        parts = []
        if id(value) in self._converted:
            parts = [self._converted[id(value)][1]]
        elif type(value) in (list, tuple):
            parts = [item for item in value if type(item) not in _LITERALS]
        for part in parts:
            yield part
            yield from self._parts(part)
