"""The view of the mixin `TensorMethods`."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from ...api import hints
from ...api.descriptions import deprecation, describe
from ...api.methods import Method, is_special
from ...api.package import METHODS_CLASS, Api
from ...api.signatures import Parameter
from ...languages.python import docstrings
from ...languages.python.docstrings import Description
from ...languages.python.layout import INDENT
from ...languages.python.parameters import ParameterView
from ...languages.python.scope import Scope
from ...model import Passing
from ...model.names import claim
from ..emitter import ENGINE_MODULE, Request
from .functions import (
    constants_apart,
    declared_parameters,
    decorator,
    default_of,
)
from .modules import ModuleView


class MethodView(NamedTuple):
    name: str
    decorator: str | None
    declared: tuple[ParameterView, ...]
    returns: str
    docstring: str
    function: str
    arguments: tuple[str, ...]
    operand_check: str | None
    """The function that says whether the one parameter suits a binary operator."""


class MixinView(NamedTuple):
    name: str
    imports: tuple[str, ...]
    constants: tuple[str, ...]
    methods: tuple[MethodView, ...]
    self_type: str
    hash_type: str | None
    """Set if the class defines `==`, since Python then drops the inherited `__hash__`."""
    ne_operand_type: str | None
    """Set if `==` gives a tensor and no op has `!=`, so that `!=` must refuse."""
    mixes_numbers: bool
    names_classes: bool
    has_operators: bool


def mixin_view(
    api: Api, modules: Mapping[str, ModuleView], request: Request
) -> MixinView:
    parameters = [p.name for m in api.methods.values() for p in m.function.parameters]
    scope = Scope(
        [METHODS_CLASS, *api.methods], ["self", *parameters], f".{ENGINE_MODULE}"
    )
    scope.spell("annotations")
    constants: dict[str, tuple[dict[str, str], tuple[str, ...]]] = {}
    views = []
    for method in api.methods.values():
        op = method.function.op
        if op.key not in constants:
            prefix = f"_{method.function.name.strip('_').upper()}"
            constants[op.key] = constants_apart(op, prefix, scope, request.line_length)
        views.append(
            _method_view(method, constants[op.key][0], api, modules, scope, request)
        )
    self_type = scope.spell("Any")
    equal = api.methods.get("__eq__")
    hash_type = scope.spell("int") if equal else None
    lacks_ne = (
        equal is not None
        and "__ne__" not in api.methods
        and not any(output.is_value for output in equal.function.op.outputs)
    )
    ne_operand_type = scope.spell("object") if lacks_ne else None
    return MixinView(
        METHODS_CLASS,
        tuple(scope.imports(request.line_length)),
        tuple(line for _, lines in constants.values() for line in lines),
        tuple(views),
        self_type,
        hash_type,
        ne_operand_type,
        scope.mixes_numbers,
        scope.names_classes,
        any(is_special(name) for name in api.methods),
    )


def _method_view(
    method: Method,
    constants: Mapping[str, str],
    api: Api,
    modules: Mapping[str, ModuleView],
    scope: Scope,
    request: Request,
) -> MethodView:
    function, op = method.function, method.function.op
    home, inner = api.definition_of(function), INDENT * 2
    taken = {"self", *(p.name for p in function.parameters)}
    local = {
        p.name: claim(p.name, taken) if p.name == "self" else p.name
        for p in method.parameters
    }
    own = [p._replace(name=local[p.name]) for p in method.parameters]
    if len(function.plan.results) > 1:
        result = modules[home.module].result_classes[op.key]
        returns = scope.sibling(home.module, result, result)
    else:
        returns = hints.of_result(function.plan, scope, request.api.options)
    warning = deprecation(function, api.ops[op.key])
    width = request.line_length - len(inner)
    lines = docstrings.function_lines(_description(method, local, api), warning, width)
    marker = warning and decorator(
        method.name, warning, scope, request.line_length - len(INDENT)
    )
    return MethodView(
        name=method.name,
        decorator=(
            textwrap.indent(marker, INDENT, lambda line: True) if marker else None
        ),
        declared=declared_parameters(op, own, constants, scope, request, inner),
        returns=returns,
        docstring=docstrings.quote(lines, inner),
        function=scope.sibling(home.module, home.name, f"_{home.name.lstrip('_')}"),
        arguments=_arguments(
            method, {**local, method.receiver.name: "self"}, constants, scope
        ),
        operand_check=scope.spell("_is_operand") if method.is_binary else None,
    )


def _description(method: Method, local: Mapping[str, str], api: Api) -> Description:
    renames = {**local, method.receiver.name: "self"}
    whole = describe(method.function, api.options, further_renames=renames)
    if is_special(method.name):
        return Description(whole.summary, "", [], [])
    pairs = zip(method.function.parameters, whole.parameters)
    return whole._replace(
        parameters=[item for p, item in pairs if p is not method.receiver]
    )


def _arguments(
    method: Method,
    given: Mapping[str, str],
    constants: Mapping[str, str],
    scope: Scope,
) -> tuple[str, ...]:
    """An operator leaves some out, so those after the gap go by keyword if they can."""
    parameters: tuple[Parameter, ...] = method.function.parameters
    last = max(i for i, p in enumerate(parameters) if p.name in given)
    arguments, has_gap = [], False
    for parameter in parameters[: last + 1]:
        name, passing = parameter.name, parameter.passing
        if name not in given and passing is Passing.POSITION:
            arguments.append(str(default_of(parameter, constants, scope)))
        elif name not in given:
            has_gap = True
        else:
            way = Passing.KEYWORD if has_gap else passing
            arguments.append(way.argument(name, given[name]))
    return tuple(arguments)
