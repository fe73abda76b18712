"""The views of a package's modules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import docstrings
from .api import METHODS_CLASS, METHODS_MODULE, Api
from .entries import Entry
from .functions import FunctionView, function_view
from .layout import INDENT, Brackets, around, lay_out
from .literals import string
from .scope import Import, Scope, export_order, from_imports
from .style import Style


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
    extra: Mapping[str, Any]
    result_classes: Mapping[str, str]
    """By op key."""
    mixes_numbers: bool
    names_classes: bool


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
    borrowed = {} if name else _borrowed_by_root(api)
    scope = Scope(
        depth,
        shadows=[*submodules, *borrowed, *(entry.name for entry in entries), *fields],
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
    lazy += borrowed.values()
    for entry in entries:
        home = definition_of(entry, api)
        if home.module != name:
            lazy.append(("." * depth + home.module, home.name, entry.name))
        elif home is not entry:
            aliases.append(f"{entry.name} = {home.name}")
    lazy_view = _lazy_view(lazy, scope, style.width) if lazy else None

    public = [
        *submodules,
        *borrowed,
        *(entry.name for entry in entries if not entry.hidden),
    ]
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
        extra=api.extras.get(name, {}),
        result_classes=results,
        mixes_numbers=scope.mixes_numbers,
        names_classes=scope.names_classes,
        imports=tuple(scope.imports(style.width)),
    )


def _borrowed_by_root(api: Api) -> dict[str, Import]:
    """What the package itself exports from its modules, by name."""
    homes = {name: definition_of(entry, api) for name, entry in api.flat.items()}
    found = {name: (f".{h.module}", h.name, name) for name, h in homes.items()}
    if api.methods:
        found[METHODS_CLASS] = f".{METHODS_MODULE}", METHODS_CLASS, METHODS_CLASS
    return found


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
