"""The macros of all builds at once. pcpp reads their definitions and expands them."""

from __future__ import annotations

import copy
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import pcpp

from ....diagnostics import failure
from .tokens import NAME, Token

Assumptions = frozenset[tuple[Hashable, bool]]
"""What a build is taken to be: a truth value for some conditions that no flag decides."""

_PYTORCHS = re.compile(r"(STABLE_)?TORCH_LIBRARY(_FRAGMENT)?|TORCH_SELECTIVE_\w+")
"""Macros that are read as they are written, even if a header defines them."""


def contradict(some: Assumptions, others: Assumptions) -> bool:
    return any((condition, not truth) in others for condition, truth in some)


class Definition(NamedTuple):
    macro: Any
    """pcpp's, or None after `#undef`."""
    assumptions: Assumptions


class Explosion(Exception):
    """Expanding has taken more work than it was allowed."""


class _Expander(pcpp.Preprocessor):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.expand_linemacro = self.expand_countermacro = False
        self.allowance = 0
        self.pasted: set[str] = set()

    def on_error(self, file: str, line: int, message: str) -> None:
        """A wrong call stays in the expansion, where `unexpanded_calls` finds it."""

    def expand_macros(self, tokens: list[Token], *outer: Any) -> Any:
        self._spend(tokens)
        return self._spend(super().expand_macros(tokens, *outer))

    def macro_expand_args(self, macro: Any, arguments: list[list[Token]]) -> Any:
        for use, index, _ in macro.patch:
            if use == "t":
                self.pasted.update(token.value for token in arguments[index])
        return super().macro_expand_args(macro, arguments)

    def _spend(self, tokens: list[Token]) -> list[Token]:
        # Length counts too, since `#` and `##` can double one token again and again.
        self.allowance -= 1 + sum(1 + len(token.value) // 64 for token in tokens)
        if self.allowance < 0:
            raise Explosion
        return tokens


class _Choice:
    """pcpp's table of macros for one expansion. It notes the choices that it passed over."""

    def __init__(self, macros: Macros, assumptions: Assumptions) -> None:
        self._macros = macros
        self.assumptions = assumptions
        self.chosen: dict[str, Any] = {}
        self.others: list[_Choice] = []

    def __contains__(self, name: str) -> bool:
        if name not in self.chosen:
            possible = self._macros.possible(name, self.assumptions)
            defined = [each for each in possible if each.macro]
            if not defined:
                return False
            for definition in defined[1:]:
                other = _Choice(self._macros, self.assumptions | definition.assumptions)
                other.chosen = {**self.chosen, name: definition.macro}
                self.others.append(other)
            self.chosen[name] = defined[0].macro
            if len(defined) > 1:
                self.assumptions |= defined[0].assumptions
        return True

    def __getitem__(self, name: str) -> Any:
        return self.chosen[name]


class _Certain:
    """pcpp's table for a condition. A macro that builds disagree on is left as it is."""

    def __init__(self, macros: Macros, assumptions: Assumptions) -> None:
        self._macros = macros
        self._assumptions = assumptions

    def __contains__(self, name: str) -> bool:
        return self[name] is not None

    def __getitem__(self, name: str) -> Any:
        possible = self._macros.possible(name, self._assumptions)
        is_certain = len(possible) == 1 and possible[0].assumptions <= self._assumptions
        return possible[0].macro if is_certain else None


class Macros:
    """Each name may have several definitions, from different branches."""

    def __init__(self) -> None:
        self._pcpp = _Expander()
        self._definitions: dict[str, list[Definition]] = {}
        self._size = 0
        self.changes: Counter[str] = Counter()
        """How often each name has been defined or undefined."""
        self.work = 0
        """Roughly, how many tokens have been copied."""
        self.lexer = self._pcpp.lexer
        self.evaluator = self._pcpp.evaluator
        self.pasted = self._pcpp.pasted
        """The arguments that `##` has joined to others."""

    def define(self, tokens: list[Token], assumptions: Assumptions) -> bool:
        """`tokens` are what follows `#define`. Gives whether they are well formed."""
        self._pcpp.macros = {}
        try:
            self._pcpp.define(tokens)
        except IndexError:  # as for `F(a,)`
            return False
        for name, macro in self._pcpp.macros.items():
            if not _PYTORCHS.fullmatch(name):
                self._add(name, Definition(macro, assumptions))
        self._size += len(tokens)
        return bool(self._pcpp.macros) and tokens[0].type == NAME

    def undefine(self, name: str, assumptions: Assumptions) -> None:
        self._add(name, Definition(None, assumptions))

    def _add(self, name: str, new: Definition) -> None:
        old = self._definitions.get(name, ())
        kept = [each for each in old if not new.assumptions <= each.assumptions]
        self._definitions[name] = [*kept, new]
        self.changes[name] += 1

    def possible(self, name: str, assumptions: Assumptions) -> list[Definition]:
        """The definitions that such a build may have, oldest first."""
        found = []
        for definition in reversed(self._definitions.get(name, ())):
            if not contradict(definition.assumptions, assumptions):
                found.append(definition)
                if definition.assumptions <= assumptions:
                    break
        return found[::-1]

    def is_defined(self, name: str, assumptions: Assumptions) -> bool | None:
        """None if that depends on the build."""
        possible = self.possible(name, assumptions)
        answers = {each.macro is not None for each in possible}
        if len(answers) == 1 and possible[0].assumptions <= assumptions:
            return answers.pop()
        return None

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def names_behind(self, tokens: Iterable[Token]) -> set[str]:
        """The names among the tokens, and in each macro that those lead to."""
        names: set[str] = set()
        pending = list(tokens)
        while pending:
            token = pending.pop()
            if token.type == NAME and token.value not in names:
                names.add(token.value)
                for macro, _ in self._definitions.get(token.value, ()):
                    pending += macro.value if macro else ()
        return names

    def expansions(
        self, tokens: list[Token], assumptions: Assumptions
    ) -> Iterator[tuple[list[Token], Assumptions]]:
        """One for each way in which builds define the macros that the tokens use."""
        choices = [_Choice(self, assumptions)]
        while choices:
            choice = choices.pop(0)
            yield self._expanded(tokens, choice), choice.assumptions
            choices += choice.others

    def unexpanded_calls(
        self, tokens: list[Token], assumptions: Assumptions
    ) -> Iterator[Token]:
        """In an expansion, each call with wrong arguments or no closing bracket."""
        for token, following in itertools.pairwise(tokens):
            is_call = following.value == "(" and token.value in self
            if is_call and token.value not in getattr(token, "expanded_from", ()):
                possible = self.possible(token.value, assumptions)
                if any(definition.macro for definition in possible):
                    yield token

    def certain_expansion(
        self, tokens: list[Token], assumptions: Assumptions
    ) -> list[Token]:
        return self._expanded(tokens, _Certain(self, assumptions))

    def _expanded(self, tokens: list[Token], table: _Choice | _Certain) -> list[Token]:
        first = next((token for token in tokens if token.value in self), None)
        if first is None:
            return tokens
        allowance = 100_000 + 20 * (self._size + len(tokens))
        self._pcpp.macros, self._pcpp.allowance = table, allowance
        try:
            result: list[Token] = self._pcpp.expand_macros(list(map(copy.copy, tokens)))
        except (Explosion, RecursionError):
            message = f"the macro {first.value} expands without end, or to far too much"
            raise failure(message, first.place) from None
        self.work += allowance - self._pcpp.allowance
        return result
