"""The view of one generated function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...api import Parameter, hints
from ...api.descriptions import deprecation, describe
from ...api.functions import Function, implementer, is_forwarder
from ...languages.python import docstrings, names
from ...languages.python.docstrings import Description
from ...languages.python.layout import INDENT, Brackets, Code, around, lay_out
from ...languages.python.literals import literal, makes_calls, string, tuple_of
from ...languages.python.parameters import ParameterView, parameter_views
from ...languages.python.scope import Scope
from ...model import NO_DEFAULT, Attr, Op
from ..emitter import Request
from .dtype_lists import DTypeLists
from .rendering import part_of_function
from .rules import ReturnView, return_view, steps_of
from .specs import spec_call


class AttrView(NamedTuple):
    key: str
    """The engine's name, quoted."""
    parameter: str


class CallView(NamedTuple):
    """What a function's body hands on, each argument by its parameter's name."""

    spec: str
    builder: str
    inputs: tuple[str, ...]
    attrs: tuple[AttrView, ...]
    output_count: str | None
    node_name: str | None


class DirectView(NamedTuple):
    lookup: str
    variable: str
    arguments: tuple[str, ...]


class ForwardView(NamedTuple):
    """The call by which a deprecated alias reaches its function."""

    callee: str
    arguments: tuple[str, ...]
    result: str | None
    """The alias's own result class, where the function's is in another module."""
    outputs: str
    """A variable for what that class is made from."""


class Shared(NamedTuple):
    """What the functions of one file have in common."""

    scope: Scope
    dtype_lists: DTypeLists
    results: dict[str, str]
    """The result classes so far, by op key."""
    aliases: list[str]
    """Statements that give functions further names."""


class FieldView(NamedTuple):
    name: str
    annotation: str
    hides_method: bool
    """Type checkers object to a field that replaces one of `tuple`'s methods."""


@dataclass(frozen=True, slots=True)
class ResultView:
    name: str
    base: str
    docstring: str
    fields: tuple[FieldView, ...]


@dataclass(frozen=True, slots=True)
class FunctionView:
    """Docstrings and statements come laid out and indented."""

    name: str
    op_name: str
    parameters: tuple[str, ...]
    hidden: bool
    deprecated: bool
    extra: Mapping[str, Any]
    parameter_extra: Mapping[str, Mapping[str, Any]]
    constants: tuple[str, ...]
    result: ResultView | None
    """The class to define before the function, if it needs one."""
    dispatch: str | None
    decorator: str | None
    declared: tuple[ParameterView, ...]
    returns: str
    docstring: str
    forward: ForwardView | None
    call: CallView | None
    direct: DirectView | None
    steps: str
    """The statements that carry out shape rules."""
    returning: ReturnView | None
    spec: str | None
    width: int

    @property
    def lead(self) -> str:
        """What stands before the call."""
        if self.returning is None:
            return "return "
        return f"{self.returning.targets} = " if self.returning.targets else ""

    @property
    def signature(self) -> str:
        return part_of_function("_signature", self, self.width)

    @property
    def body(self) -> str:
        return self.steps + part_of_function("_chain", self, self.width)


def function_view(
    function: Function,
    functions: Sequence[Function],
    shared: Shared,
    request: Request,
) -> FunctionView:
    """`functions` are all of the op's."""
    op, width, (scope, dtype_lists, results, _) = (
        function.op,
        request.line_length,
        shared,
    )
    spec_name = scope.claim(names.identifier("_" + function.name.strip("_").upper()))
    description = describe(function, request.api.options)
    warning, main = deprecation(function, functions), implementer(functions)

    plan, options, result = function.plan, request.api.options, None
    if len(plan.results) > 1:
        if op.key not in results:
            result = _result_view(function, description, scope, request)
            results[op.key] = result.name
        returns = results[op.key]
    else:
        returns = hints.of_result(plan, scope, options)

    constants, statements = constants_apart(op, spec_name, scope, width)
    declared = declared_parameters(op, function.parameters, constants, scope, request)
    forward = call = direct = spec = returning = None
    steps = ""
    if is_forwarder(function, functions):
        forward = _forward(function, main, shared)
        description = description._replace(body="")
        link = [string(function.name), f"lambda: {forward.callee}"]
        spec = lay_out(
            Brackets(f"{spec_name} = {scope.spell('_Alias')}(", link, ")"), width
        )
    else:
        steps, value_of = steps_of(function, scope, request)
        returning = return_view(function, value_of, results.get(op.key), scope)
        call = _call(function, spec_name, value_of, scope)
        if request.engine.direct_calls:
            direct = _direct(call, scope, width)
        value = spec_call(
            function,
            constants,
            dtype_lists,
            None if returning else results.get(op.key),
            function is not main,
            scope,
        )
        # Type checkers read a result class off the spec's own arguments.
        spec_type = ""
        if returning or len(op.outputs) < 2:
            bare = replace(plan, rules=None) if plan.rules else plan
            outputs = hints.of_result(bare, scope, options)
            spec_type = f": {scope.spell('_Op')}[{outputs}]"
        spec = lay_out(around(f"{spec_name}{spec_type} = ", value), width)
    return FunctionView(
        name=function.name,
        op_name=op.name,
        parameters=tuple(p.name for p in function.parameters),
        hidden=function.hidden,
        deprecated=function.deprecated,
        extra=function.extra,
        parameter_extra=function.parameter_extra,
        constants=statements,
        result=result,
        dispatch=scope.spell("_dispatch") if request.options["dispatch"] else None,
        decorator=decorator(function.name, warning, scope, width) if warning else None,
        declared=declared,
        returns=returns,
        docstring=_docstring(description, warning, width),
        forward=forward,
        call=call,
        direct=direct,
        steps=steps,
        returning=returning,
        spec=spec,
        width=width,
    )


