"""An op's rules once they are checked, with each name tied to what gives its value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..model import Arg, Attr, DType
from .tree import Expression, Name, Shape, Size


class DTypeOf(NamedTuple):
    """The dtype that an input has."""

    arg: Arg


@dataclass(frozen=True, slots=True)
class TensorRule:
    arg: Arg
    shape: Shape | None
    """None if it has the shape of `like`."""
    like: Arg | None
    dtype: DType | DTypeOf | Name | None
    """None if it has the dtype of `like`."""
    is_allocated: bool
    """Whether it is an input that the function makes when the caller gives none."""


class Binding(NamedTuple):
    """Where a size, or the sizes of `...`, are read."""

    rule: TensorRule
    position: int
    """Of the item in the rule's shape."""


@dataclass(frozen=True, slots=True)
class Rules:
    """Names are spelt as rules spell them: the engine's, with `_` after a Python keyword."""

    inputs: tuple[TensorRule, ...]
    """In an order in which each follows the one that it is like."""
    outputs: tuple[TensorRule, ...]
    conditions: tuple[Expression, ...]
    returns: tuple[Arg, ...] | None
    attrs: Mapping[str, Attr]
    """Those that a call sets, by name."""
    added: Mapping[str, str]
    """The parameters that the op lacks. Each is a `size` or a `dtype`."""
    settled: tuple[Arg | Attr, ...]
    """The members that the signature leaves out, and that the rules give a value."""
    sizes: Mapping[str, Binding]
    """What the function reads from its inputs, by name. One name may be `...`."""
    kernel_sizes: Mapping[str, Binding]
    """The same for a kernel, which is given every attr and no added parameter."""
    chosen: Mapping[str, Expression]
    """The limit of each size that the kernel chooses."""
    types: Mapping[str, str]
    """`int`, `float` or `bool`, for each name that an expression has. For a list, its items'."""

    def of(self, arg: Arg) -> TensorRule | None:
        return next((r for r in (*self.inputs, *self.outputs) if r.arg is arg), None)

    def input_terms(self) -> Iterator[Size]:
        """All that a function works out: its conditions, and its inputs' sizes and dtypes."""
        yield from self.conditions
        yield from terms_of(self.inputs)


def terms_of(rules: tuple[TensorRule, ...]) -> Iterator[Size]:
    for rule in rules:
        yield from rule.shape or ()
        if isinstance(rule.dtype, Name):
            yield rule.dtype
