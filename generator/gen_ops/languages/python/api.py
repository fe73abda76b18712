"""Which function lives in which module, under what name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...diagnostics import Problems
from ...model import Endpoint, Library, Op
from ...model.names import overloaded_name
from ..clashes import check_module_files, settle_clashes
from . import names
from .entries import Entry
from .operators import OPERATORS, MethodEntry, collect_methods
from .signatures import Signature, signature
from .style import Style

ENGINE_MODULE = "_engine"
METHODS_MODULE, METHODS_CLASS = "_methods", "TensorMethods"
STANDALONE_PACKAGE = "gen_ops"


@dataclass(frozen=True, slots=True)
class Api:
    ops: Mapping[str, tuple[Entry, ...]]
    """By op key: the op's function, then its aliases. Skipped ops are absent."""
    modules: Mapping[str, tuple[Entry, ...]]
    """Sorted by name; with every parent package, and the root as ``""``."""
    descriptions: Mapping[str, str]
    children: Mapping[str, list[str]]
    extras: Mapping[str, Mapping[str, Any]]
    """The `x-` keys of files, by module."""
    methods: Mapping[str, MethodEntry]
    flat: Mapping[str, Entry]
    """The functions that the package itself exports, by name."""
    split: frozenset[str]

    def submodules(self, module: str) -> list[str]:
        return self.children.get(module, [])


def build_api(library: Library, style: Style, problems: Problems) -> Api:
    wanted = [
        entry
        for op in library.ops
        if op.visibility != "skip"
        for entry in _entries(op, signature(op, style, problems), problems)
    ]
    ops: dict[str, list[Entry]] = {}
    modules: dict[str, list[Entry]] = {"": []}
    first_use: dict[str, Entry] = {}
    for entry in settle_clashes(wanted, problems):
        ops.setdefault(entry.op.key, []).append(entry)
        modules.setdefault(entry.module, []).append(entry)
        module = entry.module
        while module and module not in first_use:
            first_use[module] = entry
            modules.setdefault(module, [])
            module = module.rpartition(".")[0]
    methods = collect_methods(ops.values(), problems)
    flat = _flat(ops.values(), problems) if style.flat else {}
    reserved = [ENGINE_MODULE, *[STANDALONE_PACKAGE] * style.standalone]
    reserved += [METHODS_MODULE, METHODS_CLASS] * bool(methods)
    _check_modules(first_use, modules, flat, reserved, problems)
    descriptions = {
        names.module_name(k): text for k, text in library.descriptions.items()
    }
    children: dict[str, list[str]] = {}
    for parent, _, child in (name.rpartition(".") for name in sorted(first_use)):
        children.setdefault(parent, []).append(child)
    return Api(
        {key: tuple(entries) for key, entries in ops.items()},
        {name: tuple(modules[name]) for name in sorted(modules)},
        descriptions,
        children,
        {names.module_name(name): keys for name, keys in library.extras.items()},
        methods,
        flat,
        frozenset(map(names.module_name, library.split)),
    )


def _entries(op: Op, parameters: Signature, problems: Problems) -> list[Entry]:
    entries = []
    for endpoint in op.endpoints or (Endpoint(name=op.name, places=op.places),):
        module, _, written = (
            endpoint.name.rpartition(".") if op.endpoints else ("", "", op.name)
        )
        if module == "Tensor" or (module and written in OPERATORS):
            problems.warn(
                endpoint.place(),
                f"the endpoint {endpoint.name} is a function in the module {module}; "
                f"for a method of tensors, write 'methods: [{written}]'",
            )
        if op.overload and not op.endpoints:
            written = overloaded_name(op.name, op.overload)
        entries.append(
            Entry(
                op,
                names.module_name(module or op.module),
                names.function_name(written, op.visibility == "hidden"),
                endpoint.deprecated or bool(op.deprecated),
                endpoint.place(),
                parameters,
                written,
                {**op.extra, **endpoint.extra},
            )
        )
    return entries


def _flat(ops: Iterable[list[Entry]], problems: Problems) -> dict[str, Entry]:
    flat: dict[str, Entry] = {}
    for entries in ops:
        # Of an op's own aliases that share a name, a current one stands for them all.
        for entry in sorted(entries, key=lambda entry: entry.deprecated):
            first = entry if entry.hidden else flat.setdefault(entry.name, entry)
            if first.op is not entry.op:
                problems.error(
                    entry.place,
                    f"with --flat, {first.path} and {entry.path} would both be "
                    f"{entry.name}; give one other 'endpoints', or another 'visibility'",
                    first.place,
                )
    return flat


def _check_modules(
    first_use: Mapping[str, Entry],
    modules: Mapping[str, list[Entry]],
    flat: Mapping[str, Entry],
    reserved: Sequence[str],
    problems: Problems,
) -> None:
    places = {
        module: entry.module_place(names.module_name)
        for module, entry in first_use.items()
    }
    check_module_files(places, problems)
    functions = {e.path: e for entries in modules.values() for e in entries}
    for module, place in places.items():
        if module.casefold() in reserved or module in reserved:
            problems.error(
                place, f"the module name {module} is needed by gen-ops itself"
            )
        if function := functions.get(module):
            message = f"{module} would be both a module and a function"
            problems.error(place, message, function.place)
        if function := flat.get(module):
            message = (
                f"with --flat, {module} would be both a module and the function "
                f"{function.path}; give the file another 'module'"
            )
            problems.error(place, message, function.place)
