"""Which op each method of `TensorMethods` calls, and with which parameters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...diagnostics import Place, Problems, hint
from ...model import NO_DEFAULT, Op, Passing
from . import names
from .entries import Entry
from .signatures import Parameter

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and xor or"


def _dunders(words: str, prefix: str = "") -> frozenset[str]:
    return frozenset(f"__{prefix}{word}__" for word in words.split())


_REFLECTED = _dunders(f"{_ARITHMETIC} divmod", "r")
_BINARY = _dunders(f"{_ARITHMETIC} divmod lt le eq ne gt ge") | _dunders(
    _ARITHMETIC, "i"
)
_UNARY = _dunders(
    "neg pos abs invert bool int float complex index len trunc floor ceil iter reversed"
)
OPERATORS = (
    _REFLECTED
    | _BINARY
    | _UNARY
    | _dunders("getitem setitem delitem contains call round")
)
# These make a class what it is, so an op in their place would break every tensor.
_RESERVED = _dunders(
    "init new del class slots dict doc module weakref hash getattr getattribute setattr delattr "
    "init_subclass class_getitem annotations qualname name"
)


class MethodEntry(NamedTuple):
    name: str
    entry: Entry
    receiver: Parameter
    """The function's parameter that `self` is given for."""
    parameters: tuple[Parameter, ...]
    """The others, as the method has them."""
    is_binary: bool
    place: Place | None


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def collect_methods(
    ops: Iterable[Sequence[Entry]], problems: Problems
) -> dict[str, MethodEntry]:
    """By name, sorted. Each of `ops` is one op's function and aliases."""
    methods: dict[str, MethodEntry] = {}
    for entries in ops:
        entry = next((e for e in entries if not e.deprecated), entries[0])
        for method in entry.op.methods:
            name, place = names.identifier(method.name, "op_"), method.place()
            if fault := _name_fault(name) or _op_fault(name, entry.op):
                problems.error(place, f"the method {name} of {entry.op.key} {fault}")
            elif name in methods:
                rival = methods[name]
                claimants = f"{rival.entry.op.key} and {entry.op.key} both claim"
                if rival.entry is entry:
                    claimants = f"{entry.op.key} twice claims"
                message = f"{claimants} the method {name}; remove it from one 'methods'"
                problems.error(place, message, rival.place)
            elif found := _method(name, entry, place, problems):
                methods[name] = found
    return dict(sorted(methods.items()))


def _name_fault(name: str) -> str | None:
    if name in _RESERVED:
        return "would change how every tensor works; write it in the tensor class"
    if name.startswith("__") and not is_special(name):
        near = hint(name, OPERATORS)
        return f"would be private to the mixin, since it starts with __{near}"
    return None


def _op_fault(name: str, op: Op) -> str | None:
    index = int(name in _REFLECTED)
    which = "second" if index else "first"
    if len(op.inputs) <= index:
        return f"needs a {which} input to be `self`, and the op has none"
    if op.is_list(op.inputs[index]):
        return f"needs its {which} input to be `self`, but that is a list"
    return None


def _method(
    name: str, entry: Entry, place: Place | None, problems: Problems
) -> MethodEntry | None:
    op, everything = entry.op, entry.signature.parameters
    by_member = {id(p.member): p for p in everything}
    receiver = by_member[id(op.inputs[name in _REFLECTED])]
    others = [p for p in everything if p is not receiver]
    is_binary = name in _BINARY or name in _REFLECTED
    if not is_binary and name not in _UNARY:
        return MethodEntry(name, entry, receiver, tuple(others), False, place)
    # The other operand is the other input, or failing that the first attr.
    inputs = [by_member[id(arg)] for arg in op.inputs[:2]]
    candidates = [p for p in (*inputs, *others) if p is not receiver and p.member]
    operands = candidates[:is_binary]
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
        return MethodEntry(name, entry, receiver, tuple(given), is_binary, place)
    return None
