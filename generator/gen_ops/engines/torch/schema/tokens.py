"""Splits a schema into tokens as PyTorch does, whose lexer is TorchScript's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

NAME, NUMBER, STRING, END = "a name", "a number", "a string", "the end"
_LINE_BREAK = "a line break"

DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
HEXADECIMAL = r"0[xX](?:[\da-fA-F]+\.?[\da-fA-F]*|\.[\da-fA-F]+)(?:[pP][+-]?\d+)?"
_TOKEN = re.compile(
    r"(?P<space>(?:\s|\\\n|#(?! type:)[^\n]*)+)"
    rf"|(?P<number>(?:{HEXADECIMAL}|{DECIMAL})j?)"
    r"|(?P<name>[A-Za-z_]\w*)"
    r"""|(?P<string>(?P<long>'{3}|"{3})(?:\\.|[^\\])*?(?P=long)"""
    r"""|(?!'{3}|"{3})(?P<short>['"])(?:\\.|[^\\\n])*?(?P=short))"""
    r"|->|\.\.\.|.",
    re.ASCII | re.DOTALL,
)
_KINDS = {"number": NUMBER, "name": NAME, "string": STRING}
_KEYWORD = re.compile(
    "Ellipsis|False|None|NoneType|True|and|as|assert|break|class|continue|def|del|elif"
    "|else|for|global|if|import|in|is|not|or|pass|raise|return|while|with"
)


class SchemaError(Exception):
    """Why PyTorch would refuse a schema, and how many characters into it."""

    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


class Token(NamedTuple):
    kind: str
    """For a keyword or a sign, its text."""
    text: str
    offset: int


def _breaks(space: str) -> bool:
    return "\n" in space.replace("\\\n", "")


def _tokens(text: str) -> Iterator[Token]:
    depth = 0
    for match in _TOKEN.finditer(text):
        word, start = match[0], match.start()
        if match.lastgroup != "space":
            depth += (word in ("(", "[")) - (word in (")", "]"))
            kind = _KINDS.get(match.lastgroup or "", word)
            yield Token(word if _KEYWORD.fullmatch(word) else kind, word, start)
        elif not depth and 0 < start and match.end() < len(text) and _breaks(word):
            yield Token(_LINE_BREAK, "", start)
    yield Token(END, "", len(text.rstrip()))


class Tokens:
    """A schema's tokens, with a position among them."""

    def __init__(self, text: str) -> None:
        self._rest = [*_tokens(text)][::-1]

    @property
    def next(self) -> Token:
        return self._rest[-1]

    def start_with(self, *kinds: str) -> bool:
        return kinds == tuple(t.kind for t in self._rest[: -len(kinds) - 1 : -1])

    def skip(self, kind: str) -> bool:
        """Takes the next token if it is of that kind."""
        if self.next.kind != kind:
            return False
        self._rest.pop()
        return True

    def take(self, kind: str, wanted: str = "") -> Token:
        token = self.next
        if self.skip(kind):
            return token
        found = repr(token.text) if token.text else token.kind
        if _KEYWORD.fullmatch(token.text):
            found = f"the keyword {found}"
        raise self.error(f"expected {wanted or kind} but found {found}")

    def error(self, reason: str) -> SchemaError:
        return SchemaError(reason, self.next.offset)
