"""Renames hidden ops that share an endpoint.

TensorFlow names a hidden op's function after the op, so its ApiDefs let them share one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...model import Endpoint, Op
from ...model.names import snake_case


def with_own_endpoints(
    ops: Mapping[str, Op], modules: Mapping[str, str]
) -> dict[str, Op]:
    """The ops that must change, by name. `modules` gives each op's module."""
    hidden = {name: op for name, op in ops.items() if op.visibility == "hidden"}
    changed: dict[str, Op] = {}
    while True:  # an op's own name may in turn be the endpoint of a third
        clashes = _clashes(hidden, modules)
        renamed = (_renamed(op, clashes, modules[name]) for name, op in hidden.items())
        new = {op.name: op for op in renamed if op != hidden[op.name]}
        if not new:
            return changed
        hidden.update(new)
        changed.update(new)


def _path(endpoint: Endpoint, module: str) -> tuple[str, str]:
    package, _, name = endpoint.name.rpartition(".")
    return package or module, snake_case(name)


def _clashes(ops: Mapping[str, Op], modules: Mapping[str, str]) -> set[tuple[str, str]]:
    users: dict[tuple[str, str], list[bool]] = {}
    for op in ops.values():
        for endpoint in op.endpoints or (Endpoint(name=op.name),):
            is_deprecated = endpoint.deprecated or bool(op.deprecated)
            users.setdefault(_path(endpoint, modules[op.name]), []).append(
                is_deprecated
            )
    # A deprecated function beside a current one is no clash, since it gains `_` later.
    return {path for path, flags in users.items() if len(flags) > len(set(flags))}


def _renamed(op: Op, clashes: set[tuple[str, str]], module: str) -> Op:
    endpoints: dict[tuple[str, str], Endpoint] = {}
    for endpoint in op.endpoints:
        if _path(endpoint, module) in clashes:
            package, dot, _ = endpoint.name.rpartition(".")
            endpoint = replace(endpoint, name=f"{package}{dot}{op.name}")
        endpoints.setdefault(_path(endpoint, module), endpoint)
    kept = tuple(endpoints.values())
    return replace(op, endpoints=() if kept == (Endpoint(name=op.name),) else kept)
