"""The ops that the installed onnx and onnxruntime know."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Iterable
from typing import Any

import onnx

from ...runtime import OpSpec

OLDEST_OPSET = 13
"""No model goes below this unasked: runtimes have dropped many older kernels."""


def domain_of(spec: OpSpec) -> str:
    return "" if spec.domain == "ai.onnx" else spec.domain


@functools.cache
def standard_schema(
    name: str, domain: str, version: int | None
) -> onnx.defs.OpSchema | None:
    try:
        if version is None:
            return onnx.defs.get_schema(name, domain=domain)
        return onnx.defs.get_schema(name, version, domain)
    except onnx.defs.SchemaError:
        return None


def onnxruntime_schemas() -> list[Any]:
    state = importlib.import_module("onnxruntime.capi.onnxruntime_pybind11_state")
    return list(state.get_all_operator_schema())


@functools.cache
def _onnxruntime_ops() -> frozenset[tuple[str, str]]:
    try:
        return frozenset(
            (schema.name, schema.domain) for schema in onnxruntime_schemas()
        )
    except ModuleNotFoundError:
        return frozenset()


def is_known(spec: OpSpec) -> bool:
    op = spec.name, domain_of(spec)
    return standard_schema(*op, spec.version) is not None or op in _onnxruntime_ops()


def version_of(spec: OpSpec) -> int:
    if spec.version is not None:
        return spec.version
    schema = standard_schema(spec.name, domain_of(spec), None)
    return max(
        schema.since_version if schema else 1, 1 if domain_of(spec) else OLDEST_OPSET
    )


@functools.cache
def defaults_of(spec: OpSpec) -> dict[str, onnx.AttributeProto]:
    """ONNX's own defaults, which an override may have changed in the wrapper."""
    schema = standard_schema(spec.name, domain_of(spec), version_of(spec))
    attributes = schema.attributes if schema else {}
    return {name: attribute.default_value for name, attribute in attributes.items()}


def opsets_for(specs: Iterable[OpSpec]) -> dict[str, int]:
    """Per domain, the lowest version that gives each op the meaning it was called with."""
    specs = list(specs)
    newest: dict[str, OpSpec] = {}
    for spec in sorted(specs, key=version_of):
        newest[domain_of(spec)] = spec
    for spec in specs:
        domain = domain_of(spec)
        wanted, needed = version_of(spec), version_of(newest[domain])
        schema = standard_schema(spec.name, domain, needed)
        if schema is not None and schema.since_version > wanted:
            raise ValueError(
                f"{spec.function}() is {spec.name} of opset {wanted}, which changed in "
                f"{schema.since_version}, but {newest[domain].function}() needs opset "
                f"{needed}; import both from one opset"
            )
    return {domain: version_of(newest[domain]) for domain in sorted(newest)}
