"""The expressions of rules. Each means what it means in Python."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from ..diagnostics import Place


@dataclass(frozen=True, slots=True)
class Located:
    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Number(Located):
    value: int


@dataclass(frozen=True, slots=True)
class Name(Located):
    """A size or an attr. With an `index`, one item of an attr that is a list."""

    name: str
    index: int | None = None


@dataclass(frozen=True, slots=True)
class Arithmetic(Located):
    operator: str
    """`+`, `-`, `*`, `//`, `%`, `min`, `max` or `ceil_div`. With one operand, `-` negates."""
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Comparison(Located):
    """A chain such as `0 <= axis < 2`, with one operator fewer than it has operands."""

    operators: tuple[str, ...]
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Logic(Located):
    operator: str
    """`and`, `or` or `not`."""
    operands: tuple[Expression, ...]


class Wildcard(Enum):
    ANY = "_"
    """Any one size."""
    REST = "..."
    """Any number of sizes, which are the same throughout an op."""


REST = Wildcard.REST.value
"""The name under which the sizes of `...` are known."""

Expression: TypeAlias = Number | Name | Arithmetic | Comparison | Logic
Size: TypeAlias = Expression | Wildcard
Shape: TypeAlias = tuple[Size, ...]


def walk(*roots: Size) -> Iterator[Expression]:
    """Every expression within these, from left to right."""
    for root in roots:
        if not isinstance(root, Wildcard):
            yield root
        if isinstance(root, (Arithmetic, Comparison, Logic)):
            yield from walk(*root.operands)


def names_in(*roots: Size) -> list[Name]:
    return [node for node in walk(*roots) if isinstance(node, Name)]


def is_one_of(size: Size, names: Container[str]) -> bool:
    """Whether an item of a shape is nothing but one of these names."""
    return isinstance(size, Name) and size.index is None and size.name in names


def conjuncts(condition: Expression) -> Iterator[Expression]:
    """The parts of a condition that must all hold, in the order that Python tries them."""
    if isinstance(condition, Logic) and condition.operator == "and":
        for operand in condition.operands:
            yield from conjuncts(operand)
    elif isinstance(condition, Comparison):
        for at, operator in enumerate(condition.operators):
            yield Comparison((operator,), condition.operands[at : at + 2])
    else:
        yield condition
