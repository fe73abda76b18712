"""Lays brackets out in a form that black leaves alone.

What fits stays on one line; otherwise each item gets a line and a trailing comma, which
black keeps. Lines that are still too long are left for black itself.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

INDENT = "    "
_PLAIN_CALL = re.compile(r'( *)([\w.]+\()((?:"\w+", |\w+, )?\w+)\)')


class Brackets:
    """`head` ends with the opening bracket, and `tail` starts with the closing one."""

    __slots__ = ("flat", "head", "items", "tail")

    def __init__(self, head: str, items: Sequence[Code], tail: str) -> None:
        self.head = head
        self.items = items
        self.tail = tail
        # Calling `str` on each item would take twice as long.
        texts = [item if isinstance(item, str) else item.flat for item in items]
        self.flat: str = f"{head}{', '.join(texts)}{tail}"

    def __str__(self) -> str:
        return self.flat


Code: TypeAlias = str | Brackets


def around(before: str, code: Code, after: str = "") -> Code:
    if isinstance(code, str):
        return before + code + after
    return Brackets(before + code.head, code.items, code.tail + after)


def lay_out(code: Code, width: int, indent: str = "", end: str = "") -> str:
    if isinstance(code, str):
        return f"{indent}{code}{end}"
    line, inner = f"{indent}{code.flat}{end}", indent + INDENT
    if len(line) <= width or not code.items:
        return line
    items = [lay_out(item, width, inner, ",") for item in code.items]
    return "\n".join([indent + code.head, *items, indent + code.tail + end])


def laid_out_between(
    before: str, code: Code, after: str, width: int, indent: str
) -> str:
    """`code` as it stands in an item of a bracket, between `before` and `after`."""
    if isinstance(code, str):
        return code
    whole = lay_out(around(before, code, after), width, indent, ",")
    return whole[len(indent + before) : -len(after + ",")]


def fit_brackets(text: str, width: int) -> str:
    """Joins brackets that a template wrote with a line per item, if they fit on one."""
    head, *items, tail = text.rstrip("\n").split("\n")
    inside = " ".join([item.strip() for item in items]).removesuffix(",")
    line = f"{head}{inside}{tail.lstrip()}"
    return f"{line}\n" if len(line) <= width or not items else text


def fit_chain(text: str, width: int) -> str:
    """Joins a `return (...)` that a template wrote with a line per link, as far as fits."""
    head, *links, tail = text.rstrip("\n").split("\n")
    whole = "".join([link.strip() for link in links])
    line = head.removesuffix("(") + whole
    # With a single link, black breaks inside the call instead.
    if len(line) <= width or len(links) < 3:
        return f"{line}\n"
    inner = INDENT * 2 + whole
    rows = [inner] if len(inner) <= width else [_fit_link(x, width) for x in links]
    return "\n".join([head, *rows, tail, ""])


def _fit_link(link: str, width: int) -> str:
    """Breaks a call that is too long, if its arguments are plain words."""
    call = len(link) > width and _PLAIN_CALL.fullmatch(link)
    if not call:
        return link
    return lay_out(Brackets(call[2], call[3].split(", "), ")"), width, call[1])
