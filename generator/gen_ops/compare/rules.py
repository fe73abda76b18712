"""Whether calls that met an op's old shape rules meet its new ones, and get the same."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..api import ApiOptions, CallPlan, Function
from ..api.rule_notes import RuleNotes
from ..diagnostics import Place
from ..languages.python.expressions import Printer, subscript
from ..model import Attr, Op
from ..rules import DTypeOf, Rules, TensorRule
from ..rules.tree import Name, Wildcard, conjuncts
from .changes import CALLERS, SAFE, Change, shown


class _Statement(NamedTuple):
    words: str
    place: Place | None


def rule_changes(old: Function, new: Function, options: ApiOptions) -> Iterator[Change]:
    """Rules that are not carried out only change the docs."""
    key, harmful = old.op.key, CALLERS if options.runs_rules else SAFE
    before, after = (_Rules(f.plan, options.has_kernels) for f in (old, new))
    gained = new_demands(old, new, options.has_kernels)
    lost = {s.words for term, s in before.demands.items() if term not in after.demands}
    for words, place in gained:
        yield Change(key, harmful, f"now requires {words}", place, (words,))
    for words in [] if gained else sorted(lost):
        yield Change(key, SAFE, f"no longer requires {words}", new.place, (words,))
    if options.has_kernels:  # `kernels.py` compares their outputs
        return
    for subject in {**before.supplies, **after.supplies}:
        was, now = before.supplies.get(subject), after.supplies.get(subject)
        if was and now and was[0] != now[0]:
            message = f"{subject} changed from {was[1].words} to {now[1].words}"
            yield Change(key, harmful, message, now[1].place, (subject,))
        elif not was and now:
            message = f"{subject} is now {now[1].words}"
            yield Change(key, SAFE, message, now[1].place, (subject,))
        elif was and not now:
            message = f"{subject} is no longer {was[1].words}"
            # Compiled code needs the fake kernel, and a changed parameter has its own line.
            verdict = harmful if subject.startswith("the output") else SAFE
            yield Change(key, verdict, message, new.place, (subject,))


def new_demands(old: Function, new: Function, by_position: bool) -> list[_Statement]:
    """What a call of `new` must meet, and one of `old` need not."""
    before, after = (_Rules(f.plan, by_position).demands for f in (old, new))
    gained = {statement for term, statement in after.items() if term not in before}
    return sorted(gained, key=lambda statement: statement.words)


def input_labels(op: Op, by_position: bool) -> dict[str, str]:
    """What stands for each input in a term. A kernel's may be renamed, but not moved."""
    return {a.name: f"#{i}" if by_position else a.name for i, a in enumerate(op.inputs)}


def size_sources(rules: Rules, labels: Mapping[str, str]) -> dict[str, str]:
    """Where each size is read, such as `x[-1]`."""
    return {
        name: f"{labels[rule.arg.name]}[{subscript(rule.shape or (), position)}]"
        for name, (rule, position) in rules.sizes.items()
    }


class _Rules:
    """In terms that stay the same when a size is renamed, since each is named by its source."""

    def __init__(self, plan: CallPlan, by_position: bool) -> None:
        self.demands: dict[str, _Statement] = {}
        self.supplies: dict[str, tuple[str, _Statement]] = {}
        if plan.rules is None:
            return
        self._plan, rules = plan, plan.rules
        self._labels = input_labels(plan.op, by_position)
        self._sources = size_sources(rules, self._labels)
        self._term, self._words = Printer(self._sources), Printer(plan.names)
        for rule in rules.inputs:
            self._demand_shape(rule)
        for part in (part for whole in rules.conditions for part in conjuncts(whole)):
            statement = _Statement(self._words(part), plan.op.place("checks"))
            self.demands[self._term(part)] = statement
        for rule in (*(r for r in rules.inputs if r.is_allocated), *rules.outputs):
            self._supply_tensor(rule, rules)
        self._supply_values(rules)

    def _demand_shape(self, rule: TensorRule) -> None:
        name, shape = self._labels[rule.arg.name], rule.shape
        subject = f"{self._plan.inputs[rule.arg.name]} to have the shape"
        if shape is None:
            if rule.like:
                words = f"{subject} of {self._plan.inputs[rule.like.name]}"
                self.demands[f"{name} like {self._labels[rule.like.name]}"] = (
                    _Statement(words, rule.arg.place("like"))
                )
            return
        statement = _Statement(
            f"{subject} {self._words.shape(shape)}", rule.arg.place("shape")
        )
        sizes = [size for size in shape if size is not Wildcard.REST]
        terms = [f"rank({name}) >= {least + 1}" for least in range(len(sizes))]
        if len(sizes) == len(shape):
            terms.append(f"rank({name}) == {len(shape)}")
        for position, size in enumerate(shape):
            own = f"{name}[{subscript(shape, position)}]"
            if size is Wildcard.REST:
                size = Name(size.value)
            if not isinstance(size, Wildcard) and self._term(size) not in (own, "..."):
                terms.append(" == ".join(sorted([own, self._term(size)])))
        self.demands.update(dict.fromkeys(terms, statement))

    def _supply_tensor(self, rule: TensorRule, rules: Rules) -> None:
        arg, dtype = rule.arg, rule.dtype
        if rule.like is None:
            return
        shape = [
            (
                self._sources.get(size.value)
                if isinstance(size, Wildcard)
                else self._term(size)
            )
            for size in rule.shape or ()
        ]
        held = dtype.arg.name if isinstance(dtype, DTypeOf) else dtype
        term = repr((rule.shape is None, shape, rule.like.name, held, arg.fill))
        notes = RuleNotes(rules, self._plan.inputs, self._plan.names)
        words = f"\"{' '.join(notes.of_tensor(arg, False))}\""
        subject = f"the {'allocated' if rule.is_allocated else 'output'} {arg.name}"
        self.supplies[subject] = term, _Statement(words, arg.place("like"))

    def _supply_values(self, rules: Rules) -> None:
        plan = self._plan
        sources = {plan.names[name]: term for name, term in self._sources.items()}
        for attr in (member for member in rules.settled if isinstance(member, Attr)):
            variable = plan.attrs[attr.name]
            term = sources.get(variable) or shown(plan.constants[variable])
            words = term.replace("[", ".shape[") if variable in sources else term
            statement = _Statement(words, attr.place("default"))
            self.supplies[f"the value passed for {attr.name}"] = term, statement
