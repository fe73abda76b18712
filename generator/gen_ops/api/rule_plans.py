"""Adds shape rules to a call plan, or refuses those that an output cannot carry out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..diagnostics import Problems
from ..languages.python.names import identifier
from ..model import Attr, Op
from ..model.names import claim
from ..rules import Rules
from ..rules.tree import REST
from .plans import CallPlan


def with_rules(
    plan: CallPlan, rules: Rules, added: Mapping[str, str], taken: set[str]
) -> CallPlan:
    """`added` has the name of each parameter that the rules add, and `taken` all names."""
    names = {name: plan.attrs[attr.name] for name, attr in rules.attrs.items()}
    names.update(added)
    for name in {**rules.sizes, **rules.kernel_sizes}:
        if name not in names:
            wanted = "batch" if name == REST else identifier(name)
            names[name] = claim(wanted, taken)
    worked_out = {names[name] for name in rules.sizes}
    worked_out.update(plan.inputs[r.arg.name] for r in rules.inputs if r.is_allocated)
    constants = {}
    for member in rules.settled:
        variable = (plan.attrs if isinstance(member, Attr) else plan.inputs)[
            member.name
        ]
        if variable not in worked_out:
            constants[variable] = member.default if member.has_default else None
    return replace(plan, rules=rules, names=names, constants=constants)


def refuse_changes_to_the_call(op: Op, rules: Rules, problems: Problems) -> None:
    """For an output that can put rules into its docs, but cannot carry them out."""
    found = [
        (rule.arg.place("like"), f"allocate {rule.arg.name!r}")
        for rule in rules.inputs
        if rule.is_allocated
    ]
    if op.returns is not None:
        found.append((op.place("returns"), "honour 'returns'"))
    if names := [*rules.added, *(member.name for member in rules.settled)]:
        listed = ", ".join(map(repr, names))
        found.append((op.place("signature"), f"add or leave out {listed}"))
    for place, deed in found:
        problems.error(
            place,
            f"only a wrapper for PyTorch can {deed}; for any other, shapes and checks "
            "go into the docs, and the call stays as it is",
        )
