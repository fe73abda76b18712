"""Runs a tape's calls again, following each value to where it came from."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..checking.conversion import convert_feed
from ..checking.python_values import guess
from ..protocol.backend import Backend
from ..protocol.node import Node, flatten
from ..specs.dtypes import dtype_family, dtype_name
from .listing import brief, is_shared
from .replay import Replay

LITERALS = (bool, int, float, complex, str, bytes)
"""Python may reuse one such object for unrelated values, so its id says nothing."""


@dataclass(frozen=True, slots=True, eq=False)
class Origin:
    """Where a recorded value came from, if it is not the caller's own object."""

    value: Any
    given: Any
    dtype: str | None = None
    """None for a copy. Otherwise a decomposition got `given` as a tensor of this dtype."""


class TapeReplay(Replay):
    def __init__(
        self,
        origins: Mapping[int, Origin],
        feeds: Mapping[int, Any],
        backend: Backend | None,
    ) -> None:
        super().__init__(feeds, backend)
        self._origins = origins
        self._doubts: dict[Node, dict[int, str]] = {}
        """By node and id, outputs that must come out as before, and why."""

    def find_doubts(
        self, nodes: Sequence[Node], ambiguous: set[Node], kept: set[int]
    ) -> Iterable[Node]:
        """The nodes whose outputs the tape could not follow into later calls."""
        taken: set[int] = set()
        given_later: set[int] = set()
        followed = {id(v) for node in nodes for v in _python_outputs(node)}
        may_be_derived = False
        for node in reversed(nodes):
            for arg, entry in zip(node.spec.outputs, node.outputs):
                for output in flatten([arg], [entry]):
                    key = id(output)
                    is_twin = node in ambiguous or (arg.is_value and is_shared(output))
                    if is_twin and key in taken:
                        self._doubt(node, key, "later calls may or may not have meant")
                    elif arg.is_value and may_be_derived:
                        self._doubt(node, key, "a later call's arguments may depend on")
                    elif arg.is_value and key in kept and key in given_later:
                        self._doubt(node, key, "a later call gave too")
                    given_later.add(key)
            taken.update(self.operands(node))
            if followed and not may_be_derived:
                may_be_derived = _takes_python_values(node, followed)
        return self._doubts

    def _doubt(self, node: Node, key: int, why: str) -> None:
        self._doubts.setdefault(node, {})[key] = why

    def check(self, old: Node, pairs: Sequence[tuple[Any, Any]]) -> None:
        doubts = self._doubts.get(old, {})
        for before, now in pairs:
            if id(before) in doubts and not _is_same(now, self.lookup(before)):
                raise ValueError(
                    f"{old.name} now gives {brief(now)} in place of {brief(before)}, which "
                    f"{doubts[id(before)]}; record a new tape for these inputs"
                )

    def parts(self, value: Any) -> Iterable[Any]:
        origin = self._origins.get(id(value))
        if origin is None:
            return ()
        if origin.dtype is not None:
            return (origin.given,)
        is_list = type(value) in (list, tuple)
        return [item for item in value if type(item) not in LITERALS] if is_list else ()

    def source(self, value: Any) -> Any:
        if id(value) in self.feeds:
            return self._fed(value, self.feeds[id(value)])
        origin = self._origins.get(id(value))
        if origin is None:
            return value
        if origin.dtype is not None:
            given = self.lookup(origin.given)
            return convert_feed(given, origin.dtype, self.engine, "a feed")
        if type(value) in (list, tuple):
            items = [v if type(v) in LITERALS else self.lookup(v) for v in value]
            return type(value)(items)
        return copy.deepcopy(value)  # an op may return it, or write to it

    def _fed(self, old: Any, new: Any) -> Any:
        """Gives Python numbers the dtype of the tensor that they replace."""
        dtype, own = dtype_name(getattr(old, "dtype", None)), guess(new)
        if dtype is None or own.firm or dtype_family(dtype) != dtype_family(own.dtype):
            return new
        return convert_feed(new, dtype, self.engine, f"the feed for {brief(old)}")


def _python_outputs(node: Node) -> Iterator[Any]:
    pairs = zip(node.spec.outputs, node.outputs)
    return (output for arg, output in pairs if arg.is_value)


def _takes_python_values(node: Node, followed: set[int]) -> bool:
    """Whether the call got a Python value, which may derive from an earlier result."""
    spec = node.spec
    inputs = (v for v in flatten(spec.inputs, node.inputs) if id(v) not in followed)
    attrs = (
        value
        for name, value in node.attrs.items()
        if name not in spec.inferred
        and (value is not spec.attr[name].default or id(value) in followed)
    )
    given = (part for value in (*inputs, *attrs) for part in _within(value))
    return any(type(part) in LITERALS or id(part) in followed for part in given)


def _within(value: Any) -> Iterator[Any]:
    yield value
    if type(value) in (list, tuple):
        for item in value:
            yield from _within(item)


def _is_same(first: Any, second: Any) -> bool:
    is_plain = all(type(part) in (*LITERALS, list, tuple) for part in _within(first))
    return first is second or (is_plain and repr(first) == repr(second))
