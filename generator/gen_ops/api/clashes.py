"""Settles or reports the names that two ops, or two modules, both want."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..diagnostics import Place, Problems
from ..model import Op
from ..model.names import claim

_MAX_FILE_NAME_BYTES = 200
_DEVICE_NAME = re.compile(r"aux|con|nul|prn|(com|lpt)[1-9]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Claim:
    """A name that an op wants in a module."""

    op: Op
    """Its fields are named after the keys of the YAML format."""
    module: str
    name: str
    deprecated: bool
    place: Place | None

    @property
    def path(self) -> str:
        """Its name with its module, which must be unique."""
        return f"{self.module}.{self.name}" if self.module else self.name

    @property
    def hidden(self) -> bool:
        return self.op.visibility == "hidden"

    def module_place(self, module_name: Callable[[str], str]) -> Place | None:
        """Where its module was chosen. `module_name` is the language's spelling."""
        in_own_module = self.module == module_name(self.op.module)
        return self.op.place("module") if in_own_module else self.place


_Claim = TypeVar("_Claim", bound=Claim)


def settle_clashes(claims: list[_Claim], problems: Problems) -> list[_Claim]:
    """Two that want one path are an error, unless just one is deprecated: it gains `_`."""
    owners: dict[str, _Claim] = {}
    for each in sorted(claims, key=lambda each: each.deprecated):
        owners.setdefault(each.path, each)
    taken = set(owners)
    yielded: dict[str, _Claim] = {}
    settled = []
    for each in claims:
        owner = owners[each.path]
        if owner is each:
            settled.append(each)
        elif owner.op is each.op:
            message = f"two endpoints of {each.op.key} are both {each.path}; remove one"
            problems.error(each.place, message, owner.place)
        elif each.deprecated and not owner.deprecated and each.path not in yielded:
            yielded[each.path] = each
            name = each.name + claim(each.path, taken).removeprefix(each.path)
            message = f"{each.op.key} is deprecated, so it is {name} and {owner.op.key} is {owner.name}"
            problems.warn(each.place, message)
            settled.append(replace(each, name=name))
        else:
            rival = yielded.get(each.path, owner) if each.deprecated else owner
            problems.error(
                each.place,
                f"{rival.op.key} and {each.op.key} would both be {each.path}; "
                + renaming_hint(each, rival),
                rival.place,
            )
    return settled


def renaming_hint(claim: Claim, rival: Claim) -> str:
    """An imported file must not be edited, so this shows the override to write."""
    op = claim.op
    keys = {"name": op.name, "domain": op.domain, "overload": op.overload}
    picks = ", ".join(f"{key}: {_as_yaml(text)}" for key, text in keys.items() if text)
    if op.endpoints or op.domain in ("", rival.op.domain):
        name = f"{claim.name}_2"
    else:
        name = f"{op.domain.strip('_').replace('.', '_')}_{claim.name}"
    return (
        "give one other 'endpoints' or another 'visibility', as in: "
        f"overrides: [{{{picks}, endpoints: [{_as_yaml(name)}]}}]"
    )


def _as_yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.]+", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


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
        if any(map(_DEVICE_NAME.fullmatch, module.split("."))):
            message = f"Windows reserves the name of the module {module}, so its file"
            problems.warn(
                place, f"{message} cannot exist there; choose another 'module'"
            )
        if len(module.rpartition(".")[2].encode()) > _MAX_FILE_NAME_BYTES:
            problems.error(place, "this module's name is too long for a file name")
