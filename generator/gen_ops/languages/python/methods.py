"""The view of the mixin `TensorMethods`."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from ...model import Passing
from ...model.names import claim
from . import docstrings, hints
from .api import METHODS_CLASS, Api
from .descriptions import Description, deprecation, describe
from .functions import argument, constants_apart, decorator
from .layout import INDENT
from .modules import ModuleView, definition_of
from .operators import MethodEntry, is_special
from .parameters import ParameterView, default_of, parameter_views
from .scope import Scope
from .signatures import Parameter
from .style import Style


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
    """Set if the class defines `==`, which would otherwise cost it its hash."""
    mixes_numbers: bool
    names_classes: bool
    has_operators: bool


def mixin_view(api: Api, modules: Mapping[str, ModuleView], style: Style) -> MixinView:
    parameters = [
        p.name for m in api.methods.values() for p in m.entry.signature.parameters
    ]
    scope = Scope(1, [METHODS_CLASS, *api.methods], ["self", *parameters])
    scope.spell("annotations")
    constants: dict[str, tuple[dict[str, str], tuple[str, ...]]] = {}
    views = []
    for method in api.methods.values():
        op = method.entry.op
        if op.key not in constants:
            prefix = f"_{method.entry.name.strip('_').upper()}"
            constants[op.key] = constants_apart(op, prefix, scope, style.width)
        views.append(
            _method_view(method, constants[op.key][0], api, modules, scope, style)
        )
    self_type = scope.spell("Any")
    hash_type = scope.spell("int") if "__eq__" in api.methods else None
    return MixinView(
        METHODS_CLASS,
        tuple(scope.imports(style.width)),
        tuple(line for _, lines in constants.values() for line in lines),
        tuple(views),
        self_type,
        hash_type,
        scope.mixes_numbers,
        scope.names_classes,
        any(is_special(name) for name in api.methods),
    )


def _method_view(
    method: MethodEntry,
    constants: Mapping[str, str],
    api: Api,
    modules: Mapping[str, ModuleView],
    scope: Scope,
    style: Style,
) -> MethodView:
    entry, op = method.entry, method.entry.op
    home, inner = definition_of(entry, api), INDENT * 2
    taken = {"self", *(p.name for p in entry.signature.parameters)}
    local = {
        p.name: claim(p.name, taken) if p.name == "self" else p.name
        for p in method.parameters
    }
    own = [p._replace(name=local[p.name]) for p in method.parameters]
    if len(op.outputs) > 1:
        result = modules[home.module].result_classes[op.key]
        returns = scope.sibling(home.module, result, result)
    else:
        returns = hints.of_result(op, scope, style.engine)
    warning = deprecation(entry, api.ops[op.key])
    width = style.width - len(inner)
    lines = docstrings.function_lines(_description(method, local), warning, width)
    marker = warning and decorator(
        method.name, warning, scope, style.width - len(INDENT)
    )
    return MethodView(
        name=method.name,
        decorator=(
            textwrap.indent(marker, INDENT, lambda line: True) if marker else None
        ),
        declared=parameter_views(op, own, constants, scope, style, inner),
        returns=returns,
        docstring=docstrings.quote(lines, inner),
        function=scope.sibling(home.module, home.name, f"_{home.name.lstrip('_')}"),
        arguments=_arguments(
            method, {**local, method.receiver.name: "self"}, constants, scope
        ),
        operand_check=scope.spell("_is_operand") if method.is_binary else None,
    )


def _description(method: MethodEntry, local: Mapping[str, str]) -> Description:
    renames = {**local, method.receiver.name: "self"}
    whole = describe(method.entry, further_renames=renames)
    if is_special(method.name):
        return Description(whole.summary, "", [], [])
    pairs = zip(method.entry.signature.parameters, whole.parameters)
    return whole._replace(
        parameters=[item for p, item in pairs if p is not method.receiver]
    )


def _arguments(
    method: MethodEntry,
    given: Mapping[str, str],
    constants: Mapping[str, str],
    scope: Scope,
) -> tuple[str, ...]:
    """An operator leaves some out, so those after the gap go by keyword if they can."""
    parameters: tuple[Parameter, ...] = method.entry.signature.parameters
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
            arguments.append(argument(name, way, given[name]))
    return tuple(arguments)
