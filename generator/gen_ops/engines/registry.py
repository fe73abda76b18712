"""Finds an engine by name. Plug-ins are looked for only when a name is not built in."""

from __future__ import annotations

import functools
import importlib
import keyword
from pathlib import Path

from ..diagnostics import failure, hint
from .engine import Engine, Importer
from .plug_ins import load_plug_in, plug_in_names

_GROUP = "gen_ops.engines"


@functools.cache
def built_in_names() -> tuple[str, ...]:
    folders = Path(__file__).parent.glob("*/__init__.py")
    return tuple(sorted(file.parent.name for file in folders))


def engine_names() -> list[str]:
    """The built-in engines and the plug-ins, none of which is loaded."""
    return list(dict.fromkeys([*built_in_names(), *plug_in_names(_GROUP)]))


def is_engine_name(name: str) -> bool:
    return name in built_in_names() or name in plug_in_names(_GROUP)


def _is_object_path(text: str) -> bool:
    module, _, name = text.partition(":")
    words = *module.split("."), name
    return all(word.isidentifier() and not keyword.iskeyword(word) for word in words)


def backend_problem(backend: str) -> str | None:
    """What is wrong with a value of `--backend`, if anything."""
    module, _, name = backend.partition(":")
    if module.endswith(".py"):
        return (
            f"a backend names a module, not a file: {module[:-3]}:{name or 'backend'}"
        )
    if _is_object_path(backend) or is_engine_name(backend):
        return None
    near = hint(backend, [*engine_names(), "your.module:object"])
    return f"unknown backend {backend!r}{near}"


def find_engine(backend: str | None) -> Engine:
    """The engine for a value of `--backend`."""
    if backend is not None and (problem := backend_problem(backend)):
        raise failure(problem)
    if backend is None or _is_object_path(backend):
        return Engine(backend=backend or "")
    if backend in built_in_names():
        engine: Engine = importlib.import_module(f".{backend}", __package__).engine
        return engine
    return load_plug_in(_GROUP, backend, Engine, _plug_in_problem)


def importable_names() -> list[str]:
    """Includes every plug-in, since only loading one would show that it has no importer."""
    built_in = built_in_names()
    return [n for n in engine_names() if n not in built_in or find_engine(n).importer]


def importer_of(name: str) -> Importer:
    if not is_engine_name(name):
        raise failure(f"unknown engine {name!r}{hint(name, importable_names())}")
    importer = find_engine(name).importer
    if importer is None:
        raise failure(f"{name} has no ops to import; write their YAML by hand")
    return importer


def _plug_in_problem(engine: Engine) -> str | None:
    if isinstance(engine.backend, str) and _is_object_path(engine.backend):
        return None
    return "must give its backend as 'module:object'"
