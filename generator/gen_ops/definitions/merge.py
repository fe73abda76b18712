"""Applies overrides to the ops that they name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..diagnostics import Hints, Problems
from ..model import BROKEN, MEMBER_KEYS, Attr, Library, Member, Op, rename_in_text
from ..model.ops import by_name
from ..model.sections import with_sections_moved
from ..model.stated_defaults import without_default
from ..rules.gradients import gradient_of
from ..runtime.specs.ops import op_key
from . import values
from .check import check_choices, check_default
from .documents import Override, Selection
from .layouts import check_arg_order
from .typed import TypedReader

_SELECTORS = ("name", "domain", "overload", "places")
_AFFIXES = ("description_prefix", "description_suffix")


def merge(
    library: Library,
    overrides: Iterable[Override],
    problems: Problems,
    complete: bool = True,
    selections: Sequence[Selection] = (),
) -> Library:
    """Applies `overrides` in order. Unless `complete`, an unknown op is no error."""
    ops = {op.key: with_sections_moved(op) for op in library.ops}
    namesakes = by_name(library.ops)
    hints, reader = Hints(ops), TypedReader(library.dtypes)
    selecting = {id(each) for own in selections for each in own.overrides}
    selected: set[str] = set()
    for override in overrides:
        name, place = override["name"], override["places"].get("name")
        key = op_key(name, override.get("domain", ""), override.get("overload", ""))
        matches = (
            [ops[key]] if key in ops else _matches(namesakes.get(name, []), override)
        )
        if len(matches) == 1:
            found = matches[0].key
            ops[found] = apply(ops[found], override, reader, problems)
            if id(override) in selecting or "visibility" in override:
                selected.add(found)
        elif matches:
            missing = "domain" if len({op.domain for op in matches}) > 1 else "overload"
            keys = " or ".join(op.key for op in matches)
            problems.error(place, f"{name!r} could be {keys}; add {missing!r}")
        elif complete:
            problems.error(place, f"no op {key!r} to override{hints(key)}")
    merged = by_name(ops.values())
    for op in list(ops.values()):
        if complete:
            gradient_of(op, merged, problems)
        check_choices(op, library.dtypes, problems)
        if selections and op.key not in selected:
            places = {**op.places, "visibility": selections[0].place}
            ops[op.key] = replace(op, visibility="skip", places=places)
    return replace(library, ops=tuple(ops.values()))


def _matches(namesakes: list[Op], override: Override) -> list[Op]:
    """Without `overload`, an override means the op that has none, if there is one."""
    picks = {key: override[key] for key in ("domain", "overload") if key in override}
    found = [op for op in namesakes if all(getattr(op, k) == picks[k] for k in picks)]
    is_one_op = len({op.domain for op in found}) == 1
    return [op for op in found if is_one_op and not op.overload] or found


def apply(op: Op, override: Override, reader: TypedReader, problems: Problems) -> Op:
    op = _forget_earlier_renames(op, override)
    changes = _changes(op, override)
    for key in MEMBER_KEYS:
        if key in override:
            changes[key] = _merge_members(op, key, override[key], reader, problems)
    prefix, suffix = (changes.pop(key, "") for key in _AFFIXES)
    paragraphs = prefix, changes.get("description", op.description), suffix
    changes["description"] = "\n\n".join(filter(None, paragraphs))
    op = with_sections_moved(replace(op, **changes))
    if "arg_order" in override:
        check_arg_order(op, problems)
    return op


def _changes(old: Op | Member, override: Override) -> dict[str, Any]:
    changes = {key: value for key, value in override.items() if key not in _SELECTORS}
    places = {k: p for k, p in override["places"].items() if k not in _SELECTORS}
    if "extra" in changes:
        changes["extra"] = {**old.extra, **changes["extra"]}
    return {**changes, "places": {**old.places, **places}}


def _merge_members(
    op: Op,
    key: str,
    overrides: Iterable[Override],
    reader: TypedReader,
    problems: Problems,
) -> tuple[Member, ...]:
    members: dict[str, Member] = {member.name: member for member in getattr(op, key)}
    renamed = {m.rename_to: m.name for m in members.values() if m.rename_to}
    hints = Hints(members, renamed)
    for override in overrides:
        name = override["name"]
        member = members.get(name)
        if member is None:
            message = f"{op.name} has no {key[:-1]} {name!r}{hints(name)}"
            problems.error(override["places"].get("name"), message)
            continue
        changes = _changes(member, override)
        # An attr's default is still a node, since only the op knows its type.
        node = changes.pop("default", None) if isinstance(member, Attr) else None
        member = replace(member, **changes)
        if node is not None and isinstance(member, Attr) and member.type is not BROKEN:
            try:
                default = reader.default(node, member.type, member.optional)
                text = member.description
                if "description" not in changes and default != member.default:
                    text = without_default(text, member.default)
                member = replace(member, default=default, description=text)
                check_default(member, problems)
            except values.Invalid as invalid:
                problems.error(invalid.node, f"default of {name!r}: {invalid.message}")
        members[name] = member
    return tuple(members.values())


def _forget_earlier_renames(op: Op, override: Mapping[str, Any]) -> Op:
    """Turns a name that is about to go back into the engine's, which docs follow."""
    engine_names = {member.name for key in MEMBER_KEYS for member in getattr(op, key)}
    outdated = {
        member.rename_to: member.name
        for key in MEMBER_KEYS
        for names in [{c["name"] for c in override.get(key, ()) if "rename_to" in c}]
        for member in getattr(op, key)
        if member.name in names
        if member.rename_to and member.rename_to not in engine_names
    }
    return (
        op.with_texts(lambda text: rename_in_text(text, outdated)) if outdated else op
    )
