"""A function's first lines, as `show` and the reference print them."""

from __future__ import annotations

from ..languages.python import docstrings, names
from ..languages.python.file_scope import FileScope
from ..languages.python.formatting import DEFAULT_WIDTH
from ..languages.python.layout import INDENT, Brackets, Code, around, lay_out
from ..languages.python.literals import literal
from ..languages.python.scope import Scope
from ..model import NO_DEFAULT, Passing
from . import hints
from .descriptions import deprecation, describe
from .functions import Function
from .options import ApiOptions
from .package import Api


def parameters_of(function: Function, scope: Scope, options: ApiOptions) -> list[Code]:
    """Each with its annotation and default, and with `/` and `*` among them."""
    items: list[Code] = []
    before = Passing.EITHER
    for parameter in function.parameters:
        passing = parameter.passing
        items += passing.marks_after(before)
        hint = hints.of_parameter(function.op, parameter, scope, options)
        head = f"{passing.declared(parameter.name)}: "
        if parameter.default is NO_DEFAULT:
            items.append(around(head, hint))
        else:
            default = literal(parameter.default, scope.spell)
            items.append(around(f"{head}{hint} = ", default))
        before = passing
    return [*items, "/"] if before is Passing.POSITION else items


def signature_of(function: Function, api: Api) -> str:
    """From `def` to the colon."""
    plan, scope = function.plan, FileScope("torch", (), ())
    items = parameters_of(function, scope, api.options)
    if len(plan.results) > 1 and not api.options.plain_results:
        returns = result_class(function, api)
    else:
        returns = hints.of_result(plan, scope, api.options)
    whole = Brackets(f"def {function.name}(", items, f") -> {returns}:")
    return lay_out(whole, DEFAULT_WIDTH)


def docstring_of(
    function: Function, api: Api, line_length: int = DEFAULT_WIDTH, depth: int = 1
) -> str:
    """Quoted and indented. It is empty if there is nothing to say."""
    warning = deprecation(function, api.ops[function.op.key])
    description = describe(function, api.options)
    indent = INDENT * depth
    lines = docstrings.function_lines(description, warning, line_length - len(indent))
    return docstrings.quote(lines, indent)


def result_class(function: Function, api: Api) -> str:
    """The name of the named tuple in which it returns several outputs."""
    home = api.definition_of(function)
    return names.result_name(home.written, home.hidden)
