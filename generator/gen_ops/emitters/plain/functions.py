"""The view of one plain function."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...api import Function, hints
from ...api.declarations import docstring_of, parameters_of
from ...api.descriptions import deprecation
from ...api.functions import implementer, is_forwarder
from ...languages.python.file_scope import FileScope
from ...languages.python.layout import INDENT
from ...languages.python.literals import f_string, string
from ...languages.python.names import is_python_name
from ...model import Attr
from ...rules.tree import Name
from .._torch.file import attribute, namespace_of
from .._torch.steps import Helpers, RuleSteps, output_variables, statements
from ..built_in import TEMPLATES
from ..emitter import Request
from ..templates import Templates
from .checks import Checks

_Value = Callable[[str], str]
"""Gives what to write for one of a plan's variables, which may be a constant."""


class DeprecationView(NamedTuple):
    message: str
    decorator: str
    is_compiling: str
    warn: str
    category: str


@dataclass(frozen=True, slots=True)
class FunctionView:
    name: str
    op_name: str
    parameters: tuple[str, ...]
    hidden: bool
    deprecated: bool
    extra: Mapping[str, Any]
    parameter_extra: Mapping[str, Mapping[str, Any]]
    signature: str
    docstring: str
    deprecation: DeprecationView | None
    steps: str
    """The statements that check the arguments, and carry out shape rules."""
    call: str
    outputs: tuple[str, ...]
    """Variables for the op's outputs, if the function cannot return them as they are."""
    results: tuple[str, ...]
    """What it returns: the call, or expressions of `outputs`."""

    @property
    def returns_call(self) -> bool:
        return any(self.call in result for result in self.results)

    @property
    def body(self) -> str:
        text = _built_in().render_block("function.py.jinja", "body", function=self)
        return text.rstrip("\n")


@functools.cache
def _built_in() -> Templates:
    return Templates(TEMPLATES / "plain", {})


class Shared(NamedTuple):
    """What the functions of the file have in common."""

    scope: FileScope
    namespace: str | None
    """The name that `--ops-from` imports."""
    helpers: Helpers


def function_view(function: Function, shared: Shared, request: Request) -> FunctionView:
    op, plan, api, scope = function.op, function.plan, request.api, shared.scope
    variables = function.variables
    declared = ", ".join(map(str, parameters_of(function, scope, api.options)))
    returns = hints.of_result(plan, scope, api.options)
    functions = api.ops[op.key]
    main = implementer(functions)
    if is_forwarder(function, functions) and main.name not in variables:
        call = f"{main.name}({', '.join(p.argument for p in function.parameters)})"
        steps, outputs, results = "", list[str](), [call] if plan.results else []
    else:
        steps, argument = _steps(function, shared, request.line_length)
        call = _call(function, argument, shared)
        outputs, results = _results(function, call, argument, scope)
    signature = f"def {function.name}({declared}) -> {returns}:"
    # Black and ruff disagree on how to break a long line whose first brackets are empty.
    if not declared and len(plan.results) > 1 and len(signature) > request.line_length:
        signature = f"{signature.removesuffix(']:')},]:"
    is_long = len(f"{INDENT}return {call}") > request.line_length
    if results == [call] and call.endswith("()") and is_long:
        results = [f"{call}  # fmt: skip"]
    warning = deprecation(function, functions)
    return FunctionView(
        name=function.name,
        op_name=op.name,
        parameters=tuple(p.name for p in function.parameters),
        hidden=function.hidden,
        deprecated=function.deprecated,
        extra=function.extra,
        parameter_extra=function.parameter_extra,
        signature=signature,
        docstring=docstring_of(function, api, request.line_length),
        deprecation=(
            _deprecation(function, warning, scope, request.line_length)
            if warning
            else None
        ),
        steps=steps,
        call=call,
        outputs=tuple(outputs),
        results=tuple(results),
    )


def _deprecation(
    function: Function, warning: str, scope: FileScope, width: int
) -> DeprecationView:
    return DeprecationView(
        f_string(
            [f"{function.name}() is deprecated. {warning}"], width - 4 * len(INDENT)
        ),
        scope.spell("deprecated"),
        f"{scope.spell('torch')}.compiler.is_compiling",
        f"{scope.spell('warnings')}.warn",
        scope.builtin("DeprecationWarning", function.variables),
    )


def _steps(function: Function, shared: Shared, width: int) -> tuple[str, _Value]:
    checks, plan = Checks(function, shared.scope, width, shared.helpers), function.plan
    if plan.rules is None:
        return statements(*checks.of_attrs(), *checks.of_inputs()), str

    def dtype(held: str | Name) -> str:
        if isinstance(held, Name):
            return plan.names[held.name]
        return f"{shared.scope.spell('torch')}.{held}"

    rules = RuleSteps(function, shared.scope, width, shared.helpers, dtype)
    # A limit may apply to a size that was just read, and a dtype to a new tensor.
    steps = *rules.reading(), *checks.of_attrs(), *rules.checking(), *checks.of_inputs()
    return statements(*steps), rules.argument


def _call(function: Function, value_of: _Value, shared: Shared) -> str:
    op, scope = function.op, shared.scope
    callee, path = shared.namespace, [op.name, op.overload or "default"]
    if callee is None:
        callee, path = f"{scope.spell('torch')}.ops", [namespace_of(op), *path]
    for name in path:
        callee = attribute(callee, name, scope, function.variables)
    arguments, has_gap = [], False
    for member, variable, by_keyword in function.plan.arguments:
        value = value_of(variable)
        entry = f"{{{string(member.name)}: {value}}}"
        omits_none = isinstance(member, Attr) and member.omit_none
        # An argument can be left out only if those after it go by keyword.
        has_gap |= omits_none
        if omits_none and value == "None":
            continue
        if omits_none and value == variable:
            arguments.append(f"**({{}} if {value} is None else {entry})")
        elif not by_keyword and not has_gap:
            arguments.append(value)
        elif is_python_name(member.name):
            arguments.append(f"{member.name}={value}")
        else:
            arguments.append(f"**{entry}")
    return f"{callee}({', '.join(arguments)})"


def _results(
    function: Function, call: str, value_of: _Value, scope: FileScope
) -> tuple[list[str], list[str]]:
    """The variables for the op's outputs, and the expressions to return."""
    op, wanted = function.op, function.plan.results
    if op.returns is None and not any(arg.tuple for arg in wanted):
        return [], [call] if wanted else []
    as_tuple = scope.builtin("tuple", function.variables)
    if op.returns is None and len(wanted) == 1 and not wanted[0].optional:
        return [], [f"{as_tuple}({call})"]
    targets, variables = output_variables(function, scope)
    results = []
    for name, arg in zip(map(value_of, variables), wanted):
        result = f"{as_tuple}({name})" if arg.tuple else name
        is_guarded = arg.tuple and arg.optional
        results.append(
            f"None if {name} is None else {result}" if is_guarded else result
        )
    return targets, results
