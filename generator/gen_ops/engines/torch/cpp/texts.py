"""Reads the text of string literals and of comments."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from ....diagnostics import Place
from .tokens import STRING, Token

_WRAPPERS = re.compile(
    r"(?:(?:TORCH_SELECTIVE_(?:SCHEMA|NAME)|(?:::)?(?:torch::)?schema)?\()*"
)
_PIECE = re.compile(
    r"\\(?:[ \t]*\n|[0-7]{1,3}|x[0-9a-fA-F]+|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|.",
    re.DOTALL,
)
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))
_COMMENT = re.compile(r"//[/!]*(.*)|/\*[*!]*((?s:.*?))\**\*/")
_CODE = re.compile(r"(?s).*\.(?:def|impl)\(\s*[\"A-Z].*?(?:\);[^\n]*|\Z)")
_NOT_PROSE = re.compile(r"\s*(clang-format o(n|ff)|NOLINT.*|[-=*/#~_+]{3,})\s*")


def literals_of(argument: list[Token]) -> list[Token] | None:
    """The adjacent literals that an argument consists of, if it is no more than that."""
    start = next((i for i, t in enumerate(argument) if t.type == STRING), None)
    if start is None or not _WRAPPERS.fullmatch(
        "".join(token.value for token in argument[:start])
    ):
        return None
    end = start
    while end < len(argument) and argument[end].type == STRING:
        end += 1
    rest = [token.value for token in argument[end:]]
    # `torch::schema` has a second argument.
    is_all = set(rest) <= {")"} or rest[0] == "," or rest[:2] == [")", ","]
    return argument[start:end] if is_all else None


def _characters(literal: Token) -> Iterator[tuple[str, int]]:
    """Each one, with its offset in the token."""
    value = literal.value
    if not value.startswith('"'):
        start, end = value.index("(") + 1, value.rindex(")")
        yield from zip(value[start:end], range(start, end))
        return
    for match in _PIECE.finditer(value, 1, len(value) - 1):
        piece = match[0]
        if len(piece) == 1:
            yield piece, match.start()
        elif not piece.endswith("\n"):
            yield _unescaped(piece[1:]), match.start()


def _unescaped(escape: str) -> str:
    if escape[0] in "uU" and len(escape) > 1:
        code = int(escape[1:], 16)
        return chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd"
    if escape[0] in "01234567" or len(escape) > 1:
        code = int(escape[1:], 16) if escape[0] == "x" else int(escape, 8)
        return bytes([code & 0xFF]).decode(errors="surrogateescape")
    return _ESCAPED.get(escape, escape)


def text_of(literals: list[Token]) -> str:
    return "".join(each for literal in literals for each, _ in _characters(literal))


def place_in(literals: list[Token], offset: int) -> Place:
    """Where the character at an offset into their text is written."""
    spots = [(literal, at) for literal in literals for _, at in _characters(literal)]
    literal, at = [*spots, (literals[-1], len(literals[-1].value) - 1)][offset]
    # A literal that `#` has made is not in the file.
    is_written = literal.file.text.startswith(literal.value, literal.offset)
    return literal.file.place(literal.offset + (at if is_written else 0))


def prose_of(comment: str) -> str:
    """A comment without its marks, and without code that is commented out."""
    lines = []
    for match in _COMMENT.finditer(comment):
        if match[1] is not None:
            lines.append(match[1])
        else:
            first, _, rest = match[2].partition("\n")
            rest = re.sub(r"(?m)^[ \t]*\*(?!\S)|[ \t]*\\$", "", rest)
            lines += [first.strip(), *textwrap.dedent(rest).splitlines()]
    kept = [line.rstrip() for line in lines if not _NOT_PROSE.fullmatch(line)]
    text = "\n".join(kept)
    if code := _CODE.match(text):
        text = text[code.end() :]
    return textwrap.dedent(text).strip()
