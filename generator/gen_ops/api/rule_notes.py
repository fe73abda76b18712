"""What docs say about shape rules, in Markdown."""

from __future__ import annotations

from collections.abc import Mapping

from ..languages import prose
from ..languages.python.expressions import Printer
from ..model import Arg, DType
from ..rules import DTypeOf, Rules, TensorRule


class RuleNotes:
    def __init__(
        self, rules: Rules | None, inputs: Mapping[str, str], names: Mapping[str, str]
    ) -> None:
        """`inputs` and `names` give the language's names for inputs and for those in rules."""
        self._rules, self._inputs, self._print = rules, inputs, Printer(names)

    def of_op(self) -> list[str]:
        conditions = self._rules.conditions if self._rules else ()
        texts = [f"`{self._print(condition)}`" for condition in conditions]
        return [f"Requires {prose.joined(texts)}."] if texts else []

    def of_tensor(self, arg: Arg, is_parameter: bool) -> list[str]:
        rule = self._rules and self._rules.of(arg)
        if not rule:
            return []
        notes = []
        if rule.shape is not None:
            notes.append(f"Of shape `{self._print.shape(rule.shape)}`.")
        elif rule.like and rule.dtype is None and not is_parameter:
            like = self._inputs[rule.like.name]
            return [f"Has the shape, dtype and device of `{like}`.", *_fill(arg)]
        elif rule.like:
            notes.append(f"Has the shape of `{self._inputs[rule.like.name]}`.")
        if is_parameter and not rule.is_allocated:
            return notes
        traits = self._traits(rule)
        if is_parameter:
            notes.append(f"If it is `None`, it is allocated with {traits}.")
        elif traits:
            notes.append(f"Has {traits}.")
        return notes + _fill(arg)

    def _traits(self, rule: TensorRule) -> str:
        like, dtype = rule.like and f"`{self._inputs[rule.like.name]}`", rule.dtype
        if dtype is None:
            return f"the dtype and device of {like}" if like else ""
        if rule.arg.dtype is None:  # its type gives the dtype, and has its own note
            return f"the device of {like}"
        if isinstance(dtype, DTypeOf):
            own = f"the dtype of `{self._inputs[dtype.arg.name]}`"
        else:
            own = f"the dtype `{dtype if isinstance(dtype, DType) else self._print(dtype)}`"
        return f"{own} and the device of {like}" if like else own


def _fill(arg: Arg) -> list[str]:
    return [] if arg.fill is None else [f"A new one starts as `{arg.fill}`."]
