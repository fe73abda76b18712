"""Chooses the version that a model declares for each domain."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...runtime import OpSpec
from ...runtime.toolkit import ANY
from . import choices, schemas
from .nodes import FloatingSpec
from .schemas import OLDEST_OPSET, domain_of, standard_schema, version_of
from .structure import Step

# Before these, ops did not broadcast or took no negative axes and indices.
_FIRST_USABLE = {"Gather": 11, "Slice": 11}
_FIRST_TO_BROADCAST = 7


class Clash(ValueError):
    """No version suits `spec` and the rest."""

    def __init__(self, spec: OpSpec, message: str) -> None:
        super().__init__(message)
        self.spec = spec


class Need(NamedTuple):
    """The least version of a domain that will do, and who says so."""

    version: int
    reason: str
    domain: str = ""


class InlinedSpec(OpSpec):
    """An op of an inlined model, which ONNX may convert to another opset."""

    opsets: tuple[tuple[str, int], ...]


@functools.cache
def inlined_spec(
    op: str, domain: str, opsets: tuple[tuple[str, int], ...]
) -> InlinedSpec:
    domain = schemas.plain_domain(domain)
    if domain not in dict(opsets):
        raise ValueError(
            f"inline(): the model uses {op} of {domain!r}, and has no opset for it"
        )
    spec = InlinedSpec(op, domain=domain, version=dict(opsets)[domain])
    spec.opsets = opsets
    return spec


def need_of_step(step: Step) -> Need:
    """For a floating op: the first version that takes its dtypes and attrs."""
    inputs = tuple([ANY if value is None else value.dtype for value in step.inputs])
    need = need_of(step.spec, inputs, tuple([value.dtype for value in step.outputs]))
    for attribute in step.attributes:
        if attribute.s:
            version = choices.first_version_with(step.spec, attribute.name, attribute.s)
            need = need._replace(version=max(need.version, version))
    return need


@functools.cache
def need_of(
    spec: FloatingSpec, inputs: tuple[str, ...], outputs: tuple[str, ...]
) -> Need:
    domain = domain_of(spec)
    least = 1 if domain else _FIRST_USABLE.get(spec.name, _FIRST_TO_BROADCAST)
    for schema in spec.fitting:
        if _takes(schema, schema.inputs, inputs) and _takes(
            schema, schema.outputs, outputs
        ):
            reason = " of ".join([spec.name, *inputs[:1]])
            return Need(max(schema.since_version, least), reason, domain)
    return Need(1, spec.name, domain)  # the checker has the last word


def _takes(schema: Any, formals: Sequence[Any], dtypes: Sequence[str]) -> bool:
    return all(
        dtype in (ANY, *schemas.dtypes_of(schema, formals[min(at, len(formals) - 1)]))
        for at, dtype in enumerate(dtypes)
    )


def opsets_for(specs: Iterable[OpSpec], needs: Iterable[Need]) -> dict[str, int]:
    """Per domain, the lowest version that gives each op the meaning it was called with.

    `needs` are those of the floating ops, which are not among `specs`.
    """
    domains: dict[str, tuple[list[OpSpec], list[Need]]] = {}
    for spec in specs:
        domains.setdefault(domain_of(spec), ([], []))[0].append(spec)
    for need in needs:
        domains.setdefault(need.domain, ([], []))[1].append(need)
    return {
        domain: _with_inlined(domain, *domains[domain]) for domain in sorted(domains)
    }


def _with_inlined(domain: str, specs: list[OpSpec], needs: list[Need]) -> int:
    """An inlined op may raise the default domain's, as ONNX can convert the others up."""
    inlined = [spec for spec in specs if isinstance(spec, InlinedSpec) and not domain]
    called = [spec for spec in specs if domain or not isinstance(spec, InlinedSpec)]
    if not called:
        own = [version_of(spec) for spec in inlined] or [1 if domain else OLDEST_OPSET]
        return max([*own, *(need.version for need in needs)])
    version = _version(called, max(needs, default=None))
    return max([version, *(_defined_in(spec, version_of(spec)) for spec in inlined)])


def _defined_in(spec: OpSpec, version: int) -> int:
    schema = standard_schema(spec.name, domain_of(spec), version)
    return schema.since_version if schema else 0


def _version(specs: list[OpSpec], added: Need | None) -> int:
    needs = [Need(version_of(spec), f"{spec.function}()") for spec in specs]
    need = max([*needs, added] if added else needs)
    dropped = {spec: version for spec in specs if (version := _dropped_in(spec))}
    if dropped:
        return _version_before(dropped, specs)
    for spec in specs:
        if (changed := _defined_in(spec, need.version)) > version_of(spec):
            cure = "import both from one opset"
            raise Clash(
                spec,
                f"{spec.function}() is {spec.name} of opset {version_of(spec)}, which "
                f"changed in {changed}, but {need.reason} needs opset "
                f"{need.version}; {'import that opset' if need is added else cure}",
            )
    return need.version


def _dropped_in(spec: OpSpec) -> int | None:
    schema = standard_schema(spec.name, domain_of(spec), version_of(spec))
    return schema.since_version if schema and schema.deprecated else None


def _version_before(dropped: dict[OpSpec, int], specs: list[OpSpec]) -> int:
    """The last version that still has the deprecated ops, if the others allow it."""
    first = min(dropped, key=dropped.__getitem__)
    domain, version = domain_of(first), dropped[first] - 1
    problem = f"{first.function}(): ONNX dropped {first.name} in opset {version + 1}"
    if not domain:  # whose version the user chose
        raise Clash(
            first, f"{problem}; use its successor, or import an opset that has it"
        )
    for spec in specs:
        own = standard_schema(spec.name, domain, version_of(spec))
        then = standard_schema(spec.name, domain, version)
        is_same = own and then and then.since_version == own.since_version
        if own and not is_same and spec not in dropped:
            raise Clash(
                spec,
                f"{problem} of {domain}, but {spec.function}() needs opset "
                f"{version_of(spec)}",
            )
    return version
