"""The views of a package's modules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...api.functions import Function, is_forwarder
from ...api.package import METHODS_CLASS, METHODS_MODULE, Api
from ...languages.python import docstrings
from ...languages.python.imports import Import, export_order, from_imports
from ...languages.python.layout import INDENT, Brackets, around, lay_out
from ...languages.python.literals import string
from ...languages.python.scope import Scope
from ...model.names import claim
from .._torch.fakes import ops_with_fakes
from ..emitter import ENGINE_MODULE, FAKES_MODULE, Request
from .dtype_lists import DTypeLists
from .functions import FunctionView, Shared, function_view
from .parts import parts_of
from .rules import runs_rules


@dataclass(frozen=True, slots=True)
class LazyView:
    """Imports that type checkers see at once, and that Python makes on first use."""

    flag: str
    imports: tuple[str, ...]
    getattr: str


@dataclass(frozen=True, slots=True)
class ModuleView:
    name: str
    path: str
    docstring: str
    imports: tuple[str, ...]
    lazy: LazyView | None
    exports: str
    functions: tuple[FunctionView, ...]
    aliases: tuple[str, ...]
    dtype_lists: tuple[str, ...]
    extra: Mapping[str, Any]
    result_classes: Mapping[str, str]
    """By op key."""
    mixes_numbers: bool
    names_classes: bool
    imports_private_names: bool
    """Whether it imports a hidden function under another name, which no code here uses."""
    loading: tuple[str, ...]
    """The statements that load the package's libraries, modules and fake kernels."""


def module_views(name: str, api: Api, request: Request) -> list[ModuleView]:
    """The module's own file, then those that hold its functions if it is split."""
    functions, submodules = api.modules[name], api.submodules(name)
    defined = [
        function for function in functions if api.definition_of(function) is function
    ]
    taken = {*submodules, *(function.name for function in functions)}
    parts = {}
    for wanted, own in (parts_of(defined) if name in api.split else {}).items():
        file = claim(wanted, taken)
        parts[file] = _file_view(name, file, own, {}, api, request)
    return [_file_view(name, None, functions, parts, api, request), *parts.values()]


def _file_view(
    name: str,
    part: str | None,
    functions: Sequence[Function],
    parts: Mapping[str, ModuleView],
    api: Api,
    request: Request,
) -> ModuleView:
    submodules = [] if part else api.submodules(name)
    steps = name.split(".") if name else []
    if part or submodules or parts or not name:
        steps.append(part or "__init__")
    borrowed = {} if name else _borrowed_by_root(api)
    results: dict[str, str] = {}
    for file, view in parts.items():
        results.update(view.result_classes)
        moved = (*(f.name for f in view.functions), *view.result_classes.values())
        borrowed.update({each: (f".{file}", each, each) for each in moved})
    defined = [] if parts else [e for e in functions if api.definition_of(e) is e]
    fields = [
        f for e in defined if len(e.plan.results) > 1 for f in e.plan.fields.values()
    ]
    scope = Scope(
        home="." * len(steps) + ENGINE_MODULE,
        shadows=[*submodules, *parts, *borrowed, *(e.name for e in functions), *fields],
        parameters=[name for function in defined for name in function.variables],
    )
    with_specs = (e.op for e in defined if not is_forwarder(e, api.ops[e.op.key]))
    shared = Shared(scope, DTypeLists(with_specs, scope), results, [])
    views = [function_view(e, api.ops[e.op.key], shared, request) for e in defined]
    if views:
        scope.spell("annotations")

    lazy: list[Import] = [(".", child, child) for child in (*submodules, *parts)]
    lazy += borrowed.values()
    for function in functions:
        home = api.definition_of(function)
        if home.module != name:
            lazy.append(("." * len(steps) + home.module, home.name, function.name))
        elif home is not function and parts:
            lazy.append((borrowed[home.name][0], home.name, function.name))
        elif home is not function:
            shared.aliases.append(f"{function.name} = {home.name}")

    public = [
        *submodules,
        *(function.name for function in functions if not function.hidden),
    ]
    public += [result for result in results.values() if not result.startswith("_")]
    public += [] if name else borrowed
    private = {local for _, _, local in lazy if parts}.difference(public)
    lazy_view = None if part else _lazy_view(lazy, private, scope, request.line_length)
    exports = Brackets("[", [string(n) for n in sorted(public, key=export_order)], "]")
    annotation = "" if public else scope.fill(": {list}[{str}]")
    text = api.descriptions.get(name) or (
        f"The `{name}` ops." if name else "Op wrappers."
    )
    if part:
        text = f"Some functions of `{name}`, which is where to import them from."
    loading = []
    if not name and (request.options["libraries"] or request.options["modules"]):
        loading.append(f"{scope.spell('_load')}({scope.spell('_PACKAGE')})")
    if not name and runs_rules(request) and ops_with_fakes(request):
        fakes = string(f".{FAKES_MODULE}")
        loading.append(f"{scope.spell('import_module')}({fakes}, __name__)")
    return ModuleView(
        loading=tuple(loading),
        imports_private_names=any(
            local not in public and (local not in private or local != original)
            for _, original, local in lazy
        ),
        name=name,
        path="/".join(steps) + ".py",
        docstring=docstrings.quote(
            docstrings.module_lines(text, request.line_length), ""
        ),
        lazy=lazy_view,
        exports=lay_out(
            around(f"__all__{annotation} = ", exports), request.line_length
        ),
        functions=tuple(views),
        aliases=tuple(shared.aliases),
        dtype_lists=shared.dtype_lists.statements(request.line_length),
        extra=api.extras.get(name, {}),
        result_classes=results,
        mixes_numbers=scope.mixes_numbers,
        names_classes=scope.names_classes,
        imports=tuple(scope.imports(request.line_length)),
    )


def _borrowed_by_root(api: Api) -> dict[str, Import]:
    """What the package itself exports from its modules, by name."""
    homes = {name: api.definition_of(function) for name, function in api.flat.items()}
    found = {name: (f".{h.module}", h.name, name) for name, h in homes.items()}
    if api.methods:
        found[METHODS_CLASS] = f".{METHODS_MODULE}", METHODS_CLASS, METHODS_CLASS
    return found


def _lazy_view(
    imports: list[Import], private: set[str], scope: Scope, width: int
) -> LazyView:
    paths = {
        local: f".{name}" if module == "." else f"{module}:{name}"
        for module, name, local in imports
    }
    targets = [f"{string(name)}: {string(paths[name])}" for name in sorted(paths)]
    call = Brackets(
        f"__getattr__ = {scope.spell('_LazyNames')}(",
        ["__name__", Brackets("{", targets, "}")],
        ")",
    )
    return LazyView(
        scope.spell("TYPE_CHECKING"),
        tuple(from_imports(imports, width, INDENT, private)),
        lay_out(call, width, INDENT),
    )
