"""Whether the arguments that suited an old signature suit the new one."""

from __future__ import annotations

from collections.abc import Iterator

from ..api.functions import Function
from ..api.signatures import Parameter
from ..model import (
    NO_DEFAULT,
    NONE,
    Arg,
    Attr,
    DType,
    Op,
    Passing,
)
from ..runtime.specs.attr_types import members_of
from .changes import (
    CALLERS,
    SAFE,
    Change,
    Finding,
    allowed_change,
    minimum_change,
    scalars_change,
    shown,
    takes,
)

_ADDED = ("size", "dtype")
"""The roles of the parameters that rules add."""
_NEW_PASSING = {
    Passing.POSITION: "moved before the /, and is now positional-only",
    Passing.EITHER: "can now be given by position or by keyword",
    Passing.STARRED: "now takes its items as separate arguments",
    Passing.KEYWORD: "moved behind the *, and is now keyword-only",
}


def parameter_changes(old: Function, new: Function) -> Iterator[Change]:
    def change(parameter: Parameter, subject: str, finding: Finding) -> Change:
        member = parameter.member
        return Change(
            old.op.key,
            CALLERS if finding.breaks else SAFE,
            f"parameter {subject} {finding.words}",
            member.place(finding.key) if member else new.place,
            (member.name if member else parameter.role, finding.key),
        )

    before, after = old.parameters, new.parameters
    unmatched = {_identity(parameter): parameter for parameter in after}
    successors = [unmatched.pop(_identity(parameter), None) for parameter in before]
    positions = {parameter.name: index for index, parameter in enumerate(after)}
    by_name = {parameter.name: parameter for parameter in unmatched.values()}
    for position, (was, now) in enumerate(zip(before, successors)):
        # Failing the engine's name, Python's: the engine's may change unnoticed.
        now = now or by_name.pop(was.name, None)
        if now is None:
            yield change(was, was.name, Finding("name", True, "removed"))
            continue
        findings = [
            *_call_findings(was, now, position, positions[now.name]),
            *_value_findings(was, now, old.op, new.op),
        ]
        yield from (change(now, was.name, finding) for finding in findings)
    for now in by_name.values():
        needed = now.default is NO_DEFAULT and (
            now.passing is not Passing.STARRED or _needs_items(now, new.op)
        )
        words = "added, and required" if needed else "added"
        yield change(now, now.name, Finding("name", needed, words))


def _needs_items(parameter: Parameter, op: Op) -> bool:
    member = parameter.member
    return bool(
        member.minimum
        if isinstance(member, Attr)
        else member and _least_length(op, member)
    )


def _identity(parameter: Parameter) -> tuple[str, str]:
    if parameter.member is None:
        return parameter.role, parameter.name if parameter.role in _ADDED else ""
    return parameter.role, parameter.member.name


def _call_findings(
    old: Parameter, new: Parameter, was_at: int, now_at: int
) -> Iterator[Finding]:
    was, now = old.passing, new.passing
    if old.name != new.name:
        has_no_keyword = was in (Passing.POSITION, Passing.STARRED)
        yield Finding("rename_to", not has_no_keyword, f"renamed to {new.name}")
    if was is not now:
        is_wider = now is Passing.EITHER and was is not Passing.STARRED
        yield Finding(
            "signature",
            not is_wider,
            (
                _NEW_PASSING[now]
                if was is not Passing.STARRED
                else f"is no longer *{old.name}"
            ),
        )
    if Passing.KEYWORD not in (was, now) and was_at != now_at:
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
    """A `number` attr, or a union, would pass the new type on to the engine."""
    is_converted = isinstance(new.member, Attr) and new.member.kind in (
        "float",
        "complex",
    )
    return (
        is_converted
        and type(old.default) is not type(new.default)
        and bool(old.default == new.default)
    )


def _value_findings(
    old: Parameter, new: Parameter, old_op: Op, new_op: Op
) -> Iterator[Finding]:
    was, now = old.member, new.member
    if was and now and old_op.takes_none(was) and not new_op.takes_none(now):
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
        lost = [
            m
            for m in members_of(old.type)
            if m is not NONE and not takes(new.type, m, True)
        ]
        yield Finding(
            "type", bool(lost), f"changed its type from {old.type} to {new.type}"
        )
        if lost:
            return
    yield from allowed_change(old.allowed, new.allowed)
    yield from minimum_change(old, new)


def _input_findings(old: Arg, new: Arg, old_op: Op, new_op: Op) -> Iterator[Finding]:
    if old_op.is_list(old) != new_op.is_list(new):
        words = f"is {'now' if new_op.is_list(new) else 'no longer'} a list"
        yield Finding("type", True, words)
        return
    yield from scalars_change(old, new)
    if new_op.is_list(new) and old.nullable and not new.nullable:
        yield Finding("type", True, "no longer takes None as an item")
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
    return (arg.item_type.name,) if isinstance(arg.item_type, DType) else None


def _least_length(op: Op, arg: Arg) -> int:
    attr = op.attr(arg.count) or op.type_attr(arg)
    return (attr.minimum or 0) if attr else 0


def _tied(op: Op, arg: Arg) -> set[str]:
    """The inputs that always have `arg`'s dtype."""
    return {other.name for other in op.inputs if other.item_type == arg.item_type}
