"""Chooses the version that a model declares for each domain."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import NamedTuple

import onnx

from ...runtime import OpSpec
from ...runtime.toolkit import dtype_name
from .schemas import OLDEST_OPSET, domain_of, standard_schema, version_of

_FIRST_USABLE = {"Equal": 7}  # which did not broadcast before


class Need(NamedTuple):
    """The least version of a domain that will do, and who says so."""

    version: int
    reason: str


@functools.cache
def need_of(op: str, dtype: str) -> Need:
    """For a node that gen-ops adds, whose op means the same in every opset."""
    for version in range(_FIRST_USABLE.get(op, 1), onnx.defs.onnx_opset_version() + 1):
        schema = standard_schema(op, "", version)
        if schema and dtype in map(dtype_name, schema.inputs[0].types):
            return Need(version, f"{op} of {dtype}")
    return Need(1, op)  # the checker has the last word


def opsets_for(specs: Iterable[OpSpec], added: Need | None = None) -> dict[str, int]:
    """Per domain, the lowest version that gives each op the meaning it was called with.

    `added` is what the nodes that gen-ops adds need of the default domain.
    """
    domains: dict[str, list[OpSpec]] = {"": []} if added else {}
    for spec in specs:
        domains.setdefault(domain_of(spec), []).append(spec)
    return {
        domain: _version(domains[domain], None if domain else added)
        for domain in sorted(domains)
    }


def _version(specs: list[OpSpec], added: Need | None) -> int:
    needs = [Need(version_of(spec), f"{spec.function}()") for spec in specs]
    needs = needs or [Need(OLDEST_OPSET, "the model")]
    need = max([*needs, added] if added else needs)
    dropped = {spec: version for spec in specs if (version := _dropped_in(spec))}
    if dropped:
        return _version_before(dropped, specs)
    for spec in specs:
        schema = standard_schema(spec.name, domain_of(spec), need.version)
        if schema is not None and schema.since_version > version_of(spec):
            cure = "import both from one opset"
            raise ValueError(
                f"{spec.function}() is {spec.name} of opset {version_of(spec)}, which "
                f"changed in {schema.since_version}, but {need.reason} needs opset "
                f"{need.version}; {'import that opset' if need is added else cure}"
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
        raise ValueError(
            f"{problem}; use its successor, or import an opset that has it"
        )
    for spec in specs:
        own = standard_schema(spec.name, domain, version_of(spec))
        then = standard_schema(spec.name, domain, version)
        is_same = own and then and then.since_version == own.since_version
        if own and not is_same and spec not in dropped:
            raise ValueError(
                f"{problem} of {domain}, but {spec.function}() needs opset "
                f"{version_of(spec)}"
            )
    return version
