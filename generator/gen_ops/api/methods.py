"""Which op each method of `TensorMethods` calls, and with which parameters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..diagnostics import Place, Problems, hint
from ..languages.python import names
from ..languages.python.names import (
    BINARY,
    CLASS_MACHINERY,
    OPERATORS,
    REFLECTED,
    UNARY,
)
from ..model import NO_DEFAULT, Arg, Passing
from .functions import Function, implementer
from .signatures import Parameter


class Method(NamedTuple):
    name: str
    function: Function
    receiver: Parameter
    """The function's parameter that `self` is given for."""
    parameters: tuple[Parameter, ...]
    """The others, as the method has them."""
    is_binary: bool
    place: Place | None


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def collect_methods(
    ops: Iterable[Sequence[Function]], problems: Problems
) -> dict[str, Method]:
    """By name, sorted. Each of `ops` is one op's function and aliases."""
    methods: dict[str, Method] = {}
    for functions in ops:
        function = implementer(functions)
        for method in function.op.methods:
            name, place = names.identifier(method.name, "op_"), method.place()
            if fault := _name_fault(name) or _op_fault(name, function):
                problems.error(place, f"the method {name} of {function.op.key} {fault}")
            elif name in methods:
                rival = methods[name]
                claimants = f"{rival.function.op.key} and {function.op.key} both claim"
                if rival.function is function:
                    claimants = f"{function.op.key} twice claims"
                message = f"{claimants} the method {name}; remove it from one 'methods'"
                problems.error(place, message, rival.place)
            elif found := _method(name, function, place, problems):
                methods[name] = found
    return dict(sorted(methods.items()))


def _name_fault(name: str) -> str | None:
    if name in CLASS_MACHINERY:
        return "would change how every tensor works; write it in the tensor class"
    if name.startswith("__") and not is_special(name):
        near = hint(name, OPERATORS)
        return f"would be private to the mixin, since it starts with __{near}"
    return None


def _inputs(function: Function) -> list[Parameter]:
    """In the engine's order, without those that rules leave out."""
    by_member = {id(p.member): p for p in function.parameters}
    return [by_member[id(a)] for a in function.op.inputs if id(a) in by_member]


def _op_fault(name: str, function: Function) -> str | None:
    index, inputs = 1 if name in REFLECTED else 0, _inputs(function)
    which = "second" if index else "first"
    if len(inputs) <= index:
        return f"needs a {which} input to be `self`, and the op has none"
    receiver = inputs[index].member
    if isinstance(receiver, Arg) and function.op.is_list(receiver):
        return f"needs its {which} input to be `self`, but that is a list"
    return None


def _method(
    name: str, function: Function, place: Place | None, problems: Problems
) -> Method | None:
    op, everything = function.op, function.parameters
    inputs = _inputs(function)[:2]
    receiver = inputs[1 if name in REFLECTED else 0]
    others = [p for p in everything if p is not receiver]
    is_binary = name in BINARY or name in REFLECTED
    if not is_binary and name not in UNARY:
        return Method(name, function, receiver, tuple(others), False, place)
    # The other operand is the other input, or failing that the first attr.
    candidates = [p for p in (*inputs, *others) if p is not receiver and p.member]
    operands = candidates[:1] if is_binary else []
    needed = [
        p.name
        for p in others
        if p not in operands
        and p.default is NO_DEFAULT
        and p.passing is not Passing.STARRED
    ]
    subject = f"the operator {name} of {op.key}"
    if is_binary and (not operands or operands[0].passing is Passing.STARRED):
        problems.error(
            place, f"{subject} needs a second input, or an attr, for its operand"
        )
    elif needed:
        problems.error(
            place, f"{subject} cannot pass {', '.join(needed)}; give it a default"
        )
    else:
        given = [
            p._replace(default=NO_DEFAULT, passing=Passing.POSITION) for p in operands
        ]
        return Method(name, function, receiver, tuple(given), is_binary, place)
    return None
