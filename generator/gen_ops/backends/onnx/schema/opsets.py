"""Chooses the version that a model declares for each domain."""

import functools
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import onnx

from ....runtime import OpSpec
from ....runtime.toolkit import ANY
from .registry import OLDEST_OPSET, domain_of, dtypes_of, standard_schema, version_of
from .specs import InlinedSpec, Opsets, UnversionedSpec

# Before these opsets, ops took no negative axes and indices, or did not broadcast.
_FIRST_USABLE = {"Gather": 11, "Slice": 11}
_FIRST_TO_BROADCAST = 7
# Before this IR version, each initializer also had to be an input.
_OLDEST_IR_VERSION = 4


class OpsetConflict(ValueError):
    """No opset suits both `spec` and the model's other ops."""

    def __init__(self, spec: OpSpec, message: str) -> None:
        super().__init__(message)
        self.spec = spec


class Requirement(NamedTuple):
    """The lowest version of a domain that an op can use, and that op's name for errors."""

    version: int
    reason: str
    domain: str = ""


@functools.cache
def requirement_of(
    spec: UnversionedSpec, inputs: tuple[str, ...], outputs: tuple[str, ...]
) -> Requirement:
    """The first version of an op that takes inputs and outputs of these dtypes."""
    domain = domain_of(spec)
    least = 1 if domain else _FIRST_USABLE.get(spec.name, _FIRST_TO_BROADCAST)
    for each in spec.schemas:
        if _takes(each, each.inputs, inputs) and _takes(each, each.outputs, outputs):
            reason = " of ".join([spec.name, *inputs[:1]])
            return Requirement(max(each.since_version, least), reason, domain)
    return Requirement(1, spec.name, domain)  # none does, which the checker will report


def _takes(schema: Any, formals: Sequence[Any], dtypes: Sequence[str]) -> bool:
    return all(
        dtype in (ANY, *dtypes_of(schema, formals[min(at, len(formals) - 1)]))
        for at, dtype in enumerate(dtypes)
    )


@functools.cache
def ir_version_for(opsets: Opsets) -> int:
    imports = [onnx.helper.make_opsetid(*pair) for pair in opsets]
    least = onnx.helper.find_min_ir_version_for(imports, ignore_unknown=True)
    return max(least, _OLDEST_IR_VERSION)


def choose(specs: Iterable[OpSpec], required: Iterable[Requirement]) -> dict[str, int]:
    """For each domain, the lowest version in which every op keeps its meaning.

    `specs` are the ops that have a version, and `required` stands for the others.
    """
    domains: dict[str, tuple[list[OpSpec], list[Requirement]]] = {}
    for spec in specs:
        domains.setdefault(domain_of(spec), ([], []))[0].append(spec)
    for each in required:
        domains.setdefault(each.domain, ([], []))[1].append(each)
    return {name: _version_of_domain(name, *domains[name]) for name in sorted(domains)}


def _version_of_domain(
    domain: str, specs: list[OpSpec], required: list[Requirement]
) -> int:
    # An inlined op may raise the default domain's version, as ONNX can convert the rest.
    inlined = [spec for spec in specs if isinstance(spec, InlinedSpec) and not domain]
    called = [spec for spec in specs if domain or not isinstance(spec, InlinedSpec)]
    if not called:
        own = [version_of(spec) for spec in inlined] or [1 if domain else OLDEST_OPSET]
        return max([*own, *(each.version for each in required)])
    version = _common_version(called, required)
    return max([version, *(_last_change(spec, version_of(spec)) for spec in inlined)])


def _last_change(spec: OpSpec, version: int) -> int:
    """The last opset, up to `version`, that changed an op. It is 0 for an unknown op."""
    schema = standard_schema(spec.name, domain_of(spec), version)
    return schema.since_version if schema else 0


def _common_version(specs: list[OpSpec], required: Collection[Requirement]) -> int:
    if dropped := {spec: version for spec in specs if (version := _dropped_in(spec))}:
        return _version_before(dropped, specs)
    own = [Requirement(version_of(spec), f"{spec.function}()") for spec in specs]
    highest = max([*own, *required])
    for spec in specs:
        if (changed := _last_change(spec, highest.version)) > version_of(spec):
            cure = "that opset" if highest in required else "both from one opset"
            raise OpsetConflict(
                spec,
                f"{spec.function}() is {spec.name} of opset {version_of(spec)}, which "
                f"changed in {changed}, but {highest.reason} needs opset "
                f"{highest.version}; import {cure}",
            )
    return highest.version


def _dropped_in(spec: OpSpec) -> int | None:
    schema = standard_schema(spec.name, domain_of(spec), version_of(spec))
    return schema.since_version if schema and schema.deprecated else None


def _version_before(dropped: dict[OpSpec, int], specs: list[OpSpec]) -> int:
    """The last version that still has the deprecated ops, if the other ops allow it."""
    first = min(dropped, key=dropped.__getitem__)
    domain, version = domain_of(first), dropped[first] - 1
    problem = f"{first.function}(): ONNX dropped {first.name} in opset {version + 1}"
    if not domain:  # the user chose this domain's version, so it is never lowered
        cure = "use its successor, or import an opset that has it"
        raise OpsetConflict(first, f"{problem}; {cure}")
    for spec in specs:
        own = _last_change(spec, version_of(spec))
        if own != _last_change(spec, version) and own and spec not in dropped:
            needs = f"{spec.function}() needs opset {version_of(spec)}"
            raise OpsetConflict(spec, f"{problem} of {domain}, but {needs}")
    return version
