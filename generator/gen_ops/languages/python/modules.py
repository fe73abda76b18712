"""The views of a package's modules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...model.names import claim
from . import docstrings
from .api import METHODS_CLASS, METHODS_MODULE, Api
from .dtype_lists import DTypeLists
from .entries import Entry, is_forwarder
from .functions import FunctionView, Shared, function_view
from .layout import INDENT, Brackets, around, lay_out
from .literals import string
from .parts import parts_of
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
    dtype_lists: tuple[str, ...]
    extra: Mapping[str, Any]
    result_classes: Mapping[str, str]
    """By op key."""
    mixes_numbers: bool
    names_classes: bool


def definition_of(entry: Entry, api: Api) -> Entry:
    """The entry whose function this one shares: the op's first that warns alike."""
    first = api.ops[entry.op.key][0]
    return first if first.deprecated == entry.deprecated else entry


def module_views(name: str, api: Api, style: Style) -> list[ModuleView]:
    """The module's own file, then those that hold its functions if it is split."""
    entries, submodules = api.modules[name], api.submodules(name)
    defined = [entry for entry in entries if definition_of(entry, api) is entry]
    taken = {*submodules, *(entry.name for entry in entries)}
    parts = {}
    for wanted, own in (parts_of(defined) if name in api.split else {}).items():
        file = claim(wanted, taken)
        parts[file] = _file_view(name, file, own, {}, api, style)
    return [_file_view(name, None, entries, parts, api, style), *parts.values()]


def functions_of(name: str, api: Api, style: Style) -> list[FunctionView]:
    return [f for view in module_views(name, api, style) for f in view.functions]


def _file_view(
    name: str,
    part: str | None,
    entries: Sequence[Entry],
    parts: Mapping[str, ModuleView],
    api: Api,
    style: Style,
) -> ModuleView:
    submodules = [] if part else api.submodules(name)
    steps = name.split(".") if name else []
    steps += [part] if part else ["__init__"] * bool(submodules or parts or not name)
    borrowed = {} if name else _borrowed_by_root(api)
    results: dict[str, str] = {}
    for file, view in parts.items():
        results.update(view.result_classes)
        moved = (*(f.name for f in view.functions), *view.result_classes.values())
        borrowed.update({each: (f".{file}", each, each) for each in moved})
    defined = [] if parts else [e for e in entries if definition_of(e, api) is e]
    fields = [
        f for e in defined if len(e.op.outputs) > 1 for f in e.signature.fields.values()
    ]
    scope = Scope(
        len(steps),
        shadows=[*submodules, *parts, *borrowed, *(e.name for e in entries), *fields],
        parameters=[p.name for entry in defined for p in entry.signature.parameters],
    )
    with_specs = (e.op for e in defined if not is_forwarder(e, api.ops[e.op.key]))
    shared = Shared(scope, DTypeLists(with_specs, scope), results, [])
    functions = [function_view(e, api.ops[e.op.key], shared, style) for e in defined]
    if functions:
        scope.spell("annotations")

    lazy: list[Import] = [(".", child, child) for child in (*submodules, *parts)]
    lazy += borrowed.values()
    for entry in entries:
        home = definition_of(entry, api)
        if home.module != name:
            lazy.append(("." * len(steps) + home.module, home.name, entry.name))
        elif home is not entry and parts:
            lazy.append((borrowed[home.name][0], home.name, entry.name))
        elif home is not entry:
            shared.aliases.append(f"{entry.name} = {home.name}")

    public = [*submodules, *(entry.name for entry in entries if not entry.hidden)]
    public += [result for result in results.values() if not result.startswith("_")]
    public += [] if name else borrowed
    private = {local for _, _, local in lazy if parts}.difference(public)
    lazy_view = _lazy_view(lazy, private, scope, style.width) if lazy else None
    exports = Brackets("[", [string(n) for n in sorted(public, key=export_order)], "]")
    annotation = "" if public else scope.fill(": {list}[{str}]")
    text = api.descriptions.get(name) or (
        f"The `{name}` ops." if name else "Op wrappers."
    )
    if part:
        text = f"Some functions of `{name}`, which is where to import them from."
    return ModuleView(
        name=name,
        path="/".join(steps) + ".py",
        docstring=docstrings.quote(docstrings.module_lines(text, style.width), ""),
        lazy=lazy_view,
        exports=lay_out(around(f"__all__{annotation} = ", exports), style.width),
        functions=tuple(functions),
        aliases=tuple(shared.aliases),
        dtype_lists=shared.dtype_lists.statements(style.width),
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
