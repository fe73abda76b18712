"""What `Graph` and `Tape` have in common: a list of uniquely named nodes."""

from __future__ import annotations

import copy
import functools
from collections import Counter
from typing import Any

from ..protocol.node import Node
from ..specs.attr_types import ObjectOf, leaves_of, parse_attr_type
from . import listing

_HOLD_DATA = ("tensor", "sparse_tensor", "type_proto")


class UniqueNames:
    """Hands out `a`, `a_1`, `a_2`... in constant time each."""

    def __init__(self) -> None:
        self._next: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._next

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._next:
            self._next[wanted] += 1
            name = f"{wanted}_{self._next[wanted]}"
        self._next[name] = 0
        return name


def frozen_attrs(node: Node) -> dict[str, Any]:
    """The node's attrs, with a copy of any data that its owner could change later."""
    held = (name for name in node.attrs if _holds_data(node.spec.attr[name].type))
    return {**node.attrs, **{name: copy.deepcopy(node.attrs[name]) for name in held}}


@functools.cache
def _holds_data(attr_type: str) -> bool:
    """An `object` is passed as it is, so a type that takes one is never copied."""
    leaves = leaves_of(parse_attr_type(attr_type))
    takes_objects = any(isinstance(leaf, ObjectOf) for leaf in leaves)
    return not takes_objects and any(str(leaf) in _HOLD_DATA for leaf in leaves)


class Recording:
    """Calls in the order they were made."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._names = UniqueNames()

    def counts(self) -> Counter[str]:
        """How often each op was called."""
        return Counter(node.spec.key for node in self.nodes)

    def to_dot(self) -> str:
        """The nodes as Graphviz source."""
        return listing.to_dot(self.nodes, self._describe)

    def _describe(self, value: object) -> str:
        """The label of a tensor that no node produced."""
        return listing.brief(value)

    def __str__(self) -> str:
        return listing.to_text(self.nodes, self._describe)

    def __repr__(self) -> str:
        count = len(self.nodes)
        return f"<{type(self).__name__} of {count} node{'' if count == 1 else 's'}>"
