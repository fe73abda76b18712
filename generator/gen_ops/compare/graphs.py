"""Whether nodes stored against the old ops still mean the same, by TensorFlow's rules."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..diagnostics import plural
from ..model import Arg, Attr, Layout, Library, Op, Passing
from .changes import (
    CALLERS,
    GRAPHS,
    SAFE,
    Change,
    Finding,
    allowed_change,
    is_narrower_value,
    minimum_change,
    scalars_change,
    shown,
    takes,
)

_MAX_EXPANDED = 10_000


class _Slot(NamedTuple):
    """A tensor of a stored node, or a list of them whose length that node decides."""

    type: str
    arg: Arg


def changes(old: Library, new: Library) -> Iterator[Change]:
    before, after = ({op.key: op for op in side.ops} for side in (old, new))
    versions: Counter[tuple[str, int | None, int | None]] = Counter()
    for key, op in before.items():
        if key not in after:
            yield Change(key, GRAPHS, "op removed", op.place(), ("op",))
            continue
        yield from _op_changes(op, after[key])
        if op.version != after[key].version:
            versions[op.domain, op.version, after[key].version] += 1
    for key, op in after.items():
        if key not in before:
            yield Change(key, SAFE, "op added", op.place(), ("op",))
    for name in sorted({*old.dtypes} ^ {*new.dtypes}):
        is_lost = name in old.dtypes
        message = f"the dtype {name} was {'removed' if is_lost else 'added'}"
        for verdict in (GRAPHS, CALLERS) if is_lost else (SAFE,):
            yield Change("*", verdict, message, None, (message,))
    # A new opset moves every op at once; a line for each would bury the rest.
    for (domain, first, second), count in versions.items():
        message = f"the version of {plural(count, 'op')} went from {first} to {second}"
        yield Change(f"{domain}::*" if domain else "*", SAFE, message, None, (message,))


def _op_changes(old: Op, new: Op) -> Iterator[Change]:
    yield from _attr_changes(old, new)
    yield from _arg_changes(old, new, "input")
    yield from _arg_changes(old, new, "output")
    if old.order != new.order:
        message = f"the engine's order went from {old.order or 'none'} to {new.order or 'none'}"
        verdict = GRAPHS if _moves_arguments(old.order, new.order) else SAFE
        yield Change(old.key, verdict, message, new.place("order"), ("order",))
    if old.stateful != new.stateful:
        message = f"is {'now' if new.stateful else 'no longer'} stateful"
        yield Change(old.key, SAFE, message, new.place("stateful"), ("stateful",))


def _moves_arguments(old: Layout | None, new: Layout | None) -> bool:
    """An engine that has an order stores the arguments before the `*` by position."""
    if old is None or new is None:
        return False
    before, after = (
        [name for name, passing in layout.slots if passing is not Passing.KEYWORD]
        for layout in (old, new)
    )
    return before != after[: len(before)]


def _attr_changes(old: Op, new: Op) -> Iterator[Change]:
    def change(attr: Attr, finding: Finding) -> Change:
        verdict = GRAPHS if finding.breaks else SAFE
        message = f"attr {attr.name!r} {finding.words}"
        topic = attr.name, finding.key
        return Change(old.key, verdict, message, attr.place(finding.key), topic)

    new_inputs = {arg.name for arg in new.inputs} - {arg.name for arg in old.inputs}
    for attr in old.attrs:
        successor = new.attr(attr.name)
        if successor is not None:
            yield from (change(successor, f) for f in _attr_findings(attr, successor))
        elif attr.name in new_inputs:
            yield change(attr, Finding("name", True, "went from attr to input"))
        else:
            yield change(attr, Finding("name", True, "removed"))
    for attr in new.attrs:
        if old.attr(attr.name) is None:
            needed = _is_needed(attr, new)
            words = "added without a default" if needed else "added"
            yield change(attr, Finding("name", needed, words))


def _is_needed(attr: Attr, op: Op) -> bool:
    """An attr that describes only optional inputs is absent when they are."""
    described = [
        arg for arg in op.inputs if attr.name in (str(arg.item_type), arg.count)
    ]
    if described and all(arg.optional for arg in described):
        return False
    return not attr.has_default and not attr.optional


def _attr_findings(old: Attr, new: Attr) -> Iterator[Finding]:
    if old.type != new.type:
        breaks = not takes(new.type, old.type)
        yield Finding("type", breaks, f"changed its type from {old.type} to {new.type}")
        if breaks:
            return
    yield from allowed_change(old.allowed, new.allowed)
    yield from minimum_change(old, new)
    before, after = (_when_absent(attr) for attr in (old, new))
    if before != after:
        if before is None:
            yield Finding("default", False, f"gained the default {after}")
        elif after is None:
            yield Finding("default", True, f"lost its default of {before}")
        else:
            words = f"changed its default from {before} to {after}"
            yield Finding("default", True, words)


def _when_absent(attr: Attr) -> str | None:
    if attr.has_default:
        return shown(attr.default)
    return "unset" if attr.optional else None


def _slots(op: Op, args: tuple[Arg, ...], old: Op) -> Iterator[_Slot]:
    """What `args` are to a node stored against `old`, which lacks any newer attr."""

    def is_new(attr: Attr | None) -> bool:
        return attr is not None and attr.has_default and old.attr(attr.name) is None

    for arg in args:
        typed, counted = op.type_attr(arg), op.attr(arg.count)
        types = [str(arg.item_type)]
        if typed is not None and is_new(typed):
            types = list(typed.default) if typed.is_list else [typed.default]
        if counted is not None and is_new(counted):
            types *= min(counted.default, _MAX_EXPANDED)
        elif arg.count or arg.variadic:
            types = [f"{arg.count or 'any number'} * {name}" for name in types]
        yield from (_Slot(name, arg) for name in types)


def _arg_changes(old: Op, new: Op, noun: str) -> Iterator[Change]:
    old_args, new_args = (getattr(op, f"{noun}s") for op in (old, new))
    before, after = list(_slots(old, old_args, old)), list(_slots(new, new_args, old))
    findings = [
        (slot.arg, finding)
        for was, now in itertools.zip_longest(before, after)
        for finding in _slot_findings(was, now, noun)
        if (slot := now or was)
    ]
    old_types = {slot.arg.name: slot.arg.type for slot in before}
    filled = {slot.arg.name for slot in after}
    for arg in new_args:
        if arg.name not in filled and arg.name not in old_types:
            findings.append((arg, Finding("name", False, "added, empty by default")))
    for arg, (key, breaks, words) in dict.fromkeys(findings):
        message = f"{noun} {arg.name!r} {words}"
        verdict = GRAPHS if breaks else SAFE
        yield Change(old.key, verdict, message, arg.place(key), (arg.name, key))


def _slot_findings(
    old: _Slot | None, new: _Slot | None, noun: str
) -> Iterator[Finding]:
    if old is None or new is None:
        if new is None:
            yield Finding("name", True, "removed")
        else:
            yield Finding("name", not new.arg.optional, "added")
        return
    was, now = old.arg, new.arg
    if was.name != now.name:
        # Stored nodes give inputs by position, but stored functions name outputs.
        yield Finding("name", noun == "output", f"stands where {was.name!r} stood")
    if (old.type, was.item_type, was.count) != (new.type, now.item_type, now.count):
        same = old.type == new.type
        words = f"changed its type from {old.type} to {new.type}"
        if same:
            words = f"now takes its type from attrs whose defaults give {old.type}"
        yield Finding("type", not same and not is_narrower_value(was, now), words)
    yield from scalars_change(was, now)
    if was.nullable != now.nullable:
        words = f"{'may now' if now.nullable else 'can no longer'} be None"
        yield Finding("type", now.nullable == (noun == "output"), words)
    if was.ref != now.ref:
        words = f"is {'now' if now.ref else 'no longer'} a ref"
        yield Finding("ref", now.ref == (noun == "input"), words)
    if was.optional != now.optional:
        words = f"is {'now' if now.optional else 'no longer'} optional"
        yield Finding("optional", was.optional, words)
