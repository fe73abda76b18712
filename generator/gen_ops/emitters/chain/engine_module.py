"""The view of `_engine.py`, which ties a package to the runtime and its backend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...languages.python.imports import export_order, from_imports
from ...languages.python.layout import Brackets, Code, lay_out
from ...languages.python.literals import string
from ...languages.python.scope import backend_names
from ..emitter import RUNTIME_COPY, Request
from .rules import HELPERS, helpers_source, runs_rules

_FROM_RUNTIME = {
    "DTypeLike": "DTypeLike",
    "Package": "Package",
    "ShapeLike": "ShapeLike",
    "TensorValue": "TensorValue",
    "_Alias": "Alias",
    "_LazyModule": "LazyModule",
    "_Arg": "ArgSpec",
    "_Attr": "AttrSpec",
    "_LazyNames": "LazyNames",
    "_NodeBuilder": "new_builder",
    "_Op": "OpSpec",
    "_deprecated": "deprecated",
}
"""What every package imports from `runtime.support`, by the name that it gives it."""


@dataclass(frozen=True, slots=True)
class EngineView:
    imports: tuple[str, ...]
    is_built_in: bool
    custom_module: str | None
    types: tuple[str, ...]
    """The names that annotations take from the backend's module."""
    exports: tuple[str, ...]
    package: str
    helpers: str
    """The functions that shape rules call."""
    modules: tuple[str, ...]
    """Those that it imports, by their whole names."""


def engine_view(request: Request) -> EngineView:
    engine, homes = request.engine, _helpers(request)
    extra = backend_names([engine.no_output, *engine.attr_annotations.values()])
    types = {"Tensor", "TensorLike", *engine.own_types, *extra.difference(homes)}
    if engine.is_built_in:
        homes |= {name: (f"gen_ops.backends.{engine.backend}", name) for name in types}
    else:  # the template imports those for type checkers alone
        homes = {local: home for local, home in homes.items() if local not in types}
    imports = [
        (_spelled(module, request), name, local)
        for local, (module, name) in homes.items()
    ]
    exports = {*homes, *types, "_PACKAGE"} - {"Package"}
    if runs_rules(request):
        exports.update(HELPERS)
    module, is_custom, _ = engine.backend.partition(":")
    width = request.line_length
    sections = (
        from_imports([i for i in imports if i[0].startswith(".") == is_own], width)
        for is_own in (False, True)
    )
    return EngineView(
        imports=tuple("\n".join(lines) for lines in sections if lines),
        is_built_in=engine.is_built_in,
        custom_module=module if is_custom else None,
        types=tuple(sorted(types)),
        exports=tuple(sorted(exports, key=export_order)),
        package=_package(request),
        helpers=helpers_source() if runs_rules(request) else "",
        modules=tuple({module for module, _ in homes.values()}),
    )


def _helpers(request: Request) -> dict[str, tuple[str, str]]:
    """The module and the name of each helper that the package uses, by its local name."""
    engine, options, names = request.engine, request.options, dict(_FROM_RUNTIME)
    if engine.direct_calls:
        names["_direct"] = "direct"
    if options["libraries"] or options["modules"]:
        names["_load"] = "load"
    if any(method.is_binary for method in request.api.methods.values()):
        names["_is_operand"] = "is_operand"
    homes = {local: ("gen_ops.runtime.support", name) for local, name in names.items()}
    if engine.tracing:
        for local in {"_deprecated", "_direct"} & names.keys():
            homes[local] = engine.tracing, names[local]
    if options["dispatch"] and engine.dispatch:
        module, _, name = engine.dispatch.partition(":")
        homes["_dispatch"] = module, name
    return homes


def _spelled(module: str, request: Request) -> str:
    is_copied = request.options["standalone"] and module.startswith(f"{RUNTIME_COPY}.")
    return f".{module}" if is_copied else module


def _lists(**lists: Sequence[str]) -> list[Code]:
    """As keyword arguments, without the empty ones."""
    return [
        Brackets(f"{key}=[", list(map(string, texts)), "]")
        for key, texts in lists.items()
        if texts
    ]


def _package(request: Request) -> str:
    backend, options = request.engine.backend, request.options
    arguments: list[Code] = ["__file__"]
    if backend:
        arguments.append(f"backend={string(backend)}")
    arguments += _lists(
        libraries=options["libraries"],
        modules=options["modules"],
        dtypes=request.library.dtypes,
    )
    return lay_out(Brackets("_PACKAGE = Package(", arguments, ")"), request.line_length)
