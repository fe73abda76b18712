"""One name under which an op can be called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .clashes import Claim
from .plans import CallPlan
from .signatures import Parameter


@dataclass(frozen=True, slots=True)
class Function(Claim):
    """One name under which an op can be called: its function, or an alias."""

    parameters: tuple[Parameter, ...]
    """In Python's order."""
    plan: CallPlan
    written: str
    """The name as the definition has it."""
    extra: Mapping[str, Any]
    """The `x-` keys of its op and its endpoint."""

    @property
    def parameter_extra(self) -> dict[str, Mapping[str, Any]]:
        """The `x-` keys of each parameter, by its name."""
        return {p.name: p.member.extra if p.member else {} for p in self.parameters}

    @property
    def variables(self) -> set[str]:
        """Its parameters, and the other names that its plan gives a value."""
        plan = self.plan
        names = {parameter.name for parameter in self.parameters}
        return names.union(
            plan.inputs.values(), plan.attrs.values(), plan.names.values()
        )

    def parameter_for(self, role: str) -> str | None:
        """The name of the first parameter that has this role."""
        return next((p.name for p in self.parameters if p.role == role), None)


def implementer(functions: Sequence[Function]) -> Function:
    """Of an op's functions, the one that its deprecated aliases call."""
    return next((each for each in functions if not each.deprecated), functions[0])


def is_forwarder(function: Function, functions: Sequence[Function]) -> bool:
    return function.deprecated and not implementer(functions).deprecated
