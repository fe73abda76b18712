"""The views of a function's or method's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...model import NO_DEFAULT, Attr, Op, Passing
from . import hints
from .layout import INDENT, Brackets, Code, laid_out_between, lay_out
from .literals import literal
from .scope import Scope
from .signatures import Parameter
from .style import Style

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
    op: Op,
    parameters: Sequence[Parameter],
    constants: Mapping[str, str],
    scope: Scope,
    style: Style,
    indent: str = INDENT,
) -> tuple[ParameterView, ...]:
    """`constants` name the defaults that are defined apart, by attr."""
    ways = [Passing.EITHER, *(p.passing for p in parameters), Passing.EITHER]
    views = []
    for parameter, before, after in zip(parameters, ways, ways[2:]):
        name, passing = parameter.name, parameter.passing
        hint = hints.of_parameter(op, parameter, scope, style.engine)
        default = default_of(parameter, constants, scope)
        head = f"{'*' * (passing is Passing.STARRED)}{name}: "
        # Of an annotation and a default, black breaks the last that has brackets.
        if isinstance(default, Brackets):
            default = laid_out_between(
                f"{head}{hint} = ", default, "", style.width, indent
            )
        else:
            rest = "" if default is None else f" = {default}"
            hint = _annotation(head, hint, rest, style.width, indent)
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
    if len(f"{indent}{head}{flat}{rest},") <= width or not flat.endswith(_OR_NONE):
        return laid_out_between(head, hint, rest, width, indent)
    if len(inner + flat) <= width:
        return f"(\n{inner}{flat}\n{indent})"
    if isinstance(hint, str):
        return hint
    choices = Brackets(hint.head, hint.items, hint.tail.removesuffix(_OR_NONE))
    return f"(\n{lay_out(choices, width, inner)}\n{inner}| None\n{indent})"


def default_of(
    parameter: Parameter, constants: Mapping[str, str], scope: Scope
) -> Code | None:
    if parameter.default is NO_DEFAULT:
        return None
    member = parameter.member
    constant = constants.get(member.name) if isinstance(member, Attr) else None
    return constant or literal(parameter.default, scope.spell)
