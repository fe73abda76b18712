"""The one file of the plain style."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...api import Function
from ...languages.python.file_scope import FileScope
from ...model.names import snake_case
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
    hint = _overload_hint(functions, scope)
    public = [function.name for function in functions if not function.hidden]
    module = file_view(request, scope, api.descriptions[""], public, api.extras[""])
    is_untyped = module.has_untyped_calls or bool(appendix)
    module = replace(module, functions=views, has_untyped_calls=is_untyped)
    return rendered(
        request, module=module, aliases=aliases, appendix=appendix, hint=hint
    )


def _overload_hint(functions: Sequence[Function], scope: FileScope) -> dict[str, str]:
    """The names that `__getattr__` uses, if an op has only functions such as `add_tensor`."""
    names = {function.name for function in functions}
    suffixed = (f.op for f in functions if f.op.overload and not f.op.endpoints)
    if all(snake_case(op.name) in names for op in suffixed):
        return {}
    used = "TYPE_CHECKING", "AttributeError", "globals"
    return {name: scope.spell(name) for name in used}
