"""Shape rules as the statements of a function, for both styles that run on PyTorch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ...api import Function
from ...diagnostics import plural
from ...languages import prose
from ...languages.python.expressions import CodePrinter, Printer
from ...languages.python.layout import INDENT
from ...languages.python.literals import Field, f_string, literal
from ...languages.python.scope import Scope
from ...model.names import claim
from ...rules import TensorRule
from ...rules.resolved import terms_of
from ...rules.tree import (
    REST,
    Expression,
    Logic,
    Name,
    Wildcard,
    conjuncts,
    names_in,
)
from ..built_in import TEMPLATES
from ..templates import Templates
from .tensors import Tensors


class CheckView(NamedTuple):
    """`if FAILS: raise ERROR(MESSAGE)`, after the statement `setup` if there is one."""

    fails: str
    error: str
    message: str
    setup: str = ""


class TensorView(NamedTuple):
    """What is done with one input, once every size is known."""

    name: str
    setup: str
    check: str
    """The statement that checks one that is given. It is empty if there is nothing to check."""
    allocation: str
    may_be_none: bool
    is_parameter: bool


@functools.cache
def templates() -> Templates:
    return Templates(TEMPLATES / "rules", {})


def statements(*steps: CheckView | TensorView | str) -> str:
    """A string is a whole statement."""
    return templates().render("_steps.py.jinja", steps=steps) if steps else ""


class Helpers:
    """The functions that the statements of one file call. Calling this names one of them."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._names: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name not in self._names:
            self._names[name] = self._scope.claim(name)
        return self._names[name]

    def source(self) -> str:
        """That of those named so far."""
        if not self._names:
            return ""
        variables = {"names": self._names, "spell": self._scope.spell}
        return templates().render("_helpers.py.jinja", **variables)


