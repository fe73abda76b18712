"""An op's parameters: their Python names, order and defaults."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from ..diagnostics import Problems
from ..languages.python import names
from ..model import (
    KINDS,
    NO_DEFAULT,
    Arg,
    Attr,
    AttrType,
    ListOf,
    ObjectOf,
    Op,
    Passing,
    UnionOf,
)
from ..model.names import claim
from ..model.overriding import as_yaml, override_text
from ..rules import Rules
from ..rules.tree import names_in
from .options import ApiOptions
from .plans import CallPlan
from .rule_plans import with_rules

_Placed = tuple[Arg | Attr | str, Passing]
"""A member, or the name of a parameter that rules add."""


class Parameter(NamedTuple):
    """One parameter of a function."""

    name: str
    role: str
    """`input`, `attr`, `output_count` or `node_name`; or a `size` or `dtype` that rules add."""
    member: Arg | Attr | None
    """The input or attr that it stands for."""
    default: Any
    """`NO_DEFAULT` if it has none."""
    passing: Passing

    @property
    def argument(self) -> str:
        """How a function hands it on to another that has the same parameters."""
        return self.passing.argument(self.name, self.name)


def signature(
    op: Op, rules: Rules | None, options: ApiOptions, problems: Problems
) -> tuple[tuple[Parameter, ...], CallPlan]:
    attrs, added = op.settable_attrs(), rules.added if rules else {}
    members: list[Arg | Attr] = [*op.inputs, *attrs]
    chosen = names.parameter_names([*(m.rename_to or m.name for m in members), *added])
    name_of = {id(member): name for member, name in zip(members, chosen)}
    own_names = dict(zip(added, chosen[len(members) :]))
    laid_out = _as_laid_out(op, len(chosen), rules)
    placed = laid_out if laid_out is not None else _by_rule(op, attrs, options)
    parameters = []
    for (item, passing), default in zip(placed, _defaults(op, placed, problems)):
        if isinstance(item, str):
            parameters.append(
                Parameter(own_names[item], added[item], None, default, passing)
            )
        else:
            role = "attr" if isinstance(item, Attr) else "input"
            parameters.append(
                Parameter(name_of[id(item)], role, item, default, passing)
            )
    by_position = options.positional_attrs and laid_out is None
    if any(passing is Passing.KEYWORD for _, passing in placed):
        by_position = False
    last = Passing.EITHER if by_position else Passing.KEYWORD
    taken = set(chosen)
    if op.output_count and any(arg.variadic for arg in op.outputs):
        name = claim("output_count", taken)
        parameters.append(Parameter(name, "output_count", None, None, last))
    if options.node_names:
        parameters.append(
            Parameter(claim("name", taken), "node_name", None, None, last)
        )
    returned = [arg for arg in op.inputs if rules and arg in (rules.returns or ())]
    results = [*op.outputs, *returned]
    fields = names.field_names([arg.rename_to or arg.name for arg in results])
    plan = CallPlan(
        op,
        {arg.name: name_of[id(arg)] for arg in op.inputs},
        {attr.name: name_of[id(attr)] for attr in attrs},
        {arg.name: name for arg, name in zip(results, fields)},
    )
    if rules is None:
        return tuple(parameters), plan
    plan = with_rules(plan, rules, own_names, taken)
    used = {plan.names.get(name.name) for name in names_in(*rules.input_terms())}
    if options.runs_rules:
        parameters = [as_rules_see_it(p) if p.name in used else p for p in parameters]
    return tuple(parameters), plan


def as_rules_see_it(parameter: Parameter) -> Parameter:
    """Typed so that arithmetic on it passes a type checker. A `SymInt` acts as an int."""

    def real(declared: AttrType) -> AttrType:
        if isinstance(declared, ListOf):
            return ListOf(real(declared.item))
        if not isinstance(declared, UnionOf):
            return KINDS["float"] if declared is KINDS["number"] else declared
        kept = [real(m) for m in declared.members if not isinstance(m, ObjectOf)]
        return UnionOf(tuple(kept)) if kept[1:] else next(iter(kept), declared)

    attr = parameter.member
    if not isinstance(attr, Attr):
        return parameter
    return parameter._replace(member=replace(attr, type=real(attr.type)))


def _as_laid_out(op: Op, count: int, rules: Rules | None) -> list[_Placed] | None:
    """None too if the layout is wrong, which checking has reported."""
    layout = op.signature or op.order
    if layout is None:
        return None
    added, settled = (rules.added, rules.settled) if rules else ({}, ())
    placed: list[_Placed] = [
        (member or name, passing)
        for member, (name, passing) in zip(op.members_in(layout), layout.slots)
        if member or name in added
    ]
    return placed if len(placed) + len(settled) == count else None


def _by_rule(op: Op, attrs: list[Attr], options: ApiOptions) -> list[_Placed]:
    """Inputs, then required attrs, then optional ones."""
    order = {name: index for index, name in enumerate(op.arg_order)}
    inputs = sorted(op.inputs, key=lambda arg: order.get(arg.name, 0))
    needed = [attr for attr in attrs if _is_required(attr)]
    star_is_forced = bool(needed and inputs) and not _is_required(inputs[-1])
    first = Passing.KEYWORD if star_is_forced else Passing.EITHER
    later = first if options.positional_attrs else Passing.KEYWORD
    return [
        *((arg, Passing.EITHER) for arg in inputs),
        *((attr, first) for attr in needed),
        *((attr, later) for attr in attrs if not _is_required(attr)),
    ]


def _is_required(item: Arg | Attr | str) -> bool:
    if isinstance(item, str) or item.no_default:
        return True
    return not (item.optional or item.has_default)


def _defaults(op: Op, placed: list[_Placed], problems: Problems) -> list[Any]:
    """An optional member before a required positional one takes None, but has no default."""
    required = [
        i
        for i, (m, way) in enumerate(placed)
        if way <= Passing.EITHER and _is_required(m)
    ]
    last = required[-1] if required else -1
    defaults: list[Any] = []
    for index, (member, passing) in enumerate(placed):
        if isinstance(member, str) or member.no_default:
            defaults.append(NO_DEFAULT)
            continue
        if index < last and member.has_default:
            _refuse_order(op, member, placed[last][0], problems)
        if index < last or passing is Passing.STARRED or _is_required(member):
            defaults.append(NO_DEFAULT)
        else:
            defaults.append(member.default if member.has_default else None)
    return defaults


def _with_keywords(op: Op) -> str:
    """Its `order` as YAML, with a `*` before the first parameter that Python would refuse."""
    assert op.order is not None
    slots, follows_default, is_keyword = [], False, False
    for slot, member in zip(op.order.slots, op.members_in(op.order)):
        if member is not None:
            is_keyword |= follows_default and _is_required(member)
            follows_default |= member.has_default and not member.no_default
        slots.append(slot._replace(passing=Passing.KEYWORD) if is_keyword else slot)
    return as_yaml(str(replace(op.order, slots=tuple(slots))))


def _refuse_order(
    op: Op, member: Arg | Attr, item: Arg | Attr | str, problems: Problems
) -> None:
    key = "signature" if op.signature else "order"
    later = item if isinstance(item, str) else item.name
    cure = f"put {later!r} first, or after a *"
    if key == "order":
        cure += ", in a 'signature'"
        if op.is_imported:
            cure += f", as in: {override_text(op, 'signature', _with_keywords(op))}"
    is_input = isinstance(member, Arg)
    problems.error(
        member.place("default") if is_input and not op.signature else op.place(key),
        f"in the {key} of {op.name}, {member.name!r} has a default but {later!r} "
        f"after it has none, which Python refuses; {cure}",
    )
