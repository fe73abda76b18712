"""The one file of the plain style."""

from __future__ import annotations

from dataclasses import replace

from ...languages.python.file_scope import FileScope
from .._torch.fakes import fake_kernels, fakes_source
from .._torch.file import check_options, file_view, rendered
from .._torch.steps import Helpers
from .._torch.tensors import refuse_unknown_dtypes
from ..emitter import Request
from .functions import Shared, function_view


def emit(request: Request) -> str:
    wrapped = (op for op in request.library.ops if op.visibility != "skip")
    ops_from, api = check_options(request, wrapped), request.api
    refuse_unknown_dtypes(request)
    functions, kernels = api.functions, fake_kernels(request)
    scope = FileScope(
        "torch",
        shadows=[function.name for function in functions],
        parameters=[name for each in (*functions, *kernels) for name in each.variables],
    )
    namespace = None
    if ops_from and functions:
        namespace = scope.imported(*ops_from, ops_from.name)
    shared, views, aliases = Shared(scope, namespace, Helpers(scope)), [], []
    for function in functions:
        home = api.definition_of(function)
        if home is function:
            views.append(function_view(function, shared, request))
        else:
            aliases.append((function.name, home.name))
    # What callers come for stands first, and what serves it after.
    fakes = fakes_source(kernels, namespace, scope, shared.helpers)
    appendix = shared.helpers.source() + fakes
    public = [function.name for function in functions if not function.hidden]
    module = file_view(request, scope, api.descriptions[""], public, api.extras[""])
    is_untyped = module.has_untyped_calls or bool(appendix)
    module = replace(module, functions=views, has_untyped_calls=is_untyped)
    return rendered(request, module=module, aliases=aliases, appendix=appendix)
