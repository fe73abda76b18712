"""Checks that `arg_order`, `order` and `signature` each name the right members once."""

from __future__ import annotations

from collections import Counter

from ..diagnostics import Hints, Problems
from ..model import BROKEN, Arg, Attr, Layout, Op, Passing
from ..rules import Rules


def check_arg_order(op: Op, problems: Problems) -> None:
    if not op.arg_order:
        return
    place, counts = op.place("arg_order"), Counter(op.arg_order)
    inputs = dict.fromkeys(arg.name for arg in op.inputs)
    hints = Hints(inputs, {a.rename_to: a.name for a in op.inputs if a.rename_to})
    unknown = [name for name in counts if name not in inputs]
    for name in unknown:
        problems.error(
            place, f"arg_order: {op.name} has no input {name!r}{hints(name)}"
        )
    for name in inputs:
        if counts[name] != 1 and not unknown:
            fault = "repeats" if counts[name] else "leaves out"
            problems.error(
                place, f"arg_order must list each input once, but {fault} {name!r}"
            )
    if op.order and not op.signature:
        problems.warn(
            place, "arg_order has no effect on an op with 'order'; use 'signature'"
        )


def check_layout(
    op: Op, key: str, problems: Problems, rules: Rules | None = None
) -> None:
    """`key` is `order` or `signature`. Rules let a signature add names and leave some out."""
    layout: Layout | None = getattr(op, key)
    if layout is None:
        return
    members: list[Arg | Attr] = [*op.inputs, *op.settable_attrs()]
    names = dict.fromkeys(member.name for member in members)
    hints = Hints(names, {m.rename_to: m.name for m in members if m.rename_to})
    named = op.members_in(layout)
    faults, added = [], set(rules.added if rules else ())
    for (name, passing), member in zip(layout.slots, named):
        if member is None and name in added and passing is not Passing.STARRED:
            added.remove(name)
            names[name] = None
        elif member is None:
            faults.append(
                f"repeats {name!r}; list it once"
                if name in names
                else _unknown(op, name, hints)
            )
        elif passing is Passing.STARRED and (fault := _starred_fault(op, member)):
            faults.append(fault)
    listed = set(map(id, (*named, *(rules.settled if rules else ()))))
    if not faults and (absent := [m.name for m in members if id(m) not in listed]):
        cure = "list every input, and every attr that no input determines"
        if key == "signature":
            cure += ", unless it has a 'default' (which may be null) or 'like', or is a size of an input"
        faults.append(f"leaves out {', '.join(map(repr, absent))}; {cure}")
    for fault in faults:
        problems.error(op.place(key), f"the {key} of {op.name} {fault}")


def _unknown(op: Op, name: str, hints: Hints) -> str:
    if op.attr(name) is not None:
        return f"lists {name!r}, which the inputs determine; remove it"
    if name in ("name", "output_count"):
        return f"lists {name!r}, which follows by itself as a keyword; remove it"
    if "=" in name or ":" in name:
        return f"has {name!r}; list names alone, and give an attr's type and default under attrs"
    return f"names {name!r}, which is no input or attr{hints(name)}"


def _starred_fault(op: Op, member: Arg | Attr) -> str | None:
    is_list = member.is_list if isinstance(member, Attr) else op.is_list(member)
    if not is_list and member.type is not BROKEN:
        return f"has *{member.name}, which is not a list; for keywords, write '*, {member.name}'"
    if isinstance(member, Attr) and member.has_default and member.default:
        return f"has *{member.name}, which Python cannot give a default; remove the * or the default"
    return None
