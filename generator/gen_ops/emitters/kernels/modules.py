"""The module of functions for one engine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...api import Api, Function, hints
from ...api.declarations import docstring_of, parameters_of
from ...api.descriptions import deprecation
from ...diagnostics import Problems
from ...languages.python import docstrings
from ...languages.python.file_scope import FileScope
from ...languages.python.imports import export_order
from ...languages.python.layout import INDENT
from ...languages.python.literals import f_string, string
from ..emitter import Request
from .api import MODULES, module_api
from .kernels import tensorflow_name

_PLAIN_TYPES = {"int": "int", "float": "float", "bool": "bool", "string": "str"}


class Shortcut(NamedTuple):
    """An eager TensorFlow call that skips the general checks, if the attrs are plain."""

    internals: str
    context: str
    error: str
    conditions: list[str]
    call: str


class FunctionView(NamedTuple):
    name: str
    extra: Mapping[str, Any]
    signature: str
    docstring: str
    warning: str
    """The statement that warns of a deprecation, if there is one."""
    shortcut: Shortcut | None
    call: str
    has_result: bool


class _Scope(FileScope):
    """Also knows the aliases that the engines' annotations use."""

    def __init__(
        self, engine: str, shadows: Iterable[str], parameters: Iterable[str]
    ) -> None:
        super().__init__(engine, shadows, parameters)
        self._installed.add("jax.typing")

    def _choose(self, name: str) -> str:
        if name in ("ArrayLike", "DTypeLike"):
            return self.imported("jax.typing", name, name)
        if name == "TensorLike":
            return self.imported("._support.tensorflow_ops", name, name)
        if name == "tensorflow_internals":
            return self.imported("._support", name, "_eager")
        if name == "tensorflow":
            return self._modules.setdefault(name, self.claim("tf"))
        return super()._choose(name)


def module_source(request: Request, engine: str) -> str:
    # The PyTorch module's API has reported every problem already.
    api = request.api if engine == "torch" else module_api(request, engine, Problems())
    functions, width = api.functions, request.line_length
    variables = [name for function in functions for name in function.variables]
    scope = _Scope(engine, [function.name for function in functions], variables)
    support = f"._support.{engine}_ops"
    registration = (
        f"{scope.imported(support, 'register', '_register')}("
        f"{scope.imported('.', 'library_path', '_library_path')}(), "
        f"{scope.imported('._ops', 'OPS', '_OPS')})"
    )
    calls, warn = scope.claim("_calls"), ""
    if any(function.deprecated for function in functions):
        warn = scope.imported(support, "warn_deprecated", "_warn_deprecated")
    defined = [f for f in functions if api.definition_of(f) is f]
    views = [
        _view(function, engine, api, scope, calls, warn, width) for function in defined
    ]
    text = f"The ops of `{request.output.name}`, for {MODULES[engine].title}."
    text = "\n\n".join(filter(None, [text, api.descriptions[""]]))
    public = sorted((f.name for f in functions if not f.hidden), key=export_order)
    return request.render(
        "wrappers.py.jinja",
        engine=engine,
        docstring=docstrings.quote(docstrings.module_lines(text, width), ""),
        exports=list(map(string, public)),
        calls=calls,
        registration=registration,
        functions=views,
        aliases=[
            (f.name, api.definition_of(f).name)
            for f in functions
            if api.definition_of(f) is not f
        ],
        imports=scope.imports(width),
    )


def _view(
    function: Function,
    engine: str,
    api: Api,
    scope: FileScope,
    calls: str,
    warn: str,
    width: int,
) -> FunctionView:
    plan = function.plan
    declared = ", ".join(map(str, parameters_of(function, scope, api.options)))
    returns = hints.of_result(plan, scope, api.options)
    arguments = ", ".join(argument.parameter for argument in plan.arguments)
    warning = deprecation(function, api.ops[function.op.key])
    if warning:
        text = f"{function.name}() is deprecated. {warning}"
        warning = f"{warn}({f_string([text], width - 2 * len(INDENT))})"
    return FunctionView(
        function.name,
        function.extra,
        f"def {function.name}({declared}) -> {returns}:",
        docstring_of(function, api, width),
        warning,
        _shortcut(function, scope) if engine == "tensorflow" else None,
        f"{calls}[{string(function.op.key)}]({arguments})",
        bool(plan.results),
    )


def _shortcut(function: Function, scope: FileScope) -> Shortcut | None:
    """An eager TensorFlow call is so quick that a loop over its attrs would show."""
    op, plan = function.op, function.plan
    attrs, tensors = op.settable_attrs(), (*op.inputs, *op.outputs)
    if any(op.takes_none(arg) or not arg.differentiable for arg in tensors):
        return None
    if any(attr.is_list or attr.kind not in _PLAIN_TYPES for attr in attrs):
        return None

    def say(builtin: str) -> str:
        return scope.builtin(builtin, function.variables)

    internals, context = scope.spell("tensorflow_internals"), scope.unused("context")
    conditions = [f"{context} is not None"]
    arguments = [context, string(tensorflow_name(op)), "None", *plan.inputs.values()]
    for attr in attrs:
        variable = plan.attrs[attr.name]
        conditions.append(
            f"{say('type')}({variable}) is {say(_PLAIN_TYPES[attr.kind])}"
        )
        if attr.kind == "int":
            conditions.append(f"{variable}.bit_length() < 64")
        arguments += [string(attr.name), variable]
    call = f"{internals}.run_fast({', '.join(arguments)})"
    if len(plan.results) > 1:
        call = f"{say('tuple')}({call})"
    return Shortcut(internals, context, scope.unused("error"), conditions, call)
