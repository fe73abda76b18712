"""Whether the arguments that suited an old signature suit the new one."""

from __future__ import annotations

from collections.abc import Iterator

from ..languages.python.api import Entry
from ..languages.python.signatures import Parameter
from ..model import KINDS, NO_DEFAULT, Arg, Attr, AttrType, DType, ListOf, Op
from .changes import (
    CALLERS,
    SAFE,
    Change,
    Finding,
    allowed_change,
    minimum_change,
    shown,
)


def parameter_changes(old: Entry, new: Entry) -> Iterator[Change]:
    def change(parameter: Parameter, subject: str, finding: Finding) -> Change:
        member = parameter.member
        return Change(
            old.op.key,
            CALLERS if finding.breaks else SAFE,
            f"parameter {subject} {finding.words}",
            member.place(finding.key) if member else new.place,
            (member.name if member else parameter.role, finding.key),
        )

    before, after = old.signature.parameters, new.signature.parameters
    unmatched = {_identity(parameter): parameter for parameter in after}
    successors = [unmatched.pop(_identity(parameter), None) for parameter in before]
    by_name = {parameter.name: parameter for parameter in unmatched.values()}
    for position, (was, now) in enumerate(zip(before, successors)):
        # Failing the engine's name, Python's: the engine's may change unnoticed.
        now = now or by_name.pop(was.name, None)
        if now is None:
            yield change(was, was.name, Finding("name", True, "removed"))
            continue
        findings = [
            *_call_findings(was, now, position, after.index(now)),
            *_value_findings(was, now, old.op, new.op),
        ]
        yield from (change(now, was.name, finding) for finding in findings)
    for now in by_name.values():
        needed = now.default is NO_DEFAULT
        words = "added, and required" if needed else "added"
        yield change(now, now.name, Finding("name", needed, words))


def _identity(parameter: Parameter) -> tuple[str, str]:
    return parameter.role, parameter.member.name if parameter.member else ""


def _call_findings(
    old: Parameter, new: Parameter, was_at: int, now_at: int
) -> Iterator[Finding]:
    if old.name != new.name:
        yield Finding("rename_to", True, f"renamed to {new.name}")
    if new.keyword_only and not old.keyword_only:
        yield Finding("position", True, "moved behind the *, and is now keyword-only")
    elif not old.keyword_only and was_at != now_at:
        words = f"moved from position {was_at + 1} to {now_at + 1}"
        yield Finding("position", True, words)
    if old.default is NO_DEFAULT:
        if new.default is not NO_DEFAULT:
            yield Finding("default", False, f"gained the default {shown(new.default)}")
    elif new.default is NO_DEFAULT:
        yield Finding("default", True, "is now required")
    elif shown(old.default) != shown(new.default) and not _same_number(old, new):
        words = f"changed its default from {shown(old.default)} to {shown(new.default)}"
        yield Finding("default", True, words)


def _same_number(old: Parameter, new: Parameter) -> bool:
    widened = type(old.default) is int and type(new.default) is float
    return widened and bool(old.default == new.default)


def _value_findings(
    old: Parameter, new: Parameter, old_op: Op, new_op: Op
) -> Iterator[Finding]:
    was, now = old.member, new.member
    if was and now and was.optional and not now.optional:
        yield Finding("optional", True, "no longer takes None")
    if isinstance(was, Attr) and isinstance(now, Attr):
        yield from _attr_findings(was, now)
    elif isinstance(was, Arg) and isinstance(now, Arg):
        yield from _input_findings(was, now, old_op, new_op)
    elif old.role != new.role:
        # Python values are accepted as inputs; tensors are not accepted as attrs.
        words = f"went from {old.role} to {new.role}".replace("_", " ")
        yield Finding("name", new.role != "input", words)


def _attr_findings(old: Attr, new: Attr) -> Iterator[Finding]:
    if old.type != new.type:
        widened = _as_floats(old.type) == new.type
        words = f"changed its type from {old.type} to {new.type}"
        yield Finding("type", not widened, words)
    else:
        yield from allowed_change(old.allowed, new.allowed)
        yield from minimum_change(old, new)


def _as_floats(declared: AttrType) -> AttrType:
    if isinstance(declared, ListOf):
        return ListOf(_as_floats(declared.item))
    return KINDS["float"] if declared is KINDS["int"] else declared


def _input_findings(old: Arg, new: Arg, old_op: Op, new_op: Op) -> Iterator[Finding]:
    if old_op.is_list(old) != new_op.is_list(new):
        words = f"is {'now' if new_op.is_list(new) else 'no longer'} a list"
        yield Finding("type", True, words)
        return
    # What is wider shows as a change to the attr that allows it.
    for finding in allowed_change(_dtypes(old_op, old), _dtypes(new_op, new)):
        if finding.breaks:
            yield finding._replace(key="type")
    was, now = old_op.type_attr(old), new_op.type_attr(new)
    if was and now and was.has_default and was.default != now.default:
        words = f"no longer makes {shown(was.default)} of a Python value"
        yield Finding("type", True, words)
    before, after = _least_length(old_op, old), _least_length(new_op, new)
    if after > before:
        yield Finding("count", True, f"now needs {after} or more tensors")
    newly_tied = _tied(new_op, new) - _tied(old_op, old)
    if new_op.type_attr(new) and any(
        a.name in newly_tied for a in old_op.inputs if a is not old
    ):
        yield Finding("type", True, "must now have the dtype of another input")


def _dtypes(op: Op, arg: Arg) -> tuple[str, ...] | None:
    attr = op.type_attr(arg)
    if attr is not None:
        return attr.allowed
    return (arg.type.name,) if isinstance(arg.type, DType) else None


def _least_length(op: Op, arg: Arg) -> int:
    attr = op.attr(arg.count) or op.type_attr(arg)
    return (attr.minimum or 0) if attr else 0


def _tied(op: Op, arg: Arg) -> set[str]:
    """The inputs that always have `arg`'s dtype."""
    return {other.name for other in op.inputs if other.type == arg.type}
