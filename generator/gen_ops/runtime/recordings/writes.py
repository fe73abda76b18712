"""Notices the writes to a tensor that no recorded call made, such as a plain `y += 1`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..protocol.backend import Backend
from ..protocol.node import Node, flatten
from .listing import brief
from .replay import writes


@dataclass
class _Watched:
    tensor: Any
    engine: Backend
    version: object
    unseen_writes: int = 0


class WriteWatcher:
    def __init__(self) -> None:
        self._watched: dict[int, _Watched] = {}
        self._uses: dict[Node, list[tuple[Any, int]]] = {}
        """The tensors of each node, with their number of unseen writes at that time."""

    def before(self, node: Node, inputs: Iterable[Any], engine: Backend) -> None:
        # Afterwards, its own write could not be told from an earlier one.
        if writes(node):
            self.look_again()
        self._uses[node] = self._look_at(inputs, engine)

    def after(self, node: Node, engine: Backend) -> None:
        tensors = list(flatten(node.spec.outputs, node.outputs))
        if writes(node):
            # The write may have reached any tensor, through a view.
            for each in self._watched.values():
                each.version = each.engine.version_of(each.tensor)
            tensors += [tensor for tensor, _ in self._uses[node]]
        self._uses[node] += self._look_at(tensors, engine)

    def look_again(self) -> None:
        """Finds the writes that came after a tensor's last call."""
        for each in self._watched.values():
            self._look_at([each.tensor], each.engine)

    def _look_at(
        self, tensors: Iterable[Any], engine: Backend
    ) -> list[tuple[Any, int]]:
        uses = []
        for tensor in tensors:
            version = engine.version_of(tensor)
            if version is not None:
                new = _Watched(tensor, engine, version)
                watched = self._watched.setdefault(id(tensor), new)
                if watched.version != version:
                    watched.unseen_writes += 1
                    watched.version = version
                uses.append((tensor, watched.unseen_writes))
        return uses

    def refuse_unseen(self, nodes: Sequence[Node], results: set[int]) -> None:
        """Raises if a tensor was written to between these calls, or a result after them."""
        first: dict[int, int] = {}
        for node in nodes:
            for tensor, count in self._uses[node]:
                if first.setdefault(id(tensor), count) != count:
                    raise ValueError(
                        f"{brief(tensor)} was changed in place before {node.name} took "
                        "it, by code that the tape did not see; use a wrapper for that"
                    )
        for key in results.intersection(first):
            if self._watched[key].unseen_writes != first[key]:
                raise ValueError(
                    f"the result {brief(self._watched[key].tensor)} was changed in place "
                    "by code that the tape did not see; use a wrapper for that"
                )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rebuilds the table, since a copy's tensors have other ids."""
        vars(self).update(state)
        self._watched = {id(each.tensor): each for each in self._watched.values()}
