"""Reads a function that only passes its parameters, or constants, to one op."""

from __future__ import annotations

import ast
import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..languages.python.literals import ModuleConstant
from ..model import NO_DEFAULT, Attr, Op, Passing
from .names import Scope
from .op_calls import (
    Catalogue,
    Refusal,
    bindings,
    has_unknown_arguments,
    schema_arguments,
)

_ALIASES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "cfloat": "complex64",
    "cdouble": "complex128",
}
"""PyTorch's other names for its dtypes."""


class Stays(Exception):
    """Why a function cannot be generated, in words that follow "since"."""


class Parameter(NamedTuple):
    name: str
    passing: Passing
    default: Any


@dataclass(frozen=True)
class Variable:
    """The value of one of the function's parameters."""

    name: str


@dataclass(frozen=True)
class Forwarder:
    name: str
    op: Op
    parameters: tuple[Parameter, ...]
    arguments: Mapping[str, Any]
    """By the schema's name, a `Variable` or a constant. A default counts as given."""
    returns: tuple[str, ...] | None
    """The parameters that it returns. None if it returns what the op does."""

    @property
    def engine_names(self) -> dict[str, str]:
        """The schema's name for each parameter."""
        given = self.arguments.items()
        return {v.name: name for name, v in given if isinstance(v, Variable)}


def read_forwarder(
    function: ast.FunctionDef, call: ast.Call, scope: Scope, catalogue: Catalogue
) -> Forwarder:
    """`call` is the function's one call of an op, and `scope` is the function's own."""
    if function.decorator_list:
        raise Stays("it has a decorator")
    returned = _returned(function, call)
    op, bound = _overload(call, scope, catalogue)
    unpacked = [
        n
        for n in ast.walk(function)
        if isinstance(n, ast.Tuple) and isinstance(n.ctx, ast.Store)
    ]
    if unpacked and len(unpacked[0].elts) != len(op.outputs):
        raise Stays("it does more than call the op")
    parameters = _parameters(function.args, scope)
    names = [parameter.name for parameter in parameters]
    arguments = {}
    for member, _ in schema_arguments(op):
        value = bound.get(member.name)
        if value is None:
            is_set = isinstance(member, Attr) and member.has_default
            arguments[member.name] = member.default if is_set else None
        elif isinstance(value, ast.Name) and value.id in names:
            arguments[member.name] = Variable(value.id)
        else:
            arguments[member.name] = _constant(value, scope, "it passes")
    for name in names:
        uses = list(arguments.values()).count(Variable(name))
        if uses != 1:
            raise Stays(
                f"it {'repeats' if uses else 'never passes on'} its parameter {name}"
            )
    if not set(returned or ()) <= set(names):
        raise Stays("it returns something other than the op's result or a parameter")
    if not op.outputs and returned is None:
        returned = ()
    return Forwarder(function.name, op, parameters, arguments, returned)


def _returned(function: ast.FunctionDef, call: ast.Call) -> tuple[str, ...] | None:
    has_docstring = ast.get_docstring(function) is not None
    match function.body[1:] if has_docstring else function.body:
        case [ast.Return(value=value)] if value is call:
            return None
        case [
            ast.Assign(targets=[target], value=value)
            | ast.AnnAssign(target=target, value=value),
            ast.Return(value=ast.expr() as result),
        ] if (
            value is call and _names(target) and _names(target) == _names(result)
        ):
            return None
        case [ast.Expr(value=value), *rest] if value is call:
            match rest:
                case [] | [ast.Return(value=None | ast.Constant(value=None))]:
                    return ()
                case [ast.Return(value=ast.Name(id=name))]:
                    return (name,)
                case [ast.Return(value=ast.Tuple(elts=[_, _, *_] as items))]:
                    return tuple(map(ast.unparse, items))
    raise Stays("it does more than call the op")


def _names(node: ast.expr) -> tuple[str, ...] | str | None:
    """A name, or a tuple of two or more different ones."""
    if isinstance(node, ast.Name):
        return node.id
    items = node.elts if isinstance(node, ast.Tuple) else []
    names = tuple(item.id for item in items if isinstance(item, ast.Name))
    return names if len(set(names)) == len(items) > 1 else None


def _overload(
    call: ast.Call, scope: Scope, catalogue: Catalogue
) -> tuple[Op, Mapping[str, ast.expr]]:
    callee = catalogue.callee(call, scope)
    assert callee is not None
    if not catalogue.overloads(callee):
        raise Stays(f"the definitions lack {callee}")
    if has_unknown_arguments(call):
        raise Stays("it passes *args or **kwargs")
    try:
        first, *others = bindings(call, catalogue.overloads(callee))
    except Refusal as refusal:
        raise Stays(f"its call is wrong: {refusal}") from None
    if others:
        raise Stays(f"PyTorch picks the overload of {callee} by the types of each call")
    return first


def _parameters(args: ast.arguments, scope: Scope) -> tuple[Parameter, ...]:
    if args.vararg or args.kwarg:
        raise Stays("it takes *args or **kwargs")
    ways = [
        *((arg, Passing.POSITION) for arg in args.posonlyargs),
        *((arg, Passing.EITHER) for arg in args.args),
        *((arg, Passing.KEYWORD) for arg in args.kwonlyargs),
    ]
    given = [*args.defaults, *args.kw_defaults]
    defaults = [None] * (len(ways) - len(given)) + given
    outer = scope.parent or scope
    return tuple(
        Parameter(
            arg.arg,
            passing,
            (
                NO_DEFAULT
                if node is None
                else _constant(node, outer, f"{arg.arg} defaults to")
            ),
        )
        for (arg, passing), node in zip(ways, defaults)
    )


def _constant(node: ast.expr, scope: Scope, lead: str) -> Any:
    match node:
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            number = _constant(operand, scope, lead)
            if isinstance(number, float):
                return -number
        case ast.Call(
            func=ast.Name(id="float"), args=[ast.Constant(value="inf" | "-inf" as text)]
        ):
            return float(text)
    match scope.resolve(node):
        case ("math" | "torch", "inf"):
            return math.inf
        case ("torch", name):
            return ModuleConstant("torch", _ALIASES.get(name, name))
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        value = ...
    if not _is_plain(value):
        shown = textwrap.shorten(ast.unparse(node), 40, placeholder=" ...")
        raise Stays(f"{lead} `{shown}`, which is not a constant or a parameter")
    return value


def _is_plain(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, (int, float, complex, str))
