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
    place = new.op.place("outputs")
    for was, now in zip(old.op.outputs, new.op.outputs):
        if old.plan.fields[was.name] != new.plan.fields[now.name]:
            place = now.place("rename_to")
    is_named = not api.options.plain_results
    if form_of(old, is_named) != form_of(new, is_named) or _have_moved(old, new):
        message = f"the result changed from {form_of(old)} to {form_of(new)}"
        yield Change(old.op.key, CALLERS, message, place, ("result",))
        return
    yield from _output_changes(old, new)
    if is_named and len(old.op.outputs) > 1 and old.path == new.path:
        before = _result_class(old, old_api)
        after = [_result_class(function, api) for function in api.ops[new.op.key]]
        if before not in after:
            message = f"the result's class {before} renamed to {after[0]}"
            yield Change(old.op.key, CALLERS, message, new.place, ("result",))


def _have_moved(old: Function, new: Function) -> bool:
    """Whether two outputs changed places, which breaks callers that unpack them."""
    before, after = list(old.plan.fields), list(new.plan.fields)
    return any(was != now and was in after for was, now in zip(before, after))


def form_of(function: Function, is_named: bool = True) -> str:
    op, fields = function.op, function.plan.fields
    if len(op.outputs) > 1 and not is_named:
        return f"({', '.join(_output_form(op, arg) for arg in op.outputs)})"
    if len(op.outputs) > 1:
        forms = {fields[arg.name]: _output_form(op, arg) for arg in op.outputs}
        parts = (
            name if form == "a tensor" else f"{name}: {form}"
            for name, form in forms.items()
        )
        return f"({', '.join(parts)})"
    return _output_form(op, op.outputs[0]) if op.outputs else "nothing"


def _output_form(op: Op, arg: Arg) -> str:
    if op.is_list(arg):
        return "a tuple" if arg.tuple else "a list"
    return "a Python value" if arg.is_value else "a tensor"


def _output_changes(old: Function, new: Function) -> Iterator[Change]:
    """For results of one form: whether an output may now be something it was not."""
    for was, now in zip(old.op.outputs, new.op.outputs):
        is_wider = was.is_value and not is_narrower_value(was, now)
        if is_wider or (now.nullable and not was.nullable):
            message = f"the result {now.name} changed from {was.type} to {now.type}"
            yield Change(
                old.op.key, CALLERS, message, now.place("type"), (now.name, "type")
            )
