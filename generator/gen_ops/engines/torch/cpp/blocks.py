"""Finds the `def` calls of `TORCH_LIBRARY` blocks, in code whose macros are expanded."""

from __future__ import annotations

import re
from typing import NamedTuple

from .tokens import NAME, Token, spelled

_OPENER = re.compile(r"\w*TORCH_LIBRARY(_FRAGMENT|_EXPAND)*")


class Block(NamedTuple):
    """Where a reading stands within a block."""

    opener: Token
    namespace: tuple[Token, ...]
    variable: str
    braces: int = 0
    """How many are open."""
    brackets: int | None = None
    """How many are open in a chain such as `m.def(...).def(...)`; None outside one."""


class Def(NamedTuple):
    block: Block
    argument: list[Token]
    """The first one."""
    start: Token
    """Where the call starts, or the call of the macro that holds it."""
    comment: str


def _first_argument(tokens: list[Token], start: int) -> list[Token]:
    depth = 0
    for index in range(start, len(tokens)):
        value = tokens[index].value
        depth += (value in ("(", "{", "[")) - (value in (")", "}", "]"))
        if depth < 0 or (not depth and value in (",", ";")):
            return tokens[start:index]
    return tokens[start:]


class Scanner:
    """Gathers defs, and the places where there may be some that it cannot see."""

    def __init__(self) -> None:
        self.defs: list[Def] = []
        self.doubts: list[tuple[Token, str]] = []

    def unclosed(self, block: Block) -> None:
        message = "this block is never closed, so some of its defs may be missing"
        self.doubts.append((block.opener, message))

    def too_varied(self, start: Token) -> None:
        message = (
            "builds differ here in too many ways to read them all; give -D or -U for some "
            "of the conditions"
        )
        self.doubts.append((start, message))

    def unexpanded(self, call: Token) -> None:
        message = (
            f"{call.value} cannot be expanded here, so any defs in it are left out; check "
            "its arguments and brackets"
        )
        self.doubts.append((call, message))

    def scan(
        self, tokens: list[Token], block: Block | None, first: Token
    ) -> Block | None:
        """Reads a statement that starts with `first` as written. Gives the block after it."""
        words = [token.value for token in tokens] + [""] * 3
        before, count = block, len(self.defs)
        for at, token in enumerate(tokens):
            if words[at + 1] == "(" and _OPENER.fullmatch(token.value):
                block = _opened(tokens, at, block)
            elif block and (block.braces or token.value == "{"):
                self._note(tokens, words, at, block, first)
                block = _advanced(block, words, at)
        # The comment above a macro that makes several defs describes none of them.
        if before and len(self.defs) == count + 1 and self.defs[-1].start is first:
            last = self.defs[-1]
            self.defs[-1] = last._replace(comment=last.comment or first.comment)
        return block

    def _note(
        self, tokens: list[Token], words: list[str], at: int, block: Block, first: Token
    ) -> None:
        token, previous = tokens[at], words[at - 1]
        if words[at : at + 3] == [".", "def", "("]:
            is_direct = _is_library(block, words, at - 1)
            if is_direct or block.brackets == 0:
                head = tokens[at - 1] if is_direct else token
                start = first if token.is_from_macro else head
                argument = _first_argument(tokens, at + 3)
                self.defs.append(Def(block, argument, start, head.comment))
        elif _is_library(block, words, at):
            is_argument = previous in ("(", ",") and words[at + 1] in (")", ",")
            if is_argument and not block.brackets:
                message = (
                    f"{token.value} is passed to a function or an unknown macro here, so "
                    "any defs in that are left out"
                )
                self.doubts.append((first if token.is_from_macro else token, message))


def _opened(tokens: list[Token], at: int, block: Block | None) -> Block | None:
    namespace = _first_argument(tokens, at + 2)
    variable = _first_argument(tokens, at + 3 + len(namespace))
    if not namespace or len(variable) != 1 or variable[0].type != NAME:
        return block
    return Block(tokens[at], tuple(namespace), spelled(variable))


def _is_library(block: Block, words: list[str], at: int) -> bool:
    """Whether a word is the block's variable, and no member of something else."""
    return words[at] == block.variable and words[at - 1] not in (".", "->")


def _advanced(block: Block, words: list[str], at: int) -> Block | None:
    """The block after one more token; None if that closes it."""
    word, brackets = words[at], block.brackets
    if word in ("{", "}"):
        block = block._replace(braces=block.braces + (1 if word == "{" else -1))
        return block if block.braces else None
    if _is_library(block, words, at) and words[at + 1] == ".":
        brackets = 0 if words[at + 2] in ("def", "impl") else brackets or None
    elif brackets is not None:
        if word in ("(", ")"):
            brackets = max(0, brackets + (1 if word == "(" else -1))
        elif not brackets and word not in (".", "def", "impl"):
            brackets = None  # as at `.class_<C>("C")`, whose defs are methods
    return block if brackets == block.brackets else block._replace(brackets=brackets)
