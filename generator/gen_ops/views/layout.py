"""Lays brackets out in a form that black leaves alone.

What fits stays on one line; otherwise each item gets a line and a trailing comma, which
black keeps. Lines that are still too long are left for black itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

INDENT = "    "


class Brackets:
    """`head` ends with the opening bracket, and `tail` starts with the closing one."""

    __slots__ = ("flat", "head", "items", "tail")

    def __init__(self, head: str, items: Sequence[Code], tail: str) -> None:
        self.head = head
        self.items = items
        self.tail = tail
        self.flat = f"{head}{', '.join(map(str, items))}{tail}"

    def __str__(self) -> str:
        return self.flat


Code: TypeAlias = str | Brackets


def around(before: str, code: Code, after: str = "") -> Code:
    if isinstance(code, str):
        return before + code + after
    return Brackets(before + code.head, code.items, code.tail + after)


def lay_out(code: Code, width: int, indent: str = "", end: str = "") -> str:
    line = f"{indent}{code}{end}"
    if len(line) <= width or isinstance(code, str) or not code.items:
        return line
    items = [lay_out(item, width, indent + INDENT, ",") for item in code.items]
    return "\n".join([indent + code.head, *items, indent + code.tail + end])


def lay_out_return(chain: Sequence[str], width: int) -> str:
    """A function's `return` of a chain of calls."""
    whole, inner = "".join(chain), INDENT * 2
    line = f"{INDENT}return {whole}"
    # With a single link, black breaks inside the call instead.
    if len(line) <= width or len(chain) < 3:
        return line
    rows = [whole] if len(inner + whole) <= width else chain
    return "\n".join(
        [f"{INDENT}return (", *(inner + row for row in rows), f"{INDENT})"]
    )
