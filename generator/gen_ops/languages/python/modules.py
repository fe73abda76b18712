"""The views of a package's modules."""

from __future__ import annotations

from dataclasses import dataclass

from . import docstrings
from .api import STANDALONE_PACKAGE, Api, Entry
from .functions import FunctionView, function_view
from .layout import INDENT, Brackets, Code, around, lay_out
from .literals import string
from .scope import Import, Scope, backend_names, export_order, from_imports
from .style import Style

_SUPPORT = (
    "DTypeLike",
    "ShapeLike",
    "TensorValue",
    "_Arg",
    "_Attr",
    "_LazyNames",
    "_NodeBuilder",
    "_Op",
    "_PACKAGE",
    "_deprecated",
)


@dataclass(frozen=True, slots=True)
class LazyView:
    """Names that type checkers import at once, and Python when they are first used."""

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


@dataclass(frozen=True, slots=True)
class EngineView:
    """The private module that ties a package to the runtime and its backend."""

    root: str
    """Where the runtime is imported from."""
    built_in: str | None
    custom_module: str | None
    types: tuple[str, ...]
    """The names that annotations take from the backend's module."""
    has_direct_calls: bool
    exports: tuple[str, ...]
    package: str


def engine_view(style: Style) -> EngineView:
    engine = style.engine
    arguments: list[Code] = ["__file__"]
    if engine.backend:
        arguments.append(f"backend={string(engine.backend)}")
    if style.libraries:
        libraries = list(map(string, style.libraries))
        arguments.append(Brackets("libraries=[", libraries, "]"))
    module, is_custom, _ = engine.backend.partition(":")
    extra = backend_names([engine.no_output, *engine.attr_annotations.values()])
    types = {"Tensor", "TensorLike", *extra.difference(_SUPPORT)}
    exports = {*_SUPPORT, *types, *["_direct"] * engine.direct_calls}
    return EngineView(
        root="." * style.standalone + STANDALONE_PACKAGE,
        built_in=engine.backend if engine.is_built_in else None,
        custom_module=module if is_custom else None,
        types=tuple(sorted({*types, *["DTypeLike"] * engine.is_built_in})),
        has_direct_calls=engine.direct_calls,
        exports=tuple(sorted(exports, key=export_order)),
        package=lay_out(Brackets("_PACKAGE = Package(", arguments, ")"), style.width),
    )


def definition_of(entry: Entry, api: Api) -> Entry:
    """The entry whose function this one shares: the op's first that warns alike."""
    first = api.ops[entry.op.key][0]
    return first if first.deprecated == entry.deprecated else entry


def module_view(name: str, api: Api, style: Style) -> ModuleView:
    entries, submodules = api.modules[name], api.submodules(name)
    is_package = bool(submodules) or not name
    parts = name.split(".") if name else []
    depth = len(parts) + is_package
    defined = [entry for entry in entries if definition_of(entry, api) is entry]
    fields = [
        f for e in defined if len(e.op.outputs) > 1 for f in e.signature.fields.values()
    ]
    scope = Scope(
        depth,
        shadows=[*submodules, *(entry.name for entry in entries), *fields],
        parameters=[p.name for entry in defined for p in entry.signature.parameters],
    )
    results: dict[str, str] = {}
    functions = [
        function_view(e, api.ops[e.op.key], results, scope, style) for e in defined
    ]
    if functions:
        scope.spell("annotations")

    aliases = []
    lazy: list[Import] = [(".", child, child) for child in submodules]
    for entry in entries:
        home = definition_of(entry, api)
        if home.module != name:
            lazy.append(("." * depth + home.module, home.name, entry.name))
        elif home is not entry:
            aliases.append(f"{entry.name} = {home.name}")
    lazy_view = _lazy_view(lazy, scope, style.width) if lazy else None

    public = [*submodules, *(entry.name for entry in entries if not entry.hidden)]
    public += [result for result in results.values() if not result.startswith("_")]
    exports = Brackets("[", [string(n) for n in sorted(public, key=export_order)], "]")
    annotation = "" if public else scope.fill(": {list}[{str}]")
    text = api.descriptions.get(name) or (
        f"The `{name}` ops." if name else "Op wrappers."
    )
    return ModuleView(
        name=name,
        path="/".join(parts + ["__init__"] * is_package) + ".py",
        docstring=docstrings.quote(docstrings.module_lines(text, style.width), ""),
        lazy=lazy_view,
        exports=lay_out(around(f"__all__{annotation} = ", exports), style.width),
        functions=tuple(functions),
        aliases=tuple(aliases),
        imports=tuple(scope.imports(style.width)),
    )


def _lazy_view(imports: list[Import], scope: Scope, width: int) -> LazyView:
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
        tuple(from_imports(imports, width, INDENT)),
        lay_out(call, width, INDENT),
    )
