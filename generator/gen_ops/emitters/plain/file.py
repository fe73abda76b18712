"""The one file of the plain style."""

from __future__ import annotations

from dataclasses import replace

from ...languages.python.file_scope import FileScope
from ..emitter import Request
from ..torch_file import check_options, file_view, rendered
from .functions import function_view


def emit(request: Request) -> str:
    wrapped = (op for op in request.library.ops if op.visibility != "skip")
    ops_from, api = check_options(request, wrapped), request.api
    functions = api.functions
    scope = FileScope(
        "torch",
        shadows=[function.name for function in functions],
        parameters=[p.name for function in functions for p in function.parameters],
    )
    namespace = None
    if ops_from and functions:
        namespace = scope.imported(*ops_from, ops_from.name)
    views, aliases = [], []
    for function in functions:
        home = api.definition_of(function)
        if home is function:
            views.append(function_view(function, namespace, scope, request))
        else:
            aliases.append((function.name, home.name))
    public = [function.name for function in functions if not function.hidden]
    module = file_view(request, scope, api.descriptions[""], public, api.extras[""])
    return rendered(request, module=replace(module, functions=views), aliases=aliases)
