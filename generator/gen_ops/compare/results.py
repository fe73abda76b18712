"""Whether what a function returns is still what its callers expect."""

from __future__ import annotations

from collections.abc import Iterator

from ..api.declarations import result_class
from ..api.functions import Function
from ..api.package import Api
from ..model import Arg, Op
from .changes import CALLERS, Change, is_narrower_value


def _result_class(function: Function, api: Api) -> str:
    return f"{api.definition_of(function).module}.{result_class(function, api)}"


def result_changes(
    old: Function, new: Function, old_api: Api, api: Api
) -> Iterator[Change]:
    place = new.op.place("outputs" if new.op.returns is None else "returns")
    for was, now in zip(old.plan.results, new.plan.results):
        if old.plan.fields[was.name] != new.plan.fields[now.name]:
            place = now.place("rename_to")
    is_named = not api.options.plain_results
    if form_of(old, is_named) != form_of(new, is_named) or _have_moved(old, new):
        before, after = form_of(old), form_of(new)
        if before == after:
            before, after = (
                ", ".join(a.name for a in f.plan.results) for f in (old, new)
            )
        message = f"the result changed from {before} to {after}"
        yield Change(old.op.key, CALLERS, message, place, ("result",))
        return
    yield from _output_changes(old, new)
    if is_named and len(old.plan.results) > 1 and old.path == new.path:
        old_class = _result_class(old, old_api)
        classes = [_result_class(function, api) for function in api.ops[new.op.key]]
        if old_class not in classes:
            message = f"the result's class {old_class} renamed to {classes[0]}"
            yield Change(old.op.key, CALLERS, message, new.place, ("result",))


def _have_moved(old: Function, new: Function) -> bool:
    """Whether some result now stands where another one did."""
    engine_names = {arg.name for arg in new.op.outputs}
    return any(
        was.name != now.name
        and (
            was.name in engine_names or old.plan.is_input(was) or new.plan.is_input(now)
        )
        for was, now in zip(old.plan.results, new.plan.results)
    )


def form_of(function: Function, is_named: bool = True) -> str:
    op, fields, results = function.op, function.plan.fields, function.plan.results
    if len(results) > 1 and not is_named:
        return f"({', '.join(_output_form(op, arg) for arg in results)})"
    if len(results) > 1:
        forms = {fields[arg.name]: _output_form(op, arg) for arg in results}
        parts = (
            name if form == "a tensor" else f"{name}: {form}"
            for name, form in forms.items()
        )
        return f"({', '.join(parts)})"
    return _output_form(op, results[0]) if results else "nothing"


def _output_form(op: Op, arg: Arg) -> str:
    if op.is_list(arg):
        return "a tuple" if arg.tuple else "a list"
    return "a Python value" if arg.is_value else "a tensor"


def _output_changes(old: Function, new: Function) -> Iterator[Change]:
    """For results of one form: whether an output may now be something it was not."""
    for was, now in zip(old.plan.results, new.plan.results):
        is_wider = was.is_value and not is_narrower_value(was, now)
        if is_wider or (now.nullable and not was.nullable):
            message = f"the result {now.name} changed from {was.type} to {now.type}"
            yield Change(
                old.op.key, CALLERS, message, now.place("type"), (now.name, "type")
            )
