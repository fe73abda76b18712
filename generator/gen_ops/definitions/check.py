"""Checks that the parts of each definition agree with one another."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from dataclasses import replace

from ..diagnostics import Problems, hint
from ..model import (
    BROKEN,
    KINDS,
    MEMBER_KEYS,
    Arg,
    Attr,
    Library,
    ListOf,
    Named,
    Op,
    Unresolved,
    plain_items,
)
from ..rules import rules_of
from ..runtime.specs.attr_types import gives_dtypes, members_of
from ..runtime.specs.dtypes import ANY, GROUPS
from ..runtime.specs.kinds import one_of
from .layouts import check_arg_order, check_layout
from .values import dtype_hint

_INT = KINDS["int"]


def check(library: Library, problems: Problems) -> Library:
    """Returns the library without any second definition of an op."""
    ops: dict[str, Op] = {}
    for op in library.ops:
        first = ops.setdefault(op.key, op)
        if first is not op:
            message = f"op {op.key!r} is defined twice; to change an op, use 'overrides', and for another form of it, 'overload'"
            if op.is_imported and first.is_imported:
                message = f"op {op.key!r} is imported twice; delete the file that is out of date, or narrow one import with --only"
            problems.error(op.place(), message, first.place())
        for key in MEMBER_KEYS:
            _check_unique(getattr(op, key), key[:-1], problems)
        for index, arg in enumerate((*op.inputs, *op.outputs)):
            _check_type(op, arg, library.dtypes, problems)
            _check_form(arg, index < len(op.inputs), problems)
            _check_length(op, arg, problems)
        for attr in op.attrs:
            _check_minimum(attr, problems)
            check_default(attr, problems)
            if attr.omit_none and not attr.optional:
                message = "'omit_none' applies to an attr with 'optional: true'"
                problems.error(attr.place("omit_none"), message)
        check_arg_order(op, problems)
        check_layout(op, "order", problems)
    return replace(library, ops=tuple(ops.values()))


def _check_unique(members: Iterable[Named], noun: str, problems: Problems) -> None:
    seen: dict[str, Named] = {}
    for member in members:
        first = seen.setdefault(member.name, member)
        if first is not member:
            message = f"{noun} {member.name!r} is declared twice"
            problems.error(member.place(), message, first.place())


def _check_type(op: Op, arg: Arg, dtypes: tuple[str, ...], problems: Problems) -> None:
    if not isinstance(arg.item_type, Unresolved) or not (word := arg.item_type.word):
        return
    attr = op.attr(word)
    if attr is None:
        type_attrs = tuple(attr.name for attr in op.attrs if gives_dtypes(attr.type))
        near = dtype_hint(word, (*type_attrs, *dtypes))
        if word.lower().startswith("list"):
            near = (
                "; a list has the type of its items, and a 'count' or 'variadic: true'"
            )
        elif word.lower().startswith("value("):
            near = "; the whole type goes in the brackets, as in value(int | none)"
        elif word.lower() == "tensor":
            near = f"; for a tensor of any dtype, write {ANY!r}"
        elif word.lower() in GROUPS or "|" in word:
            near = "; for several dtypes, declare a type attr and list them in its 'allowed'"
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


def _check_form(arg: Arg, is_input: bool, problems: Problems) -> None:
    """The keys and types that suit only an input, or only an output."""
    if arg.scalars and not is_input:
        problems.error(arg.place("scalars"), "'scalars' applies to inputs; remove it")
    if arg.is_value and is_input:
        cure = "make it an attr, or give it a dtype and 'scalars'"
        problems.error(arg.place("type"), f"only an output can be a value(...); {cure}")
    elif arg.is_value:
        for key in ("count", "variadic", "ref"):
            if getattr(arg, key):
                cure = (
                    "remove it" if key == "ref" else "write value(list(...)) for a list"
                )
                problems.error(arg.place(key), f"{key!r} applies to tensors; {cure}")


def check_choices(op: Op, dtypes: tuple[str, ...], problems: Problems) -> None:
    """Checks a merged op, since these keys must agree whichever files set them."""
    check_layout(op, "signature", problems, rules_of(op, dtypes, problems))
    for index, arg in enumerate((*op.inputs, *op.outputs)):
        if arg.tuple and (index < len(op.inputs) or not op.is_list(arg)):
            message = (
                "'tuple' applies to an output that is a list of tensors; remove it"
            )
            problems.error(arg.place("tuple"), message)
        if (arg.has_default or arg.no_default) and index >= len(op.inputs):
            key = "default" if arg.has_default else "no_default"
            problems.error(arg.place(key), f"{key!r} applies to inputs; remove it")
        elif arg.has_default and not op.takes_none(arg) and arg.like is None:
            message = (
                f"the input {arg.name!r} does not take None, so it cannot default to it"
            )
            if arg.ref:
                message += "; to allocate it, give it 'like'"
            problems.error(arg.place("default"), message)


def _check_minimum(attr: Attr, problems: Problems) -> None:
    members = members_of(attr.type)
    if attr.minimum is None or _INT in members or attr.type is BROKEN:
        return
    if not any(isinstance(member, ListOf) for member in members):
        message = f"minimum applies to an int or a list's length, not to {attr.type}"
        problems.error(attr.place("minimum"), message)
    elif attr.minimum < 0:
        problems.error(
            attr.place("minimum"), "a list's minimum length cannot be negative"
        )


def check_default(attr: Attr, problems: Problems) -> None:
    if not attr.has_default:
        return
    subject, default = f"the default of {attr.name!r}", attr.default
    if attr.allowed is not None:
        for item in plain_items(default):
            if item is not None and item not in attr.allowed:
                wanted = f"{one_of(attr.allowed)}, not {reprlib.repr(item)}"
                problems.error(attr.place("default"), f"{subject} must be {wanted}")
    if attr.minimum is not None and type(default) in (int, tuple):
        size = default if type(default) is int else len(default)
        if size < attr.minimum:
            found = f"is {size}" if type(default) is int else f"has length {size}"
            message = f"{subject} {found}, below its minimum of {attr.minimum}"
            problems.error(attr.place("default"), message)
