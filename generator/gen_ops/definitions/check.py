"""Checks that the parts of each definition agree with one another."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

from ..diagnostics import Problems, hint
from ..model import (
    BROKEN,
    KINDS,
    MEMBER_KEYS,
    Arg,
    Attr,
    Library,
    Named,
    Op,
    Unresolved,
)
from ..runtime.specs.dtypes import ANY
from ..runtime.specs.kinds import one_of
from .values import dtype_hint

_INT = KINDS["int"]


def check(library: Library, problems: Problems) -> Library:
    """Returns the library without any second definition of an op."""
    ops: dict[str, Op] = {}
    for op in library.ops:
        first = ops.setdefault(op.key, op)
        if first is not op:
            message = (
                f"op {op.key!r} is defined twice; to change an op, use 'overrides'"
            )
            problems.error(op.place(), message, first.place())
        for key in MEMBER_KEYS:
            _check_unique(getattr(op, key), key[:-1], problems)
        for arg in (*op.inputs, *op.outputs):
            _check_type(op, arg, problems)
            _check_length(op, arg, problems)
        for attr in op.attrs:
            _check_minimum(attr, problems)
            check_default(attr, problems)
        check_arg_order(op, problems)
    return Library(tuple(ops.values()), library.descriptions)


def _check_unique(members: Iterable[Named], noun: str, problems: Problems) -> None:
    seen: dict[str, Named] = {}
    for member in members:
        first = seen.setdefault(member.name, member)
        if first is not member:
            message = f"{noun} {member.name!r} is declared twice"
            problems.error(member.place(), message, first.place())


def _check_type(op: Op, arg: Arg, problems: Problems) -> None:
    if not isinstance(arg.type, Unresolved) or not (word := arg.type.word):
        return
    attr = op.attr(word)
    if attr is None:
        type_attrs = tuple(attr.name for attr in op.attrs if attr.kind == "type")
        near = dtype_hint(word, type_attrs)
        if word.lower().startswith("list"):
            near = (
                "; a list has the type of its items, and a 'count' or 'variadic: true'"
            )
        elif word.lower() == "tensor":
            near = f"; for a tensor of any dtype, write {ANY!r}"
        elif not near:
            near = f"; declare it under attrs: {{name: {word}, type: type}}"
        message = f"{word!r} is neither a dtype nor a type attr of {op.name}{near}"
    elif attr.type is BROKEN:
        return
    else:
        message = f"attr {attr.name!r} is {attr.type}, so it cannot give a dtype"
    problems.error(arg.place("type"), message)


def _check_length(op: Op, arg: Arg, problems: Problems) -> None:
    if arg.count is None:
        return
    attr = op.attr(arg.count)
    if attr is None:
        ints = [attr.name for attr in op.attrs if attr.type is _INT]
        message = (
            f"count must name an int attr, and {op.name} has no attr {arg.count!r}"
        )
        message += hint(arg.count, ints)
    elif attr.type not in (_INT, BROKEN):
        message = f"count must name an int attr, but {attr.name!r} is {attr.type}"
    elif arg.variadic:
        message = "a list has either a count or 'variadic: true', not both"
    elif op.is_mixed(arg):
        message = (
            f"{str(arg.type)!r} is a list(type), which gives the length; remove count"
        )
    else:
        return
    problems.error(arg.place("count"), message)


def _check_minimum(attr: Attr, problems: Problems) -> None:
    if attr.minimum is None or attr.type in (_INT, BROKEN):
        return
    if not attr.is_list:
        message = f"minimum applies to an int or a list's length, not to {attr.type}"
        problems.error(attr.place("minimum"), message)
    elif attr.minimum < 0:
        problems.error(
            attr.place("minimum"), "a list's minimum length cannot be negative"
        )


def check_default(attr: Attr, problems: Problems) -> None:
    if not attr.has_default:
        return
    subject = f"the default of {attr.name!r}"
    if attr.allowed is not None:
        for item in attr.default if attr.is_list else (attr.default,):
            if item not in attr.allowed:
                wanted = f"{one_of(attr.allowed)}, not {reprlib.repr(item)}"
                problems.error(attr.place("default"), f"{subject} must be {wanted}")
    if attr.minimum is not None and (attr.is_list or attr.type is _INT):
        size = len(attr.default) if attr.is_list else attr.default
        if size < attr.minimum:
            found = f"has length {size}" if attr.is_list else f"is {size}"
            message = f"{subject} {found}, below its minimum of {attr.minimum}"
            problems.error(attr.place("default"), message)


def check_arg_order(op: Op, problems: Problems) -> None:
    if not op.arg_order:
        return
    place = op.place("arg_order")
    inputs = [arg.name for arg in op.inputs]
    unknown = [name for name in op.arg_order if name not in inputs]
    for name in unknown:
        near = hint(
            name, inputs, {a.rename_to: a.name for a in op.inputs if a.rename_to}
        )
        problems.error(place, f"arg_order: {op.name} has no input {name!r}{near}")
    for name in [] if unknown else inputs:
        count = op.arg_order.count(name)
        if count != 1:
            fault = "repeats" if count else "leaves out"
            problems.error(
                place, f"arg_order must list each input once, but {fault} {name!r}"
            )
