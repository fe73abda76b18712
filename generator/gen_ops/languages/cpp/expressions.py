"""Prints the expressions of shape rules as C++ that means what Python would.

C++'s own operators round and overflow in other ways, so arithmetic becomes calls of
functions such as `add` and `floor_div`, which the code must have in scope.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...rules.tree import (
    Arithmetic,
    Comparison,
    Expression,
    Logic,
    Name,
    Number,
    conjuncts,
    names_in,
)

_FUNCTIONS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "//": "floor_div",
    "%": "modulo",
    "min": "minimum",
    "max": "maximum",
    "ceil_div": "ceil_div",
}


class Printer:
    def __init__(self, value: Callable[[str], str], types: Mapping[str, str]) -> None:
        """`value` gives the code for a name, which is an int64_t, double, bool or list."""
        self._value, self._types = value, types

    def __call__(self, node: Expression) -> str:
        if isinstance(node, Number):
            return f"int64_t{{{node.value}}}"
        if isinstance(node, Name):
            code = self._value(node.name)
            return code if node.index is None else f"item({code}, {node.index})"
        if isinstance(node, Comparison):
            return self._comparison(node)
        if isinstance(node, Logic):
            operands = [f"({self(operand)})" for operand in node.operands]
            if node.operator == "not":
                return f"!{operands[0]}"
            return (" && " if node.operator == "and" else " || ").join(operands)
        return self._arithmetic(node)

    def _is_float(self, node: Expression) -> bool:
        return any(self._types[name.name] == "float" for name in names_in(node))

    def _operands(self, node: Arithmetic | Comparison, widen: str) -> list[str]:
        """If any is a float, each int goes through the function `widen`."""
        is_mixed = self._is_float(node)
        return [
            f"{widen}({self(o)})" if is_mixed and not self._is_float(o) else self(o)
            for o in node.operands
        ]

    def _comparison(self, node: Comparison) -> str:
        if len(node.operators) > 1:
            return self(Logic("and", tuple(conjuncts(node))))
        return f" {node.operators[0]} ".join(self._operands(node, "exactly"))

    def _arithmetic(self, node: Arithmetic) -> str:
        code, *rest = self._operands(node, "static_cast<double>")
        if not rest:
            return f"negate({code})"
        for operand in rest:
            code = f"{_FUNCTIONS[node.operator]}({code}, {operand})"
        return code