def declared_parameters(
    op: Op,
    parameters: Sequence[Parameter],
    constants: Mapping[str, str],
    scope: Scope,
    request: Request,
    indent: str = INDENT,
) -> tuple[ParameterView, ...]:
    """`constants` has, by attr, the name of each default that is a module's constant."""
    options = request.api.options
    rows = [
        (
            p.name,
            p.passing,
            hints.of_parameter(op, p, scope, options),
            default_of(p, constants, scope),
        )
        for p in parameters
    ]
    return parameter_views(rows, request.line_length, indent)


def default_of(
    parameter: Parameter, constants: Mapping[str, str], scope: Scope
) -> Code | None:
    if parameter.default is NO_DEFAULT:
        return None
    member = parameter.member
    constant = constants.get(member.name) if isinstance(member, Attr) else None
    return constant or literal(parameter.default, scope.spell)


def constants_apart(
    op: Op, prefix: str, scope: Scope, width: int
) -> tuple[dict[str, str], tuple[str, ...]]:
    """Makes constants of the defaults that are calls. Gives names, and statements."""
    apart = [attr for attr in op.attrs if makes_calls(attr.default)]
    chosen = {
        a.name: scope.claim(names.identifier(f"{prefix}_{a.name.upper()}"))
        for a in apart
    }
    values = (
        around(f"{chosen[a.name]} = ", literal(a.default, scope.spell)) for a in apart
    )
    return chosen, tuple(lay_out(value, width) for value in values)


def _docstring(description: Description, warning: str, width: int) -> str:
    lines = docstrings.function_lines(description, warning, width - len(INDENT))
    return docstrings.quote(lines, INDENT)


def decorator(name: str, warning: str, scope: Scope, width: int) -> str:
    head = f"@{scope.spell('_deprecated')}("
    message = string(f"{name}() is deprecated. {warning}")
    if len(head + message) < width:
        return f"{head}{message})"
    return f"{head}\n{INDENT}{message}\n)"


def _result_view(
    function: Function, description: Description, scope: Scope, request: Request
) -> ResultView:
    width = request.line_length
    plan = function.plan
    fields = tuple(
        FieldView(
            plan.fields[arg.name],
            hints.of_output(plan, arg, scope, request.api.options),
            plan.fields[arg.name] in ("count", "index"),
        )
        for arg in plan.results
    )
    lines = docstrings.result_lines(function.name, description, width - len(INDENT))
    return ResultView(
        scope.claim(names.result_name(function.written, function.hidden)),
        scope.spell("NamedTuple"),
        docstrings.quote(lines, INDENT),
        fields,
    )


def _forward(function: Function, main: Function, shared: Shared) -> ForwardView:
    scope, parameters = shared.scope, function.parameters
    callee, result = main.name, None
    if main.module != function.module:
        callee = f"{scope.module_named(main.module)}.{callee}"
        result = shared.results.get(function.op.key)
    elif any(parameter.name == callee for parameter in parameters):
        callee = scope.claim(f"_{callee}")
        shared.aliases.append(f"{callee} = {main.name}")
    arguments = tuple(p.argument for p in parameters)
    return ForwardView(callee, arguments, result, scope.unused("outputs"))


def _call(
    function: Function, spec_name: str, value_of: Callable[[str], str], scope: Scope
) -> CallView:
    plan = function.plan
    return CallView(
        spec_name,
        scope.spell("_NodeBuilder"),
        tuple(map(value_of, plan.inputs.values())),
        tuple(
            [AttrView(string(key), value_of(name)) for key, name in plan.attrs.items()]
        ),
        function.parameter_for("output_count"),
        function.parameter_for("node_name"),
    )


def _direct(call: CallView, scope: Scope, width: int) -> DirectView:
    """Its arguments are those that `Chain` documents."""
    groups = tuple_of(call.inputs), tuple_of([attr.parameter for attr in call.attrs])
    arguments = [
        lay_out(group, width, INDENT * 3, ",").strip()[:-1] for group in groups
    ]
    arguments += filter(None, (call.node_name or "None", call.output_count))
    return DirectView(scope.spell("_direct"), scope.unused("call"), tuple(arguments))
