"""What else can break a stored SavedModel or ONNX model, if the ops are kernels.

Their rules are compiled in, and each engine has its own form for ref and optional inputs.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..api import Function
from ..languages.python.expressions import Printer
from ..model import Arg, Attr, Op
from ..rules import Rules
from ..rules.gradients import is_differentiable
from ..rules.tree import Name, Wildcard
from .changes import CALLERS, GRAPHS, SAFE, Analysis, Change
from .rules import input_labels, new_demands, size_sources


def changes(old: Analysis, new: Analysis) -> Iterator[Change]:
    skipped = {op.key: op for op in new.merged.ops if op.visibility == "skip"}
    for key, (before, *_) in old.api.ops.items():
        if key in skipped:
            message = "op is now skipped, so the library lacks it"
            yield Change(
                key, GRAPHS, message, skipped[key].place("visibility"), ("op",)
            )
        elif key in new.api.ops:
            after = new.api.ops[key][0]
            for words, place in new_demands(before, after, by_position=True):
                yield Change(key, GRAPHS, f"now requires {words}", place, (words,))
            yield from _input_changes(before.op, after.op)
            yield from _attr_changes(before, after)
            yield from _output_changes(before, after)
            yield from _derivative_changes(before.op, after.op)


def _input_changes(old: Op, new: Op) -> Iterator[Change]:
    def broken(arg: Arg, key: str, words: str) -> Change:
        message = f"input {arg.name!r} {words}"
        return Change(old.key, GRAPHS, message, arg.place(key), (arg.name, key))

    old_names = [arg.name for arg in old.inputs]
    for position, now in enumerate(new.inputs):
        if now.name in old_names and old_names.index(now.name) != position:
            yield broken(
                now, "name", "has moved, but a stored node gives it by position"
            )
    for was, now in zip(old.inputs, new.inputs):
        if was.ref != now.ref:
            change = broken(now, "ref", f"is {'now' if now.ref else 'no longer'} a ref")
            yield change
            if old.visibility != "hidden":
                yield change._replace(verdict=CALLERS)
        if new.takes_none(now) and not old.takes_none(was):
            key = "optional" if now.optional else "type"
            yield broken(now, key, "is now optional, which is a list in a SavedModel")


def _attr_changes(old: Function, new: Function) -> Iterator[Change]:
    def change(verdict: str, attr: Attr, key: str, words: str) -> Change:
        message = f"attr {attr.name!r} {words}"
        return Change(old.op.key, verdict, message, attr.place(key), (attr.name, key))

    old_names = [attr.name for attr in old.op.settable_attrs()]
    for position, attr in enumerate(new.op.settable_attrs()):
        if (
            attr.name in old_names
            and old_names.index(attr.name) != position
            and not old.hidden
        ):
            yield change(
                CALLERS, attr, "name", "has moved, but torch.ops takes it by position"
            )
    outputs = {arg.name.lower() for arg in new.op.outputs}
    for attr in new.op.attrs:
        was = old.op.attr(attr.name)
        givers = [arg for arg in old.op.inputs if was and old.op.type_attr(arg) is was]
        if was is None and attr.name in outputs:
            yield change(GRAPHS, attr, "name", "takes an output's name in a SavedModel")
        elif (
            was
            and givers
            and old.op.takes_none(givers[0])
            and _first_dtype(was) != _first_dtype(attr)
        ):
            words = "has another first dtype, which a SavedModel takes for its default"
            yield change(GRAPHS, attr, "allowed", words)


def _first_dtype(attr: Attr) -> object:
    return (attr.default,) if attr.has_default else (attr.allowed or ())[:1]


def _output_changes(old: Function, new: Function) -> Iterator[Change]:
    key, before, after = old.op.key, old.plan.rules, new.plan.rules
    if before is None or after is None:
        return
    for was, now in zip(old.op.outputs, new.op.outputs):
        if _shape_terms(old.op, before, was) != _shape_terms(new.op, after, now):
            message = f"output {now.name!r} has another shape"
            place = now.place("shape" if now.shape is not None else "like")
            for verdict in (GRAPHS,) if old.hidden else (GRAPHS, CALLERS):
                yield Change(key, verdict, message, place, (now.name, "shape"))
        if _has_set_dtype(new.op, now) and not _has_set_dtype(old.op, was):
            message = f"output {now.name!r} now needs its dtype stated in an ONNX model"
            yield Change(key, GRAPHS, message, now.place("type"), (now.name, "type"))
    if _limit_terms(old.op, before) != _limit_terms(new.op, after):
        message = "its 'sizes' changed, and with them the shapes that JAX returns"
        yield Change(
            key,
            SAFE if old.hidden else CALLERS,
            message,
            new.op.place("sizes"),
            ("sizes",),
        )


def _has_set_dtype(op: Op, output: Arg) -> bool:
    return op.type_attr(output) in op.settable_attrs()


def _printer(op: Op, rules: Rules) -> Printer:
    """What it prints stays the same when a size or an input is renamed."""
    chosen = {name: f"sizes[{index}]" for index, name in enumerate(rules.chosen)}
    return Printer({**size_sources(rules, input_labels(op, True)), **chosen})


def _limit_terms(op: Op, rules: Rules) -> list[str]:
    return list(map(_printer(op, rules), rules.chosen.values()))


def _shape_terms(op: Op, rules: Rules, arg: Arg) -> list[str]:
    rule, term = rules.of(arg), _printer(op, rules)
    if rule and rule.shape is None and rule.like:
        return _shape_terms(op, rules, rule.like)
    if rule is None or Wildcard.ANY in (rule.shape or ()):
        return [input_labels(op, True)[arg.name]]
    return [
        term(Name(s.value) if isinstance(s, Wildcard) else s) for s in rule.shape or ()
    ]


def _derivative_changes(old: Op, new: Op) -> Iterator[Change]:
    def change(verdict: str, message: str, key: str) -> Change:
        return Change(old.key, verdict, message, new.place(key), (key,))

    if old.gradient and not new.gradient:
        yield change(CALLERS, "lost its gradient", "gradient")
        yield change(
            GRAPHS, "lost its gradient, which training a SavedModel needs", "gradient"
        )
    elif old.gradient != new.gradient:
        yield change(
            SAFE,
            "its gradient changed" if old.gradient else "gained a gradient",
            "gradient",
        )
    if old.batched != new.batched:
        yield change(
            SAFE, f"is {'now' if new.batched else 'no longer'} batched", "batched"
        )
    for was, now in (*zip(old.inputs, new.inputs), *zip(old.outputs, new.outputs)):
        if was.differentiable != now.differentiable and (
            is_differentiable(old, was) or is_differentiable(new, now)
        ):
            message = f"{now.name!r} is {'no longer' if now.differentiable else 'now'} a constant"
            yield Change(
                old.key,
                CALLERS,
                message,
                now.place("differentiable"),
                (now.name, "differentiable"),
            )
