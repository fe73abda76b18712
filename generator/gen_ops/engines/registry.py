"""Finds an engine by name. Plug-ins are looked for only when a name is not built in."""

from __future__ import annotations

import functools
import importlib
import keyword
from pathlib import Path
from typing import TYPE_CHECKING

from ..diagnostics import failure, hint
from .engine import Engine, Importer

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

_GROUP = "gen_ops.engines"


@functools.cache
def built_in_names() -> tuple[str, ...]:
    folders = Path(__file__).parent.glob("*/__init__.py")
    return tuple(sorted(file.parent.name for file in folders))


def _plug_ins() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group=_GROUP)


def engine_names() -> list[str]:
    """Without loading any."""
    return [*built_in_names(), *sorted(_plug_ins().names - set(built_in_names()))]


def is_engine_name(name: str) -> bool:
    return name in built_in_names() or name in _plug_ins().names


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
    return _load_plug_in(backend)


def importable_names() -> list[str]:
    """A plug-in counts, since only loading it would tell."""
    built_in = built_in_names()
    return [n for n in engine_names() if n not in built_in or find_engine(n).importer]


def importer_of(name: str) -> Importer:
    if not is_engine_name(name):
        raise failure(f"unknown engine {name!r}{hint(name, importable_names())}")
    importer = find_engine(name).importer
    if importer is None:
        raise failure(f"{name} has no ops to import; write their YAML by hand")
    return importer


def _load_plug_in(name: str) -> Engine:
    entry, *rivals = _plug_ins().select(name=name)
    owner = entry.dist.name if entry.dist else entry.value
    subject = f"the engine {name!r}, which {owner} adds as {entry.value},"
    if others := sorted({other.value for other in rivals} - {entry.value}):
        raise failure(f"{subject} is also added as {others[0]}; uninstall one of them")
    try:
        engine = entry.load()
    except (Exception, SystemExit) as error:  # noqa: BLE001 - it may fail in any way
        cause = f"{type(error).__name__}: {error}"
        raise failure(f"{subject} cannot be loaded: {cause}") from None
    if not isinstance(engine, Engine):
        raise failure(f"{subject} is not a gen_ops.engines.Engine")
    if not isinstance(engine.backend, str) or not _is_object_path(engine.backend):
        raise failure(f"{subject} must give its backend as 'module:object'")
    return engine
