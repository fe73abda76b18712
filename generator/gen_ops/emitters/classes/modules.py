"""Which class lives in which module, under what name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...api.clashes import Claim, check_module_files, settle_clashes
from ...diagnostics import Problems
from ...languages.cpp import names
from ...model import Endpoint, Library, Op

HIDDEN_NAMESPACE = "internal"


@dataclass(frozen=True, slots=True)
class ClassName(Claim):
    """A class or an alias. The classes of all modules share one namespace."""

    extra: Mapping[str, Any]

    @property
    def path(self) -> str:
        return f"{HIDDEN_NAMESPACE}::{self.name}" if self.hidden else self.name


class Wrapper(NamedTuple):
    main: ClassName
    aliases: tuple[ClassName, ...]
    node_name: str
    """What the scope makes a node's name from."""


class Module(NamedTuple):
    wrappers: list[Wrapper]
    borrowed: set[str]
    """The modules whose classes also have an endpoint in this one."""


def build_modules(library: Library, problems: Problems) -> dict[str, Module]:
    """The modules, sorted by name."""
    ops = [op for op in library.ops if op.visibility != "skip"]
    wanted = {op.key: _entries(op) for op in ops}
    settled: dict[str, list[ClassName]] = {}
    distinct = [entry for entries in wanted.values() for entry in _distinct(entries)]
    for entry in settle_clashes(distinct, problems):
        settled.setdefault(entry.op.key, []).append(entry)

    modules: dict[str, Module] = {}
    first_use: dict[str, ClassName] = {}
    for key, (main, *aliases) in settled.items():
        # TensorFlow names nodes after the first endpoint, and takes only ASCII.
        first = wanted[key][0].name
        node_name = first if first.isascii() else main.op.name
        for entry in wanted[key]:
            module = modules.setdefault(entry.module, Module([], set()))
            module.borrowed.update({main.module} - {entry.module})
            first_use.setdefault(entry.module, entry)
        modules[main.module].wrappers.append(Wrapper(main, tuple(aliases), node_name))
    check_module_files(first_use, names.module_name, problems)
    return dict(sorted(modules.items()))


def _entries(op: Op) -> list[ClassName]:
    entries = []
    for endpoint in op.endpoints or (Endpoint(name=op.name, places=op.places),):
        if op.endpoints:
            module, _, written = endpoint.name.rpartition(".")
            spell = names.exact_class_name if endpoint.exact else names.class_name
            name = spell(written)
        else:
            module, name = "", names.class_name(op.name, op.overload)
        entries.append(
            ClassName(
                op,
                names.module_name(module or op.module),
                name,
                endpoint.deprecated or bool(op.deprecated),
                endpoint.place(),
                {**op.extra, **endpoint.extra},
            )
        )
    return entries


def _distinct(entries: list[ClassName]) -> list[ClassName]:
    """One for each name. A current one comes first, so that the class does not warn."""
    by_name: dict[str, ClassName] = {}
    for entry in sorted(entries, key=lambda entry: entry.deprecated):
        by_name.setdefault(entry.name, entry)
    return list(by_name.values())
