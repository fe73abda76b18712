"""Turns the text of a rule into its tree. Python parses it, and nothing runs it."""

from __future__ import annotations

import ast
import re
import warnings
from types import EllipsisType

from ..diagnostics import GenOpsError, Place, failure, hint
from ..model import RuleText
from .tree import (
    Arithmetic,
    Comparison,
    Expression,
    Logic,
    Name,
    Number,
    Size,
    Wildcard,
)

MAX_LENGTH = 200
MAX_DEPTH = 20
_MAX_INT = 2**63 - 1

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.USub: "-",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
}
_FUNCTIONS = ("min", "max", "ceil_div")
_CURES: dict[type, str] = {
    ast.Div: "write // or ceil_div(a, b)",
    ast.In: "compare with each value, and join those with `or`",
    ast.BitAnd: "write `and`",
    ast.BitOr: "write `or`",
    ast.Attribute: "name the size in the input's 'shape'",
    ast.Starred: "write ... for any number of sizes",
}
_ALLOWED = (
    "it may have ints, sizes, attrs, attr[0], + - * // %, min, max, ceil_div, "
    "comparisons, `and`, `or` and `not`"
)


def parse_size(rule: RuleText) -> Size:
    """Raises `GenOpsError`, as `parse` does."""
    if rule.text in ("_", "..."):
        return Wildcard(rule.text)
    size = None if rule.text in ("", "~", "null", "None", "?", "*") else parse(rule)
    if size is None or (isinstance(size, Number) and size.value < 0):
        raise failure(f"{rule.text!r} is not a size; for any size, write _", rule.place)
    return size


def parse(rule: RuleText) -> Expression:
    if len(rule.text) > MAX_LENGTH:
        message = f"this expression is longer than the limit of {MAX_LENGTH} characters"
        raise failure(message, rule.place)
    return _Parser(rule).expression()


class _Parser:
    def __init__(self, rule: RuleText) -> None:
        self._rule = rule
        self._text = "".join(" " if c.isspace() else c for c in rule.text)

    def expression(self) -> Expression:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._text, mode="eval")
        except (SyntaxError, ValueError) as error:
            offset = max((getattr(error, "offset", None) or 1) - 1, 0)
            message = f"{self._text!r} is not an expression"
            if re.search(r"(?<![=!<>])=(?!=)", self._text):
                message += "; to compare, write =="
            elif re.search(r"&&|\|\||!(?!=)", self._text):
                message += "; conditions are joined by `and`, `or` and `not`"
            raise failure(
                message, self._rule.at(min(offset, len(self._text)))
            ) from None
        return self._convert(tree.body, 1)

    def _place(self, node: ast.expr) -> Place | None:
        return self._rule.at(len(self._text.encode()[: node.col_offset].decode()))

    def _refuse(self, node: ast.expr, cure: str) -> GenOpsError:
        written = ast.get_source_segment(self._text, node)
        return failure(
            f"{written!r} is not allowed in a rule; {cure}", self._place(node)
        )

    def _convert(self, node: ast.expr, depth: int) -> Expression:
        place = self._place(node)
        if depth > MAX_DEPTH:
            raise failure(
                f"this expression is deeper than the limit of {MAX_DEPTH}", place
            )

        def operands(*nodes: ast.expr) -> tuple[Expression, ...]:
            return tuple(self._convert(each, depth + 1) for each in nodes)

        def operator(kind: ast.AST) -> str:
            if type(kind) not in _OPERATORS:
                raise self._refuse(node, _CURES.get(type(kind), _ALLOWED))
            return _OPERATORS[type(kind)]

        if (value := _int_of(node)) is not None:
            if abs(value) > _MAX_INT:
                raise self._refuse(node, "an int has 64 bits")
            return Number(value, place=place)
        match node:
            case ast.Name(id="_") | ast.Constant(value=EllipsisType()):
                raise self._refuse(node, "it can only be a whole item of a shape")
            case ast.Name(id=name):
                return Name(name, place=place)
            case ast.Subscript(value=ast.Name(id=name), slice=index):
                if _int_of(index) is None:
                    raise self._refuse(node, "an index must be an int")
                return Name(name, _int_of(index), place=place)
            case ast.Subscript(value=ast.Attribute()):
                raise self._refuse(node, _CURES[ast.Attribute])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Logic("not", operands(operand), place=place)
            case ast.UnaryOp(op=kind, operand=operand):
                return Arithmetic(operator(kind), operands(operand), place=place)
            case ast.BinOp(op=kind, left=left, right=right):
                return Arithmetic(operator(kind), operands(left, right), place=place)
            case ast.BoolOp(op=kind, values=values):
                return Logic(operator(kind), operands(*values), place=place)
            case ast.Compare(ops=kinds, left=left, comparators=others):
                chain = tuple(map(operator, kinds))
                return Comparison(chain, operands(left, *others), place=place)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                self._check_call(node, name, len(arguments))
                return Arithmetic(name, operands(*arguments), place=place)
        raise self._refuse(node, _CURES.get(type(node), _ALLOWED))

    def _check_call(self, node: ast.expr, name: str, count: int) -> None:
        if name not in _FUNCTIONS:
            near = hint(name, _FUNCTIONS, {"cdiv": "ceil_div"})
            raise self._refuse(node, f"unknown function {name!r}{near}")
        if name == "ceil_div" and count != 2:
            raise self._refuse(node, "ceil_div takes two arguments")
        if count < 2:
            raise self._refuse(node, f"{name} takes two or more arguments")


def _int_of(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(value=int(value)) if type(value) is int:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
            return -value if type(value) is int else None
    return None
