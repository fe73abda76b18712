"""Whether Python code written against the old wrappers still does the same."""

from __future__ import annotations

from collections.abc import Iterator

from ..api.functions import Function
from ..api.package import Api
from ..model import Op
from .changes import CALLERS, SAFE, Analysis, Change, shown
from .methods import method_changes
from .parameters import parameter_changes
from .results import result_changes
from .rules import rule_changes


def changes(old: Analysis, new: Analysis) -> Iterator[Change]:
    before, after = (
        {function.path: function for function in side.api.functions}
        for side in (old, new)
    )
    yield from _lost_modules(old.api, new.api)
    yield from method_changes(old.api, new.api)
    compared = set()
    for path, function in before.items():
        successor = after.get(path)
        if successor is None:
            yield _lost_function(function, old.api, new.api)
            successor = new.api.ops.get(function.op.key, (None,))[0]
        else:
            yield from _kept_function(function, successor, new.api)
        if successor and (function.op.key, successor.op.key) not in compared:
            compared.add((function.op.key, successor.op.key))
            found = [
                *parameter_changes(function, successor),
                *result_changes(function, successor, old.api, new.api),
                *rule_changes(function, successor, new.api.options),
            ]
            # A hidden function is private: its library's own tests answer for it.
            yield from (
                c._replace(verdict=SAFE) if function.hidden else c for c in found
            )
    old_ops = {op.key: op for op in old.merged.ops}
    for path, function in after.items():
        if path not in before and function.op.key in old_ops:
            yield Change(
                function.op.key, SAFE, f"{path} added", function.place, (path,)
            )
    for op in new.merged.ops:
        if op.key in old_ops and _texts_differ(old_ops[op.key], op):
            yield Change(op.key, SAFE, "docs changed", op.place(), ("docs",))
        if op.key in old_ops and _extras(old_ops[op.key]) != _extras(op):
            yield Change(op.key, SAFE, "its x- keys changed", op.place(), ("extra",))


def _lost_modules(old: Api, new: Api) -> Iterator[Change]:
    for module, functions in old.modules.items():
        public = [function for function in functions if not function.hidden]
        if public and module not in new.modules:
            first = public[0]
            message = f"module {module} removed"
            yield Change(first.op.key, CALLERS, message, first.place, (module,))


def _lost_function(function: Function, old: Api, new: Api) -> Change:
    key = function.op.key
    known = {other.path for other in old.ops[key]}
    fresh = next((e for e in new.ops.get(key, ()) if e.path not in known), None)
    verdict = SAFE if function.hidden else CALLERS
    if fresh is None:
        noun = "function" if function is old.ops[key][0] else "alias"
        topic = function.path if key in new.ops else "op"
        message = f"{noun} {function.path} removed"
        return Change(key, verdict, message, function.place, (topic,))
    if fresh.hidden and not function.hidden:
        message = f"{function.path} is now hidden, as {fresh.path}"
        return Change(
            key, verdict, message, fresh.op.place("visibility"), (fresh.path,)
        )
    message = f"{function.path} renamed to {fresh.path}"
    return Change(key, verdict, message, fresh.place, (fresh.path,))


def _kept_function(old: Function, new: Function, api: Api) -> Iterator[Change]:
    if old.op.key != new.op.key:
        message = f"{old.path} now calls {new.op.key}"
        # A successor may take the name of an op that has been retired, and no other.
        is_current = any(
            not (e.deprecated or e.hidden) for e in api.ops.get(old.op.key, ())
        )
        verdict = CALLERS if is_current and not old.hidden else SAFE
        yield Change(old.op.key, verdict, message, new.place, (old.path, "op"))
    if old.deprecated != new.deprecated:
        message = f"{old.path} is {'now' if new.deprecated else 'no longer'} deprecated"
        place = new.op.place("deprecated") if new.op.deprecated else new.place
        yield Change(old.op.key, SAFE, message, place, (old.path, "deprecated"))


def _extras(op: Op) -> str:
    owners = (op, *op.endpoints, *op.inputs, *op.outputs, *op.attrs)
    return shown([sorted(owner.extra.items()) for owner in owners if owner.extra])


def _texts_differ(old: Op, new: Op) -> bool:
    before, after = (
        {
            (key, member.name): member.description
            for key in ("inputs", "outputs", "attrs")
            for member in getattr(op, key)
        }
        for op in (old, new)
    )
    if any(before[member] != after[member] for member in before.keys() & after.keys()):
        return True
    reworded = old.deprecated and new.deprecated and old.deprecated != new.deprecated
    return bool(reworded) or (old.summary, old.description) != (
        new.summary,
        new.description,
    )