class RuleSteps:
    """The steps that come before the call. `helper` and `dtype` differ between the styles."""

    def __init__(
        self,
        function: Function,
        scope: Scope,
        width: int,
        helper: Callable[[str], str],
        dtype: Callable[[str | Name], str],
    ) -> None:
        plan, rules = function.plan, function.plan.rules
        assert rules is not None
        self._function, self._plan, self._rules = function, plan, rules
        self._scope, self._width, self._helper = scope, width, helper
        self._flexible = {
            name.name
            for name in names_in(*rules.input_terms())
            if name.index is not None and not rules.attrs[name.name].is_list
        }
        self._code = CodePrinter(plan.names, rules.types, self._flexible, self._say)
        self._words = Printer(plan.names)
        self._tensors = Tensors(plan, self._code, dtype)
        self._compared = [rule for rule in rules.inputs if self._is_compared(rule)]
        terms = [*rules.conditions, *terms_of(tuple(self._compared))]
        self._used = {name.name for name in names_in(*terms)}
        if Wildcard.REST in terms:
            self._used.add(REST)
        self._sizes = {
            name: binding
            for name, binding in rules.sizes.items()
            if name in self._used or name in rules.attrs
        }

    def _say(self, name: str) -> str:
        if name in ("min", "max"):
            return self._helper(f"_{name}")
        if name == "Sequence":
            return self._scope.spell(name)
        return self._scope.builtin(name, self._function.variables)

    def _is_compared(self, rule: TensorRule) -> bool:
        """Whether its shape says more than how many sizes it has, and what they are called."""
        if rule.shape is None or rule.like or self._plan.op.takes_none(rule.arg):
            return self._plan.inputs[rule.arg.name] not in self._plan.constants
        given = {b.position for b in self._rules.sizes.values() if b.rule is rule}
        return any(
            size is not Wildcard.ANY and position not in given
            for position, size in enumerate(rule.shape)
        )

    def argument(self, variable: str) -> str:
        """What to pass for one of the plan's variables."""
        constants = self._plan.constants
        if variable not in constants or variable in self._named_constants():
            return variable
        return str(literal(constants[variable], self._scope.spell))

    def _named_constants(self) -> list[str]:
        used = {self._plan.names.get(name) for name in self._used}
        return [variable for variable in self._plan.constants if variable in used]

    def _refusal(self, fails: str, *parts: str | Field) -> CheckView:
        room = self._width - 3 * len(INDENT)
        message = f_string([f"{self._function.name}(): ", *parts], room)
        return CheckView(fails, self._say("ValueError"), message)

    def reading(self) -> Iterator[CheckView | str]:
        """Gives each name its value."""
        for variable in self._named_constants():
            yield f"{variable} = {literal(self._plan.constants[variable], self._scope.spell)}"
        blank = self._scope.unused("_")
        for rule in self._rules.inputs:
            if rank := self._rank(rule):
                yield rank
            if statement := self._tensors.read(rule, self._sizes, blank, unpack=False):
                yield statement

    def _rank(self, rule: TensorRule) -> CheckView | None:
        """Only where sizes are read by position. Comparing whole shapes covers the rest."""
        shape, name = rule.shape, self._plan.inputs[rule.arg.name]
        if shape is None or name in self._plan.constants:
            return None
        has_rest = Wildcard.REST in shape
        is_read = (
            any(binding.rule is rule for binding in self._sizes.values())
            or Wildcard.ANY in shape
            or (has_rest and REST not in self._rules.sizes)
        )
        count = len(shape) - 1 if has_rest else len(shape)
        if (not is_read and rule in self._compared) or (has_rest and not count):
            return None
        fails = f"{name}.ndim {'<' if has_rest else '!='} {count}"
        if self._plan.op.takes_none(rule.arg):
            fails = f"{name} is not None and {fails}"
        wanted = f"{'at least ' if has_rest else ''}{plural(count, 'dimension')}"
        return self._refusal(
            fails, f"{name} must have {wanted}, not ", Field(f"{name}.ndim")
        )

    def checking(self) -> Iterator[CheckView | TensorView | str]:
        """The conditions, and then the inputs' shapes, which may divide by what those guard."""
        lengths: dict[str, int] = {}
        for part in (
            part for whole in self._rules.conditions for part in conjuncts(whole)
        ):
            # Python would skip all but the first operand of an `or`, if that one holds.
            first = part.operands[0] if isinstance(part, Logic) else part
            yield from self._lengths(names_in(first), lengths)
            yield self._condition(part)
        yield from self._lengths(names_in(*terms_of(tuple(self._compared))), lengths)
        yield from map(self._tensor, self._compared)

    def _lengths(
        self, names: Collection[Name], known: dict[str, int]
    ) -> Iterator[CheckView]:
        needed: dict[str, int] = {}
        for name in names:
            if name.index is not None:
                least = -name.index if name.index < 0 else name.index + 1
                needed[name.name] = max(least, needed.get(name.name, 0))
        for key, least in needed.items():
            variable = self._plan.names[key]
            if least <= known.get(key, 0) or variable in self._plan.constants:
                continue
            known[key], length = least, f"{self._say('len')}({variable})"
            fails = f"{length} < {least}"
            if key in self._flexible:
                is_list = (
                    f"{self._say('isinstance')}({variable}, {self._say('Sequence')})"
                )
                fails = f"{is_list} and {fails}"
            complaint = f"{variable} must have at least {plural(least, 'item')}, not "
            yield self._refusal(fails, complaint, Field(length))

    def _condition(self, condition: Expression) -> str:
        plan, sizes = self._plan, self._rules.sizes
        names = dict.fromkeys(name.name for name in names_in(condition))
        tensors = {
            plan.inputs[sizes[n].rule.arg.name]: None for n in names if n in sizes
        }
        demand = f"{self._function.name}(): {self._words(condition)} must hold"
        if tensors:
            demand += f" for {prose.joined([*tensors])}"
        values = (f"{plan.names[name]}={plan.names[name]}" for name in names)
        arguments = self._code(condition), self._text(demand), *values
        return f"{self._helper('_check')}({', '.join(arguments)})"

    def _text(self, text: str) -> str:
        return f_string([text], self._width - 3 * len(INDENT) - len(","))

    def _tensor(self, rule: TensorRule) -> TensorView:
        plan, name = self._plan, self._plan.inputs[rule.arg.name]
        is_parameter = any(p.member is rule.arg for p in self._function.parameters)
        shape, setup = self._tensors.shape(rule, REST in self._rules.sizes), ""
        if rule.is_allocated and is_parameter and rule.shape:
            variable = self._scope.unused(f"{name}_shape")
            shape, setup = variable, f"{variable} = {shape}"
        if rule.shape is None:
            assert rule.like is not None
            wanted = f"of {plan.inputs[rule.like.name]}"
        else:
            wanted = self._words.shape(rule.shape)
        demand = self._text(
            f"{self._function.name}(): {name} must have the shape {wanted}"
        )
        check = ""
        if is_parameter:
            check = f"{self._helper('_check_shape')}({name}, {shape}, {demand})"
        allocation = ""
        if rule.is_allocated:
            allocation = self._tensors.new(rule, shape, self._scope.spell)
        may_be_none = plan.op.takes_none(rule.arg)
        return TensorView(name, setup, check, allocation, may_be_none, is_parameter)


def output_variables(function: Function, scope: Scope) -> tuple[list[str], list[str]]:
    """The targets that the op's outputs are assigned to, and the variables that are returned."""
    plan, taken = function.plan, function.variables
    names = {
        id(arg): claim(scope.unused(plan.fields[arg.name]), taken)
        for arg in plan.results
        if not plan.is_input(arg)
    }
    blank = scope.unused("_")
    targets = (
        [names.get(id(arg), blank) for arg in function.op.outputs] if names else []
    )
    return targets, [
        names.get(id(arg)) or plan.inputs[arg.name] for arg in plan.results
    ]
