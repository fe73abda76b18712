"""Shape rules in a package: each function's steps, and the files that serve them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...api import Function
from ...languages.python.file_scope import FileScope
from ...languages.python.literals import string
from ...languages.python.scope import Scope
from ...rules.tree import Name
from .._torch.fakes import fake_kernels, fakes_source
from .._torch.steps import Helpers, RuleSteps, output_variables, statements, templates
from ..emitter import Request

HELPERS = ("_check", "_check_shape", "_dtype", "_max", "_min")
"""`_engine.py` defines these, if any op has rules."""


class ReturnView(NamedTuple):
    """How a function with `returns` gets from the op's outputs to its own result."""

    targets: str
    result: str


def runs_rules(request: Request) -> bool:
    api = request.api
    return api.options.runs_rules and any(own[0].plan.rules for own in api.ops.values())


def steps_of(
    function: Function, scope: Scope, request: Request
) -> tuple[str, Callable[[str], str]]:
    """The statements before the call, and what to pass for each of the plan's variables."""
    plan = function.plan
    if plan.rules is None or not request.api.options.runs_rules:
        return "", str

    def dtype(held: str | Name) -> str:
        value = plan.names[held.name] if isinstance(held, Name) else string(held)
        return f"{scope.spell('_dtype')}({value})"

    steps = RuleSteps(function, scope, request.line_length, scope.spell, dtype)
    return statements(*steps.reading(), *steps.checking()), steps.argument


def return_view(
    function: Function,
    value_of: Callable[[str], str],
    result_class: str | None,
    scope: Scope,
) -> ReturnView | None:
    if function.op.returns is None:
        return None
    targets, variables = output_variables(function, scope)
    result = ", ".join(map(value_of, variables))
    return ReturnView(
        ", ".join(targets), f"{result_class}({result})" if result_class else result
    )


def helpers_source() -> str:
    helpers = Helpers(Scope())
    for name in HELPERS:
        helpers(name)
    return helpers.source()


def fakes_file(request: Request) -> str | None:
    kernels = fake_kernels(request) if runs_rules(request) else []
    if not kernels:
        return None
    scope = FileScope(
        "torch", (), [name for each in kernels for name in each.variables]
    )
    helpers = Helpers(scope)
    fakes = fakes_source(kernels, None, scope, helpers)
    source = helpers.source() + fakes
    imports = scope.imports(request.line_length)
    text = templates().render(
        "_fakes_file.py.jinja", scope=scope, imports=imports, source=source
    )
    return request.format_python(text)
