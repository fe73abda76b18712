"""Tells whether an `#if` is true, false, or left open by the flags."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from .macros import Assumptions, Macros
from .outline import Directive
from .tokens import INTEGER, NAME, Token, solid, spelled

_ONE_DEFINED = re.compile(r"(!?)defined(?:\((\w+)\)|(\w+))")


def identify(head: Directive, macros: Macros) -> tuple[Hashable, bool]:
    """A condition, and the truth value that takes the branch.

    `#ifdef A` and `#if !defined(A)` have the same condition, until `A` is changed.
    """
    tokens, name = solid(head.rest), head.name.value
    text, wanted = spelled(tokens), not name.endswith("ndef")
    if name.endswith("def"):
        text = f"defined {text}"
    elif match := _ONE_DEFINED.fullmatch(text):
        text, wanted = f"defined {match[2] or match[3]}", not match[1]
    return (text, sum(macros.changes[token.value] for token in tokens)), wanted


def decide(head: Directive, macros: Macros, assumptions: Assumptions) -> bool | None:
    """Whether its branch is taken, or None if that depends on the build."""
    tokens, name = solid(head.rest), head.name.value
    if name == "else":
        return True
    condition, wanted = identify(head, macros)
    for truth in (True, False):
        if (condition, truth) in assumptions:
            return truth == wanted
    if name.endswith("def"):
        is_defined = macros.is_defined(spelled(tokens[:1]), assumptions)
        return None if is_defined is None else is_defined == wanted
    tokens = list(_without_defined(tokens, macros, assumptions))
    tokens = solid(macros.certain_expansion(tokens, assumptions))
    known = [
        _known(token, macros, assumptions)
        for token in _without_defined(tokens, macros, assumptions)
    ]
    return _truth(known, macros)


def _stand_in(token: Token, truth: bool | None) -> Token:
    kind, value = (NAME, "<unknown>") if truth is None else (INTEGER, str(int(truth)))
    return Token(kind, value, token.file, token.offset)


def _without_defined(
    tokens: list[Token], macros: Macros, assumptions: Assumptions
) -> Iterator[Token]:
    rest = iter(tokens)
    for token in rest:
        if token.value == "defined":
            name = next(rest, token)
            if name.value == "(":
                name, _ = next(rest, token), next(rest, None)
            token = _stand_in(token, macros.is_defined(name.value, assumptions))
        yield token


def _known(token: Token, macros: Macros, assumptions: Assumptions) -> Token:
    if token.value in ("true", "false"):
        return _stand_in(token, token.value == "true")
    if token.type == NAME and macros.is_defined(token.value, assumptions) is False:
        return _stand_in(token, False)
    return token


def _split(tokens: list[Token], sign: str) -> list[list[Token]]:
    """At each `sign` that is outside brackets."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.value == "(") - (token.value == ")")
        if token.value == sign and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _truth(tokens: list[Token], macros: Macros) -> bool | None:
    """pcpp needs every value, but `0 && UNKNOWN` is false whatever the build is."""
    if all(token.type != NAME for token in tokens):
        try:
            return bool(macros.evaluator(tokens).value())
        except Exception:  # noqa: BLE001 - pcpp passes on whatever Python raised
            return None
    if len(_split(tokens, "?")) > 1:
        return None
    for sign, decisive in (("||", True), ("&&", False)):
        if len(parts := _split(tokens, sign)) > 1:
            truths = {_truth(part, macros) for part in parts}
            if decisive in truths:
                return decisive
            return None if None in truths else not decisive
    is_negated = tokens[0].value == "!"
    group = tokens[1:] if is_negated else tokens
    # The first `)` that leaves no bracket open must be the last token.
    if group[0].value == "(" and _split(group, ")")[1:] == [[]]:
        truth = _truth(group[1:-1], macros)
        return None if truth is None else truth != is_negated
    return None
