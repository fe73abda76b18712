"""Settles or reports the names that two ops, or two modules, both want."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..diagnostics import Place, Problems
from ..model import Op
from ..model.names import claim

_MAX_FILE_NAME_BYTES = 200


@dataclass(frozen=True, slots=True)
class Claim:
    """A name that an op wants in a module."""

    op: Op
    module: str
    name: str
    deprecated: bool
    place: Place | None

    @property
    def path(self) -> str:
        """What must be unique. It ends in `name`."""
        return f"{self.module}.{self.name}"

    @property
    def hidden(self) -> bool:
        return self.op.visibility == "hidden"

    def module_place(self, module_name: Callable[[str], str]) -> Place | None:
        """Where its module was chosen. `module_name` is the language's spelling."""
        in_own_module = self.module == module_name(self.op.module)
        return self.op.place("module") if in_own_module else self.place


_E = TypeVar("_E", bound=Claim)


def settle_clashes(entries: list[_E], problems: Problems) -> list[_E]:
    """Two that want one path are an error, unless just one is deprecated: it gains `_`."""
    owners: dict[str, _E] = {}
    for entry in sorted(entries, key=lambda entry: entry.deprecated):
        owners.setdefault(entry.path, entry)
    taken = set(owners)
    yielded: dict[str, _E] = {}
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
            name = entry.name + claim(entry.path, taken).removeprefix(entry.path)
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


def check_module_files(places: Mapping[str, Place | None], problems: Problems) -> None:
    """Each module, by its dotted name, must be able to have a file of its own."""
    folded: dict[str, str] = {}
    for module, place in places.items():
        twin = folded.setdefault(module.casefold(), module)
        if twin != module:
            problems.error(
                place,
                f"modules {twin} and {module} differ only in letter case, "
                "so some file systems would make them one file",
                places[twin],
            )
        if len(module.rpartition(".")[2].encode()) > _MAX_FILE_NAME_BYTES:
            problems.error(place, "this module's name is too long for a file name")
