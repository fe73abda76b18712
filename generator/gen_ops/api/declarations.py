"""A function's first lines, as `show` and the reference print them."""

from __future__ import annotations

from ..languages.python import docstrings, names
from ..languages.python.formatting import DEFAULT_WIDTH
from ..languages.python.layout import INDENT, Brackets, Code, around, lay_out
from ..languages.python.literals import literal
from ..languages.python.scope import Scope
from ..model import NO_DEFAULT, Passing
from . import hints
from .descriptions import deprecation, describe
from .functions import Function
from .package import Api


def signature_of(function: Function, api: Api) -> str:
    """From `def` to the colon."""
    op, scope = function.op, Scope()
    items: list[Code] = []
    before = Passing.EITHER
    for parameter in function.parameters:
        passing = parameter.passing
        items += passing.marks_after(before)
        hint = hints.of_parameter(op, parameter, scope, api.options)
        head = f"{passing.declared(parameter.name)}: "
        if parameter.default is NO_DEFAULT:
            items.append(around(head, hint))
        else:
            items.append(around(f"{head}{hint} = ", literal(parameter.default)))
        before = passing
    if before is Passing.POSITION:
        items.append("/")
    if len(op.outputs) > 1:
        returns = result_class(function, api)
    else:
        returns = hints.of_result(op, scope, api.options)
    whole = Brackets(f"def {function.name}(", items, f") -> {returns}:")
    return lay_out(whole, DEFAULT_WIDTH)


def docstring_of(function: Function, api: Api) -> str:
    warning = deprecation(function, api.ops[function.op.key])
    width = DEFAULT_WIDTH - len(INDENT)
    lines = docstrings.function_lines(describe(function), warning, width)
    return docstrings.quote(lines, INDENT)


def result_class(function: Function, api: Api) -> str:
    """The name of the named tuple in which it returns several outputs."""
    home = api.definition_of(function)
    return names.result_name(home.written, home.hidden)
