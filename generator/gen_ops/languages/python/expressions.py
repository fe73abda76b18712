"""Prints the expressions of shape rules: as docs show them, and as Python code."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from ...rules.tree import (
    Arithmetic,
    Comparison,
    Expression,
    Logic,
    Name,
    Number,
    Shape,
    Wildcard,
    conjuncts,
    names_in,
    walk,
)

_OR, _AND, _NOT, _COMPARISON, _BITWISE, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "//": _PRODUCT, "%": _PRODUCT}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class _Code(NamedTuple):
    text: str
    binding: int = _ATOM
    """How tightly its outermost operator binds."""


class Printer:
    """Prints an expression as it was written, with other `names`."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def __call__(self, node: Expression) -> str:
        return self._print(node).text

    def shape(self, shape: Shape) -> str:
        items = (s.value if isinstance(s, Wildcard) else self(s) for s in shape)
        return f"[{', '.join(items)}]"

    def _operand(self, node: Expression, binding: int) -> str:
        code = self._print(node)
        return code.text if code.binding >= binding else f"({code.text})"

    def _print(self, node: Expression) -> _Code:
        if isinstance(node, Number):
            return _Code(str(node.value), _SIGN if node.value < 0 else _ATOM)
        if isinstance(node, Name):
            return self._name(node)
        if isinstance(node, Comparison):
            return self._comparison(node)
        if isinstance(node, Logic):
            return self._logic(node)
        first, *rest = node.operands
        if not rest:
            return _Code(f"-{self._operand(first, _ATOM)}", _SIGN)
        if node.operator not in _BINDING:
            return self._call(node)
        binding = _BINDING[node.operator]
        left, right = self._operand(first, binding), self._operand(rest[0], binding + 1)
        return _Code(f"{left} {node.operator} {right}", binding)

    def _name(self, node: Name) -> _Code:
        name = self._names.get(node.name, node.name)
        return _Code(name if node.index is None else f"{name}[{node.index}]")

    def _call(self, node: Arithmetic) -> _Code:
        return _Code(f"{node.operator}({', '.join(map(self, node.operands))})")

    def _comparison(self, node: Comparison) -> _Code:
        first, *rest = (self._operand(operand, _SUM) for operand in node.operands)
        links = (f" {operator} {text}" for operator, text in zip(node.operators, rest))
        return _Code(first + "".join(links), _COMPARISON)

    def _logic(self, node: Logic) -> _Code:
        if node.operator == "not":
            return _Code(f"not {self._operand(node.operands[0], _BITWISE)}", _NOT)
        texts = [self._operand(operand, _NOT) for operand in node.operands]
        return _Code(
            f" {node.operator} ".join(texts), _OR if node.operator == "or" else _AND
        )


class CodePrinter(Printer):
    """Prints code that also runs on symbolic sizes, without asking for their values."""

    def __init__(
        self,
        names: Mapping[str, str],
        types: Mapping[str, str],
        int_or_list: Container[str],
        spell: Callable[[str], str],
    ) -> None:
        """`spell` gives builtins and `Sequence`. Its `min` and `max` take just two."""
        super().__init__(names)
        self._types, self._int_or_list, self._spell = types, int_or_list, spell

    def _has(self, node: Expression, *types: str) -> bool:
        return any(self._types[name.name] in types for name in names_in(node))

    def _name(self, node: Name) -> _Code:
        item = super()._name(node)
        if node.name not in self._int_or_list:
            return item
        name = self._names[node.name]
        is_list = f"{self._spell('isinstance')}({name}, {self._spell('Sequence')})"
        return _Code(f"({item.text} if {is_list} else {name})")

    def _call(self, node: Arithmetic) -> _Code:
        first, second, *rest = node.operands
        if node.operator == "ceil_div":
            return self._print(self._ceiling(first, second))
        if rest:
            pair = Arithmetic(node.operator, (first, second))
            return self._print(Arithmetic(node.operator, (pair, *rest)))
        arguments = ", ".join(map(self, node.operands))
        return _Code(f"{self._spell(node.operator)}({arguments})")

    def _ceiling(self, a: Expression, b: Expression) -> Expression:
        # The familiar form is right only for an int and a positive divisor.
        if isinstance(b, Number) and b.value > 0 and not self._has(a, "float"):
            return Arithmetic("//", (Arithmetic("+", (a, Number(b.value - 1))), b))
        return Arithmetic("-", (Arithmetic("//", (Arithmetic("-", (a,)), b)),))

    def _comparison(self, node: Comparison) -> _Code:
        if len(node.operators) > 1:
            return self._logic(Logic("and", tuple(conjuncts(node))))
        if isinstance(node.operands[0], Number):  # linters want the constant last
            node = Comparison((_MIRRORED[node.operators[0]],), node.operands[::-1])
        return super()._comparison(node)

    def _logic(self, node: Logic) -> _Code:
        """`and`, `or` and `not` ask a symbolic condition for its value, and `&` and `|` do not."""
        first, *rest = node.operands
        if node.operator == "not":
            opposite = self._opposite(first)
            return self._print(opposite) if opposite else super()._logic(node)
        # An operand that may raise must still be skipped where Python would skip it.
        if any(map(_may_raise, rest)) or not any(
            self._has(o, "int") for o in node.operands[:-1]
        ):
            return super()._logic(node)
        symbol = " | " if node.operator == "or" else " & "
        return _Code(
            symbol.join(self._operand(o, _ATOM) for o in node.operands), _BITWISE
        )

    def _opposite(self, node: Expression) -> Expression | None:
        if isinstance(node, Comparison) and len(node.operators) > 1:
            node = Logic("and", tuple(conjuncts(node)))
        if isinstance(node, Logic) and node.operator == "not":
            return node.operands[0]
        if isinstance(node, Logic):
            negated = tuple(Logic("not", (operand,)) for operand in node.operands)
            return Logic("and" if node.operator == "or" else "or", negated)
        if not isinstance(node, Comparison):
            return None
        # For a NaN, `not p < 1` is true and `p >= 1` is false.
        if node.operators[0] not in ("==", "!=") and self._has(node, "float"):
            return None
        return Comparison((_OPPOSITE[node.operators[0]],), node.operands)


def subscript(shape: Shape, position: int) -> str:
    """What picks one item of a rule's shape out of a tensor's. For `...`, it is a slice."""
    after = position + 1 - len(shape)
    if shape[position] is Wildcard.REST:
        return f"{position or ''}:{after or ''}"
    return str(after - 1 if Wildcard.REST in shape[:position] else position)


def _may_raise(root: Expression) -> bool:
    return any(
        (isinstance(node, Name) and node.index is not None)
        or (
            isinstance(node, Arithmetic)
            and node.operator in ("//", "%", "ceil_div")
            and not isinstance(node.operands[1], Number)
        )
        for node in walk(root)
    )
