"""The view of one plain function."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...api import Argument, Function, hints
from ...api.declarations import docstring_of, parameters_of
from ...api.descriptions import deprecation
from ...api.functions import implementer, is_forwarder
from ...languages.python.file_scope import FileScope
from ...languages.python.layout import INDENT
from ...languages.python.literals import string
from ...model import Attr
from ...model.names import claim
from ..built_in import TEMPLATES
from ..emitter import Request
from ..templates import Templates
from ..torch_file import attribute, is_python_name, namespace_of
from .checks import Checks, CheckView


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
    checks: tuple[CheckView, ...]
    call: str
    outputs: tuple[str, ...]
    """Variables for the op's outputs, if the function cannot return them as they are."""
    results: tuple[str, ...]
    """What it returns: the call, or expressions of `outputs`."""

    @property
    def body(self) -> str:
        text = _built_in().render_block("function.py.jinja", "body", function=self)
        return text.rstrip("\n")


@functools.cache
def _built_in() -> Templates:
    return Templates(TEMPLATES / "plain", {})


def function_view(
    function: Function, namespace: str | None, scope: FileScope, request: Request
) -> FunctionView:
    """`namespace` is the name that `--ops-from` imports."""
    op, api = function.op, request.api
    variables = {parameter.name for parameter in function.parameters}
    declared = ", ".join(map(str, parameters_of(function, scope, api.options)))
    returns = hints.of_result(op, scope, api.options)
    functions = api.ops[op.key]
    main = implementer(functions)
    checks: tuple[CheckView, ...] = ()
    outputs: tuple[str, ...] = ()
    if is_forwarder(function, functions) and main.name not in variables:
        call = f"{main.name}({', '.join(p.argument for p in function.parameters)})"
        results: tuple[str, ...] = (call,) if op.outputs else ()
    else:
        checks = tuple(Checks(function, scope, request.line_length))
        call = _call(function, namespace, scope, variables)
        outputs, results = _results(function, call, scope, variables)
    signature = f"def {function.name}({declared}) -> {returns}:"
    # Black and ruff disagree on how to break a long line whose first brackets are empty.
    if not declared and len(op.outputs) > 1 and len(signature) > request.line_length:
        signature = f"{signature.removesuffix(']:')},]:"
    if results == (call,) and not declared:
        is_long = len(f"{INDENT}return {call}") > request.line_length
        results = (f"{call}  # fmt: skip",) if is_long else results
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
            _deprecation(function, warning, scope, variables) if warning else None
        ),
        checks=checks,
        call=call,
        outputs=outputs,
        results=results,
    )


def _deprecation(
    function: Function, warning: str, scope: FileScope, variables: set[str]
) -> DeprecationView:
    return DeprecationView(
        string(f"{function.name}() is deprecated. {warning}"),
        scope.spell("deprecated"),
        f"{scope.spell('torch')}.compiler.is_compiling",
        f"{scope.spell('warnings')}.warn",
        scope.builtin("DeprecationWarning", variables),
    )


def _call(
    function: Function, namespace: str | None, scope: FileScope, variables: set[str]
) -> str:
    op = function.op
    callee, path = namespace, [op.name, op.overload or "default"]
    if callee is None:
        callee, path = f"{scope.spell('torch')}.ops", [namespace_of(op), *path]
    for name in path:
        callee = attribute(callee, name, scope, variables)
    arguments, has_gap = [], False
    for argument in function.plan.arguments:
        # An argument can be left out only if those after it go by keyword.
        has_gap |= isinstance(argument.member, Attr) and argument.member.omit_none
        by_keyword = argument.by_keyword or has_gap
        arguments.append(_keyword(argument) if by_keyword else argument.parameter)
    return f"{callee}({', '.join(arguments)})"


def _keyword(argument: Argument) -> str:
    member, value = argument.member, argument.parameter
    entry = f"{{{string(member.name)}: {value}}}"
    if isinstance(member, Attr) and member.omit_none:
        return f"**({{}} if {value} is None else {entry})"
    return f"{member.name}={value}" if is_python_name(member.name) else f"**{entry}"


def _results(
    function: Function, call: str, scope: FileScope, variables: set[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    outputs = function.op.outputs
    if not any(arg.tuple for arg in outputs):
        return (), (call,) if outputs else ()
    as_tuple = scope.builtin("tuple", variables)
    if len(outputs) == 1 and not outputs[0].optional:
        return (), (f"{as_tuple}({call})",)
    taken = {*variables, "tuple"}
    names = [claim(scope.unused(name), taken) for name in function.plan.fields.values()]
    results = []
    for name, arg in zip(names, outputs):
        converted = f"{as_tuple}({name})" if arg.tuple else name
        is_guarded = arg.tuple and arg.optional
        results.append(
            f"None if {name} is None else {converted}" if is_guarded else converted
        )
    return tuple(names), tuple(results)
