"""Which function lives in which module, under what name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...diagnostics import Place, Problems
from ...model import Endpoint, Library, Op
from ...model.names import claim, overloaded_name
from . import names
from .entries import Entry
from .operators import OPERATORS, MethodEntry, collect_methods
from .signatures import Signature, signature
from .style import Style

ENGINE_MODULE = "_engine"
METHODS_MODULE, METHODS_CLASS = "_methods", "TensorMethods"
STANDALONE_PACKAGE = "gen_ops"
_MAX_FILE_NAME_BYTES = 200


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
    for entry in _settle_clashes(wanted, problems):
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
                parameters,
                names.module_name(module or op.module),
                names.function_name(written, op.visibility == "hidden"),
                written,
                endpoint.deprecated or bool(op.deprecated),
                endpoint.place(),
                {**op.extra, **endpoint.extra},
            )
        )
    return entries


def _settle_clashes(entries: list[Entry], problems: Problems) -> list[Entry]:
    owners: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.deprecated):
        owners.setdefault(entry.path, entry)
    taken = set(owners)
    yielded: dict[str, Entry] = {}
    settled = []
    for entry in entries:
        owner = owners[entry.path]
        if owner is entry:
            settled.append(entry)
        elif owner.op is entry.op:
            message = (
                f"two endpoints of {entry.op.key} are both {entry.path}; remove one"
            )
            problems.error(entry.place, message, owner.place)
        elif entry.deprecated and not owner.deprecated and entry.path not in yielded:
            yielded[entry.path] = entry
            name = claim(entry.path, taken).rpartition(".")[2]
            message = f"{entry.op.key} is deprecated, so it is {name} and {owner.op.key} is {owner.name}"
            problems.warn(entry.place, message)
            settled.append(replace(entry, name=name))
        else:
            rival = yielded.get(entry.path, owner) if entry.deprecated else owner
            problems.error(
                entry.place,
                f"{rival.op.key} and {entry.op.key} would both be {entry.path}; give one "
                "other 'endpoints', or another 'visibility'",
                rival.place,
            )
    return settled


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


def _module_place(entry: Entry) -> Place | None:
    in_own_module = entry.module == names.module_name(entry.op.module)
    return entry.op.place("module") if in_own_module else entry.place


def _check_modules(
    first_use: Mapping[str, Entry],
    modules: Mapping[str, list[Entry]],
    flat: Mapping[str, Entry],
    reserved: Sequence[str],
    problems: Problems,
) -> None:
    folded: dict[str, str] = {}
    functions = {e.path: e for entries in modules.values() for e in entries}
    for module, entry in first_use.items():
        place = _module_place(entry)
        own = module.rpartition(".")[2]
        twin = folded.setdefault(module.casefold(), module)
        if twin != module:
            problems.error(
                place,
                f"modules {twin} and {module} differ only in letter case, "
                "so some file systems would make them one file",
                _module_place(first_use[twin]),
            )
        if module.casefold() in reserved or module in reserved:
            problems.error(
                place, f"the module name {module} is needed by gen-ops itself"
            )
        if len(own.encode()) > _MAX_FILE_NAME_BYTES:
            problems.error(place, "this module's name is too long for a file name")
        if function := functions.get(module):
            message = f"{module} would be both a module and a function"
            problems.error(place, message, function.place)
        if function := flat.get(module):
            message = (
                f"with --flat, {module} would be both a module and the function "
                f"{function.path}; give the file another 'module'"
            )
            problems.error(place, message, function.place)
