"""Finds the calls of known ops in a file, and binds their arguments as PyTorch would."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..diagnostics import failure, hint, listing, plural
from ..emitters._torch.file import OpsFrom, namespace_of, parse_ops_from
from ..model import Arg, Attr, Op, Passing
from .names import DottedName, Scope


class Callee(NamedTuple):
    namespace: str
    name: str
    overload: str | None
    """None for a call of the op itself, where PyTorch picks the overload."""

    def __str__(self) -> str:
        return f"{self.namespace}::{self.name}" + (
            f".{self.overload}" if self.overload else ""
        )


class Catalogue:
    """The ops as the engine has them, and the ways in which code may name them."""

    def __init__(self, ops: Iterable[Op], ops_from: str | None = None) -> None:
        self._ops: dict[str, dict[str, list[Op]]] = {}
        for op in ops:
            self._ops.setdefault(namespace_of(op), {}).setdefault(op.name, []).append(
                op
            )
        self.ops_from: OpsFrom | None = None
        if ops_from is not None:
            self.ops_from = parse_ops_from(ops_from)
            if len(self._ops) != 1:
                found = listing(sorted(self._ops)) or "none"
                raise failure(
                    f"--ops-from serves one namespace, but the definitions have {found}"
                )

    def callee(self, call: ast.Call, scope: Scope) -> Callee | None:
        """None unless it calls something in `torch.ops`, known here or not."""
        match self._within_torch_ops(scope.resolve(call.func) or ()):
            case (namespace, name):
                return Callee(namespace, name, None)
            case (namespace, name, overload) if overload not in ("overloads", "op"):
                return Callee(namespace, name, overload)
        return None

    def _within_torch_ops(self, words: DottedName) -> DottedName:
        if words[:2] == ("torch", "ops"):
            return words[2:]
        if self.ops_from:
            # Each file spells the module in its own way, so only its last word counts.
            module, name = self.ops_from
            ending = module.rpartition(".")[2] or ".", name
            for at in range(len(words)):
                if words[at : at + 2] == ending:
                    return (*self._ops, *words[at + 2 :])
        return ()

    def knows(self, namespace: str) -> bool:
        return namespace in self._ops

    def overloads(self, callee: Callee) -> list[Op]:
        ops = self._ops.get(callee.namespace, {}).get(callee.name, [])
        return [op for op in ops if callee.overload in (None, op.overload or "default")]

    def absence(self, callee: Callee) -> str:
        """Says what a known namespace lacks."""
        names = self._ops[callee.namespace]
        if callee.name not in names:
            near = hint(callee.name, names).partition("; expected")[0]
            return f"{callee.namespace} has no op {callee.name!r}{near}"
        near = hint(
            str(callee.overload),
            [op.overload or "default" for op in names[callee.name]],
        )
        return f"{callee._replace(overload=None)} has no overload {callee.overload!r}{near}"


class SchemaArgument(NamedTuple):
    member: Arg | Attr
    is_keyword_only: bool

    @property
    def is_required(self) -> bool:
        has_default = isinstance(self.member, Attr) and self.member.has_default
        return not (self.member.optional or has_default)


def schema_arguments(op: Op) -> list[SchemaArgument]:
    if op.order is None:
        members: list[Arg | Attr] = [*op.inputs, *op.settable_attrs()]
        return [SchemaArgument(member, False) for member in members]
    pairs = zip(op.members_in(op.order), op.order.slots)
    return [SchemaArgument(m, s.passing is Passing.KEYWORD) for m, s in pairs if m]


class Refusal(Exception):
    """Why PyTorch is certain to refuse a call, in words that follow the op's name."""


def bind(call: ast.Call, op: Op) -> dict[str, ast.expr]:
    """The value of each argument whose place is certain, by its name."""
    arguments = schema_arguments(op)
    positional = [a.member.name for a in arguments if not a.is_keyword_only]
    given = list(_positionals(call.args))
    plain = [value for value in given if not isinstance(value, ast.Starred)]
    has_star = len(plain) < len(given)
    if len(plain) > len(positional):
        limit = plural(len(positional), "positional argument")
        raise Refusal(f"takes at most {limit}, but this call gives {len(plain)}")
    leading = itertools.takewhile(lambda value: value in plain, given)
    bound = dict(zip(positional, leading))
    names = [argument.member.name for argument in arguments]
    keywords = list(_keywords(call))
    for name, value in keywords:
        if name is None:
            continue
        if name not in names:
            raise Refusal(f"has no argument {name!r}{hint(name, names)}")
        if name in positional[: len(plain)]:
            raise Refusal(f"gets {name!r} both by position and by keyword")
        bound[name] = value
    missing = [
        a.member.name
        for a in arguments
        if a.is_required
        and a.member.name not in bound
        and (a.is_keyword_only or not has_star)
    ]
    if missing and all(name for name, _ in keywords):
        needed = plural(sum(argument.is_required for argument in arguments), "argument")
        count = "" if has_star else f" gives {len(bound)} and"
        raise Refusal(f"needs {needed}, but this call{count} lacks {listing(missing)}")
    return bound


def _positionals(values: Sequence[ast.expr]) -> Iterator[ast.expr]:
    for value in values:
        if isinstance(value, ast.Starred) and isinstance(
            value.value, (ast.List, ast.Tuple)
        ):
            yield from _positionals(value.value.elts)
        else:
            yield value


def _keywords(call: ast.Call) -> Iterator[tuple[str | None, ast.expr]]:
    """A name is None for a `**` whose keys are unknown. `**{"from": x}` is a keyword too."""
    for keyword in call.keywords:
        if keyword.arg is None and isinstance(keyword.value, ast.Dict):
            for key, value in zip(keyword.value.keys, keyword.value.values):
                name = key.value if isinstance(key, ast.Constant) else None
                yield name if isinstance(name, str) else None, value
        else:
            yield keyword.arg, keyword.value


def has_unknown_arguments(call: ast.Call) -> bool:
    is_starred = any(isinstance(value, ast.Starred) for value in call.args)
    return is_starred or any(name is None for name, _ in _keywords(call))


def bindings(
    call: ast.Call, overloads: Sequence[Op]
) -> list[tuple[Op, Mapping[str, ast.expr]]]:
    """Each overload that takes the call. Raises `Refusal`, with the ops' names, if none does."""
    taken: list[tuple[Op, Mapping[str, ast.expr]]] = []
    reasons = []
    for op in overloads:
        try:
            taken.append((op, bind(call, op)))
        except Refusal as refusal:
            reasons.append(f"{op.key} {refusal}")
    if not taken:
        lead = "no overload fits: " if len(reasons) > 1 else ""
        raise Refusal(lead + "; ".join(reasons))
    return taken
