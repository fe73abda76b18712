"""Finds values' shapes when they are asked for, and at a cost that is linear in all."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from ...runtime.toolkit import ANY
from . import facts, inference, schemas
from .facts import Fact
from .structure import Step, Value

# Their shapes never depend on a constant's numbers, so `x * 2` is answered as `x * 3` was.
_BROADCASTING = frozenset(
    {"Add", "Sub", "Mul", "Div", "Mod", "Pow", "Max", "Min", "Where", "Equal"}
    | {"Less", "LessOrEqual", "Greater", "GreaterOrEqual"}
)


class Shapes:
    """Goes through `steps` in the order of the calls, no further than it must."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._done = 0
        self._facts: dict[Value, Fact] = {}
        self._mistakes: dict[Value, str] = {}
        self._answers: dict[Hashable, list[Fact]] = {}

    def fact_of(self, value: Value) -> Fact:
        fact = self._facts.get(value)
        if fact is not None:
            return fact
        if value._is_computed:
            while self._done <= value._position:
                self._infer(self._steps[self._done])
                self._done += 1
        elif value._constant is not None:
            self._facts[value] = facts.of_constant(value._constant)
        else:
            self._facts[value] = _as_stated(value, Fact())
        return self._facts[value]

    def checked_fact_of(self, value: Value) -> Fact:
        """Raises ValueError if a node that the value depends on cannot be right."""
        fact = self.fact_of(value)
        if value in self._mistakes:
            raise ValueError(self._mistakes[value])
        return fact

    def forget(self, value: Value) -> None:
        """Drops what may have followed from its earlier type."""
        if value in self._facts:
            while self._done > value._position:
                self._done -= 1
                for output in self._steps[self._done].outputs:
                    del self._facts[output]
                    self._mistakes.pop(output, None)
            self._facts.pop(value, None)

    def _question(self, step: Step) -> Hashable:
        """Equal for steps that must have the same answer. None if one has a subgraph."""
        if step.bodies or step.captured is not None:
            return None
        inputs: list[Any] = [
            None if v is None else self.fact_of(v) for v in step.inputs
        ]
        if step.spec.name in _BROADCASTING and not all(f and f.items for f in inputs):
            inputs = [fact and fact[:2] for fact in inputs]
        attributes = [a.SerializeToString() for a in step.attributes]
        return step.spec, len(step.outputs), len(step.optional), *attributes, *inputs

    def _infer(self, step: Step) -> None:
        question = self._question(step)
        found = self._answers.get(question)
        if found is None:
            try:
                found = self._ask(step)
                if question is not None:
                    self._answers[question] = found
            except ValueError as error:
                found = [Fact()] * len(step.outputs)
                if question is not None:
                    self._blame(step, error)
        if self._mistakes:
            for operand in filter(self._mistakes.__contains__, reversed(step.operands)):
                self._mistakes.update(
                    dict.fromkeys(step.outputs, self._mistakes[operand])
                )
        for value, fact in zip(step.outputs, found):
            is_whole = value._stated is None and fact.dtype == value.dtype
            self._facts[value] = fact if is_whole else _as_stated(value, fact)

    def _ask(self, step: Step) -> list[Fact]:
        if len(step.bodies) == 2 and schemas.key_of(step.spec) == "If":
            branches = (map(self.fact_of, b.outputs) for b in step.bodies.values())
            return list(map(_either, *branches))
        return inference.outputs_of(step, self.fact_of)

    def _blame(self, step: Step, error: ValueError) -> None:
        inputs = list(map(self.fact_of, step.operands))
        # Without these, some ops fail though they are right.
        if all(fact.dtype != ANY and fact.shape is not None for fact in inputs):
            message = describe_mistake(step, inputs, error)
            self._mistakes.update(dict.fromkeys(step.outputs, message))


def describe_mistake(step: Step, inputs: Sequence[Fact], error: object) -> str:
    shown = ", ".join(
        fact.dtype + ("" if fact.shape is None else f" {list(fact.shape)}")
        for fact in inputs
    )
    call = f"{step.spec.function}({shown})"
    return f"{step.place}: the model is not valid at {call}: {error}"


def _as_stated(value: Value, found: Fact) -> Fact:
    stated = (
        Fact(value.dtype) if value._stated is None else facts.of_type(value._stated)
    )
    dtype = found.dtype if stated.dtype == ANY else stated.dtype
    shape = facts.merged(stated.shape, found.shape)
    is_as_found = (dtype, shape) == (found.dtype, found.shape)
    return found if is_as_found else Fact(dtype, shape)


def _either(first: Fact, second: Fact) -> Fact:
    dtype = second.dtype if first.dtype == ANY else first.dtype
    a, b = first.shape, second.shape
    if a is None or b is None or len(a) != len(b):
        return Fact(dtype)
    return Fact(dtype, tuple([x if x == y else None for x, y in zip(a, b)]))
