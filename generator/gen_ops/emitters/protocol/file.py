"""The one file of the protocol style: a class for each op, and one for each namespace."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...api import Function, hints
from ...api.declarations import docstring_of, parameters_of
from ...languages.python import names
from ...languages.python.file_scope import FileScope
from ...model.names import claim
from .._torch.file import (
    attribute,
    check_options,
    file_view,
    has_no_keyword,
    namespace_of,
    rendered,
)
from ..emitter import Request


class MethodView(NamedTuple):
    name: str
    decorator: str | None
    parameters: tuple[str, ...]
    returns: str
    docstring: str


class OpView(NamedTuple):
    """All the overloads of one name."""

    name: str
    type: str
    docstring: str
    methods: tuple[MethodView, ...]


class NamespaceView(NamedTuple):
    name: str
    type: str
    value: str
    ops: tuple[OpView, ...]


def emit(request: Request) -> str:
    ops_from, api = check_options(request, request.defined.ops), request.api
    public = [ops_from.name] if ops_from and api.modules else list(api.modules)
    # In a class, a member's name hides a type of that name from the annotations after it.
    members = [n for f in api.functions for n in (f.op.name, f.op.overload)]
    scope = FileScope("torch", shadows=[*public, *members], parameters=())
    namespaces = []
    for name, functions in zip(public, api.modules.values()):
        if ops_from:
            value = scope.imported(*ops_from, f"_{name}")
        else:
            root = f"{scope.spell('torch')}.ops"
            value = attribute(root, namespace_of(functions[0].op), scope)
        ops = tuple(_op(own, scope, request) for own in _by_name(functions, request))
        own_type = scope.claim(f"_{names.class_name(name)}Namespace")
        namespaces.append(NamespaceView(name, own_type, value, ops))
    helpers = {"protocol": "Protocol", "cast": "cast"} if namespaces else {}
    spelt = {key: scope.spell(name) for key, name in helpers.items()}
    description = "\n\n".join(dict.fromkeys(filter(None, api.descriptions.values())))
    return rendered(
        request,
        module=file_view(request, scope, description, public, api.extras[""]),
        namespaces=namespaces,
        has_overloads=any(
            method.decorator
            for n in namespaces
            for op in n.ops
            for method in op.methods
        ),
        **spelt,
    )


def _by_name(functions: Sequence[Function], request: Request) -> list[list[Function]]:
    groups: dict[str, list[Function]] = {}
    for function in functions:
        op = function.op
        if names.is_python_name(op.name):
            groups.setdefault(op.name, []).append(function)
        else:
            message = f"{op.key} has no type, since Python reaches it only with getattr"
            request.warn(message, op.place())
    return [sorted(own, key=lambda f: bool(f.op.overload)) for own in groups.values()]


def _op(overloads: Sequence[Function], scope: FileScope, request: Request) -> OpView:
    methods = [_method(function, scope, request) for function in overloads]
    decorator = scope.spell("overload") if len(methods) > 1 else None
    calls = [m._replace(name="__call__", decorator=decorator) for m in methods]
    first = overloads[0]
    return OpView(
        first.op.name,
        scope.claim(f"_{names.class_name(first.op.name)}"),
        docstring_of(first, request.api, request.line_length),
        (*calls, *(method for method in methods if names.is_python_name(method.name))),
    )


def _method(function: Function, scope: FileScope, request: Request) -> MethodView:
    op, api = function.op, request.api
    taken = {parameter.name for parameter in function.parameters}
    unnamed = list(filter(has_no_keyword, function.parameters))
    named = tuple(p for p in function.parameters if not has_no_keyword(p))
    declared = parameters_of(replace(function, parameters=named), scope, api.options)
    if unnamed:
        types = (str(hints.of_parameter(op, p, scope, api.options)) for p in unnamed)
        hint = " | ".join(dict.fromkeys(types))
        declared.append(f"**{claim('keywords', taken)}: {hint}")
    receiver = claim("_self", taken) if "self" in taken else "self"
    return MethodView(
        op.overload or "default",
        None,
        (receiver, *map(str, declared)),
        hints.of_result(function.plan, scope, api.options),
        docstring_of(function, api, request.line_length, depth=2),
    )
