"""Settles or reports the names that two ops, or two modules, both want."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..diagnostics import Place, Problems
from ..model import Endpoint, Op
from ..model.names import claim
from ..model.overriding import endpoints_override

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
            problems.error(each.place, message + _removing_hint(each), owner.place)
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


def renaming_hint(claim: Claim, rival: Claim | None = None) -> str:
    """An imported file must not be edited, so this shows the override to write."""
    op = claim.op
    if op.endpoints:
        endpoints = [
            (
                replace(each, name=f"{each.name}_2")
                if each.place() is claim.place
                else each
            )
            for each in op.endpoints
        ]
    elif rival is None or op.domain in ("", rival.op.domain):
        endpoints = [Endpoint(name=f"{claim.name}_2")]
    else:
        prefix = op.domain.strip("_").replace(".", "_")
        endpoints = [Endpoint(name=f"{prefix}_{claim.name}")]
    subject = "one" if rival else "the op"
    return (
        f"give {subject} other 'endpoints' or another 'visibility', as in: "
        + endpoints_override(op, endpoints)
    )


def moving_hint(claim: Claim) -> str:
    """The end of a message about the name of a module that `claim` lies in."""
    if not claim.op.is_imported:
        return ""
    endpoint = Endpoint(name=f"moved_ops.{claim.name}")
    return (
        "; give each of its ops an endpoint in another module, as in: "
        + endpoints_override(claim.op, [endpoint])
    )


def _removing_hint(claim: Claim) -> str:
    kept = [each for each in claim.op.endpoints if each.place() is not claim.place]
    is_shown = kept and claim.place and claim.place.source.is_imported
    return f", as in: {endpoints_override(claim.op, kept)}" if is_shown else ""


def check_module_files(
    first_use: Mapping[str, Claim],
    module_name: Callable[[str], str],
    problems: Problems,
) -> None:
    """Each module, by its dotted name, must be able to have a file of its own."""
    places = {name: use.module_place(module_name) for name, use in first_use.items()}
    folded: dict[str, str] = {}
    for module, place in places.items():
        twin, cure = folded.setdefault(module.casefold(), module), moving_hint(
            first_use[module]
        )
        if twin != module:
            problems.error(
                place,
                f"modules {twin} and {module} differ only in letter case, "
                f"so some file systems would make them one file{cure}",
                places[twin],
            )
        if any(map(_DEVICE_NAME.fullmatch, module.split("."))):
            message = f"Windows reserves the name of the module {module}, so its file"
            advice = cure or "; choose another 'module'"
            problems.warn(place, f"{message} cannot exist there{advice}")
        if len(module.rpartition(".")[2].encode()) > _MAX_FILE_NAME_BYTES:
            message = "this module's name is too long for a file name"
            problems.error(place, message + cure)
