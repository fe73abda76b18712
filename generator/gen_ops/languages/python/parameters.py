"""Lays out the parameters of a function, for a template that gives each a line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...model import Passing
from .layout import INDENT, Brackets, Code, laid_out_between, lay_out

_OR_NONE = " | None"


class ParameterView(NamedTuple):
    """An annotation or default that is too long comes broken over several lines."""

    name: str
    annotation: str
    default: str | None
    is_starred: bool
    starts_keywords: bool
    ends_positional_only: bool


def parameter_views(
    parameters: Sequence[tuple[str, Passing, Code, Code | None]],
    width: int,
    indent: str = INDENT,
) -> tuple[ParameterView, ...]:
    """Each parameter is its name, how it is passed, its annotation and its default."""
    ways = [Passing.EITHER, *(p[1] for p in parameters), Passing.EITHER]
    views = []
    for (name, passing, hint, default), before, after in zip(
        parameters, ways, ways[2:]
    ):
        head = f"{passing.declared(name)}: "
        # Of an annotation and a default, black breaks the last that has brackets.
        if isinstance(default, Brackets):
            default = laid_out_between(f"{head}{hint} = ", default, "", width, indent)
        else:
            rest = "" if default is None else f" = {default}"
            hint = _annotation(head, hint, rest, width, indent)
        views.append(
            ParameterView(
                name,
                str(hint),
                default,
                passing is Passing.STARRED,
                passing is Passing.KEYWORD and before < Passing.STARRED,
                passing is Passing.POSITION and after is not Passing.POSITION,
            )
        )
    return tuple(views)


def _annotation(head: str, hint: Code, rest: str, width: int, indent: str) -> str:
    """Black puts brackets round an optional one that is too long for its line."""
    flat, inner = str(hint), indent + INDENT
    if len(f"{indent}{head}{flat}{rest},") <= width:
        return flat
    if not flat.endswith(_OR_NONE):
        return laid_out_between(head, hint, rest, width, indent)
    if len(inner + flat) <= width:
        return f"(\n{inner}{flat}\n{indent})"
    if isinstance(hint, str):
        return hint
    choices = Brackets(hint.head, hint.items, hint.tail.removesuffix(_OR_NONE))
    return f"(\n{lay_out(choices, width, inner)}\n{inner}| None\n{indent})"
