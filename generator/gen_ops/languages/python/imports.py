"""Import statements and `__all__`, in the order that isort and ruff expect."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from typing import Any

from .layout import Brackets, lay_out

Import = tuple[str, str, str]
"""A module, a name in it, and what it is called here."""


def _natural(text: str) -> list[Any]:
    """Orders `a2` before `a10`, and digits among other characters as ASCII does."""
    return [
        (
            ("0", 0 if run[0] == "0" else len(run), run)
            if run[0] in "0123456789"
            else (run, 0, "")
        )
        for run in re.findall(r"[0-9]+|.", text)
    ]


def _rank(name: str) -> int:
    return 0 if len(name) > 1 and name.isupper() else 1 if name[0].isupper() else 2


def export_order(name: str) -> tuple[Any, ...]:
    """The order that linters expect of `__all__`."""
    return _rank(name), _natural(name)


def _member_order(name: str) -> tuple[Any, ...]:
    return _rank(name), _natural(name.lower()), _natural(name)


def from_imports(
    imports: Iterable[Import],
    width: int,
    indent: str = "",
    passed_on: Container[str] = (),
) -> list[str]:
    """`from` statements, grouped and ordered as isort would.

    Names that are `passed_on` get an `as`, which exports them to type checkers.
    """
    statements: dict[tuple[str, str], list[str]] = {}
    for module, name, local in sorted(
        imports, key=lambda i: (_member_order(i[1]), i[2])
    ):
        is_plain = name == local and name not in passed_on
        statement = statements.setdefault((module, "" if is_plain else local), [])
        statement.append(name if is_plain else f"{name} as {local}")

    def module_order(key: tuple[str, str]) -> tuple[Any, ...]:
        name = key[0].lstrip(".")
        return len(name) - len(key[0]), _natural(name.lower()), _natural(name)

    lines = []
    for key in sorted(statements, key=module_order):
        head, members = f"from {key[0]} import ", statements[key]
        line = f"{indent}{head}{', '.join(members)}"
        if len(line) > width:  # no width: the brackets exist only to be split
            line = lay_out(Brackets(head + "(", members, ")"), 0, indent)
        lines.append(line)
    return lines
