"""Walks through a source as every build that the flags allow would see it.

A preprocessor takes one branch of each `#if`. Here the reading splits at an `#if` that
the flags leave open, and readings that have come to the same state are joined again.
So a schema, a brace or a macro of one branch is never mixed with that of another.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ....diagnostics import failure, real
from .blocks import Block, Scanner
from .conditions import decide, identify
from .headers import Headers
from .macros import Assumptions, Macros, contradict
from .outline import Code, Conditional, Directive, Node, guarded
from .tokens import STRING, File, Token, solid, spelled

_MAX_DEPTH = 100
_MAX_VARIANTS = 32
"""How many builds are told apart within one statement."""
_MAX_GUARDED_READS = 4
"""A header with a guard is read again only for builds that have not included it yet."""


class _State(NamedTuple):
    block: Block | None = None
    unfinished: tuple[Token, ...] = ()
    """The start of a statement that a directive has interrupted."""


_Readings = dict[_State, Assumptions]


class Walk:
    """Gives the statements of one source and its headers to a scanner."""

    def __init__(self, macros: Macros, headers: Headers, scanner: Scanner) -> None:
        self._macros = macros
        self._headers = headers
        self._scanner = scanner
        self._once: dict[Path, list[Assumptions]] = {}
        self._reads: Counter[File] = Counter()
        self._depth = 0
        self._work = 0
        self._allowance = 500_000

    def run(self, file: File) -> None:
        none: Assumptions = frozenset()
        try:
            readings = self._file(file, {_State(): none}, none)
        except RecursionError:
            message = "its #if or #include lines are nested too deeply"
            raise failure(message, file.place(0)) from None
        blocks = [
            block
            for (block, rest), assumptions in readings.items()
            for block, _ in self._statement(list(rest), block, assumptions)
        ]
        if blocks[0] and all(blocks):
            self._scanner.unclosed(blocks[0])

    def _file(self, file: File, readings: _Readings, shared: Assumptions) -> _Readings:
        nodes = self._headers.outline_of(file)
        once = self._once.get(real(file.path), [])
        if (
            any(earlier <= shared for earlier in once)
            or len(once) >= _MAX_GUARDED_READS
        ):
            return readings
        if guard := guarded(nodes):
            name, nodes = guard
            is_defined = self._macros.is_defined(name, shared)
            is_worn = is_defined is None and self._reads[file] >= _MAX_GUARDED_READS
            if is_defined or is_worn:
                return readings
        if not self._reads[file]:
            self._allowance += 100 * len(file.text)
        self._reads[file] += 1
        self._work += 200 + len(file.text)
        return self._nodes(nodes, readings, shared)

    def _nodes(
        self, nodes: list[Node], readings: _Readings, shared: Assumptions
    ) -> _Readings:
        """`shared` is what the branches around these nodes assume."""
        for node in nodes:
            if isinstance(node, Conditional):
                readings = self._joined(self._branches(node, readings, shared), shared)
            elif isinstance(node, Code):
                readings = self._code(node, readings, shared)
            elif node.name.value in ("include", "import"):
                readings = self._include(node, readings, shared)
            elif node.name.value == "define":
                self._macros.define(node.rest, shared)
            elif node.name.value == "undef":
                self._macros.undefine(spelled(node.rest[:1]), shared)
            elif node.name.value == "pragma" and spelled(node.rest) == "once":
                self._once.setdefault(real(node.name.file.path), []).append(shared)
        return readings

    def _branches(
        self, node: Conditional, readings: _Readings, shared: Assumptions
    ) -> Iterator[tuple[_State, Assumptions]]:
        # All are decided first, since a branch may define a macro that a later one tests.
        taken: list[tuple[list[Node], Assumptions]] = []
        for head, body in node.branches:
            truth = decide(head, self._macros, shared)
            if truth:
                taken.append((body, shared))
                break
            if truth is None:
                condition, wanted = identify(head, self._macros)
                taken.append((body, shared | {(condition, wanted)}))
                shared |= {(condition, not wanted)}
        else:
            taken.append(([], shared))
        for body, assumed in taken:
            entering = {
                state: assumptions | assumed
                for state, assumptions in readings.items()
                if not contradict(assumptions, assumed)
            }
            yield from self._nodes(body, entering, assumed).items()

    def _joined(
        self, readings: Iterable[tuple[_State, Assumptions]], shared: Assumptions
    ) -> _Readings:
        joined: _Readings = {}
        for state, assumptions in readings:
            joined[state] = joined.get(state, assumptions) & assumptions
        if len(joined) == 1:
            return dict.fromkeys(joined, shared)
        for block, unfinished in list(joined)[_MAX_VARIANTS:]:
            del joined[_State(block, unfinished)]
            if block:
                self._scanner.too_varied(unfinished[0] if unfinished else block.opener)
        return joined

    def _include(
        self, node: Directive, readings: _Readings, shared: Assumptions
    ) -> _Readings:
        if node.rest and node.rest[0].type != STRING and node.rest[0].value != "<":
            expansions = self._macros.expansions(node.rest, shared)
            variants = list(itertools.islice(expansions, _MAX_VARIANTS))
        else:
            variants = [(node.rest, shared)]
        for tokens, assumptions in variants:
            if file := self._headers.find(spelled(tokens).strip(), node.name.file):
                self._check_work(node.name)
                if self._depth >= _MAX_DEPTH:
                    name = file.path.name
                    message = f"{name} is included without end; give it `#pragma once`"
                    raise failure(message, node.name.place)
                self._depth += 1
                readings = self._file(file, readings, assumptions)
                self._depth -= 1
                if node.name.value == "import":
                    self._once.setdefault(real(file.path), []).append(assumptions)
        return readings

    def _check_work(self, token: Token) -> None:
        if self._work + self._macros.work > self._allowance:
            message = "the includes and macros up to here expand to far too much"
            raise failure(message, token.place)

    def _code(self, code: Code, readings: _Readings, shared: Assumptions) -> _Readings:
        results = []
        for state, assumptions in readings.items():
            *statements, rest = self._statements([list(state.unfinished), *code.lines])
            current = {_State(state.block): assumptions}
            for tokens in statements:
                following = [
                    (_State(block), assumed)
                    for before, known in current.items()
                    for block, assumed in self._statement(tokens, before.block, known)
                ]
                current = self._joined(following, assumptions)
            results += [(_State(s.block, tuple(rest)), a) for s, a in current.items()]
        return self._joined(results, shared)

    def _statements(self, lines: list[list[Token]]) -> Iterator[list[Token]]:
        """Runs of lines that split no call of a macro. The last one is what is left over.

        They are kept short, because pcpp's time grows with the square of their length.
        """
        tokens: list[Token] = []
        callees: list[str] = []
        last = ""
        for line in lines:
            tokens += line
            for token in solid(line):
                if token.value == "(":
                    callees.append(last)
                elif token.value == ")" and callees:
                    callees.pop()
                last = token.value
            if callees:
                # A bracket that is never closed must not swallow the rest of the file.
                is_whole = last == ";" and not any(c in self._macros for c in callees)
            else:
                is_whole = last in (";", "{", "}", ")", ",")
            if is_whole and tokens:
                yield tokens
                tokens, callees = [], []
        # A macro at the end must be expanded before the next directive can change it.
        if not callees and last in self._macros:
            yield tokens
            tokens = []
        yield tokens

    def _statement(
        self, tokens: list[Token], block: Block | None, assumptions: Assumptions
    ) -> Iterator[tuple[Block | None, Assumptions]]:
        # Kernels have large macros, which are expanded only if they may open a block.
        if not tokens or not (
            block or any("LIBRARY" in n for n in self._macros.names_behind(tokens))
        ):
            yield block, assumptions
            return
        expansions = self._macros.expansions(tokens, assumptions)
        for expanded, assumed in itertools.islice(expansions, _MAX_VARIANTS):
            self._check_work(tokens[0])
            expanded = solid(expanded)
            for call in self._macros.unexpanded_calls(expanded, assumed):
                self._scanner.unexpanded(call)
            yield self._scanner.scan(expanded, block, tokens[0]), assumed
        if next(expansions, None):
            self._scanner.too_varied(tokens[0])
