"""Whether the methods and operators of tensors still do the same."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..api.methods import Method
from ..api.package import Api
from ..model import Passing
from .changes import CALLERS, SAFE, Change
from .parameters import parameter_changes
from .results import form_of


def method_changes(old: Api, new: Api) -> Iterator[Change]:
    for name in sorted({*old.methods, *new.methods}):
        was, now, topic = old.methods.get(name), new.methods.get(name), ("method", name)
        if was is None:
            key, place = new.methods[name].function.op.key, new.methods[name].place
            yield Change(key, SAFE, f"method {name} added", place, topic)
        elif now is None:
            yield Change(
                was.function.op.key, CALLERS, f"method {name} removed", was.place, topic
            )
        elif was.function.op.key != now.function.op.key:
            key, message = (
                was.function.op.key,
                f"method {name} now calls {now.function.op.key}",
            )
            is_current = any(not e.deprecated for e in new.ops.get(key, ()))
            yield Change(
                key, CALLERS if is_current else SAFE, message, now.place, topic
            )
        if was and now:
            yield from _method_signature_changes(was, now)


def _method_signature_changes(old: Method, new: Method) -> Iterator[Change]:
    """What the function's own changes do not tell: a method is public even if it is hidden."""
    key, is_same_op = old.function.op.key, old.function.op.key == new.function.op.key
    if old.receiver.name != new.receiver.name and any(
        p.name == old.receiver.name for p in new.parameters
    ):
        message = f"method {old.name} now gives `self` as {new.receiver.name}"
        yield Change(key, CALLERS, message, new.place, ("method", old.name))
    if old.function.hidden or not is_same_op:
        before, after = (
            replace(
                m.function,
                parameters=(
                    m.receiver._replace(passing=Passing.POSITION),
                    *m.parameters,
                ),
            )
            for m in (old, new)
        )
        for change in parameter_changes(before, after):
            if change.verdict != SAFE:
                yield change._replace(message=f"method {old.name}: {change.message}")
        if form_of(old.function) != form_of(new.function):
            message = f"the result of method {old.name} is now {form_of(new.function)}"
            yield Change(key, CALLERS, message, new.place, ("result",))
