"""Splits C++ into lines of tokens, each of which knows its place."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ....diagnostics import Place, Source, display, failure

NAME, SPACE, STRING, INTEGER = "CPP_ID", "CPP_WS", "CPP_STRING", "CPP_INTEGER"
"""pcpp's names for these kinds of token."""

_RAW_START = re.compile(r'(?:u8|[uUL])?R"([^\s()\\]{0,16})\(')
_SEPARATED_DIGITS = re.compile(r"[\w.]+(?:'\w[\w.]*)+")
_LINE_COMMENT = re.compile(r"//(?:\\\n|.)*")


class File:
    """A source or a header."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.source = Source(display(path), data)
        # Compilers take any bytes in a comment, and a last line with no end.
        self.text = re.sub("\r\n?", "\n", self.source.decoded("replace")) + "\n\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect.bisect(self._line_starts, offset)
        return Place(self.source, line, offset - self._line_starts[line - 1] + 1)


class Token:
    """Has what pcpp reads and sets. A copy in a macro's expansion keeps its place."""

    source: Any = ""
    lineno = 0
    comment = ""
    """The comment right above it, if it starts a line."""
    expanded_from: list[str]

    def __init__(self, kind: str, value: str, file: File, offset: int) -> None:
        self.type = kind
        self.value = value
        self.file = file
        self.offset = offset

    def __copy__(self) -> Token:
        twin = Token(self.type, self.value, self.file, self.offset)
        twin.comment = self.comment
        twin.expanded_from = [*getattr(self, "expanded_from", ())]
        return twin

    @property
    def place(self) -> Place:
        return self.file.place(self.offset)

    @property
    def is_from_macro(self) -> bool:
        return bool(getattr(self, "expanded_from", ()))


def solid(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.type != SPACE]


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.value for token in tokens)


def _lexemes(file: File, lexer: Any) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. pcpp's lexer knows C, so this adds what C++ has."""
    text = file.text
    lexer.input(text)
    while found := lexer.token():
        kind, start, end = found.type, found.lexpos, lexer.lexpos
        after = text[end : end + 1]
        if after == '"' and (raw := _RAW_START.match(text, start)):
            closing = f'){raw[1]}"'
            if (end := text.find(closing, raw.end())) < 0:
                raise failure("this raw string never ends", file.place(start))
            kind, end = STRING, end + len(closing)
        elif after == '"' and found.value == "u8":
            continue
        elif after == "'" and kind == INTEGER:
            digits = _SEPARATED_DIGITS.match(text, start)
            end = digits.end() if digits else end
        elif after == "*" and kind == "CPP_FSLASH":
            raise failure("this comment never ends", file.place(start))
        elif kind == "CPP_COMMENT2" and (whole := _LINE_COMMENT.match(text, start)):
            end = whole.end()
        lexer.lexpos = end
        yield kind, start, end


def lines_of(file: File, lexer: Any) -> Iterator[list[Token]]:
    """Lines that are not blank, with one space for each gap, and one at the end."""
    line: list[Token] = []
    above: list[str] = []
    has_code = has_comment = False  # on the line that an editor shows
    for kind, start, end in _lexemes(file, lexer):
        value = file.text[start:end]
        if value == "\n" or kind == "CPP_LINECONT":
            if has_code or not has_comment:
                above = []
            has_code = has_comment = False
            if kind == "CPP_LINECONT":
                continue
        elif kind in ("CPP_COMMENT1", "CPP_COMMENT2"):
            has_comment = True
            above.append(value)
        elif not value.isspace():
            line.append(Token(kind, value, file, start))
            if above and not has_code:
                line[-1].comment = "\n".join(above)
            has_code = True
            continue
        if line and line[-1].type != SPACE:
            line.append(Token(SPACE, " ", file, start))
        if line and value == "\n":
            yield line
            line = []
