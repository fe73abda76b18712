"""Loads an import's sources and reads their ops, in a process that `ask` starts."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from ...backends.torch import internals
from ...backends.torch.internals import registered_names
from ...backends.torch.libraries import load_library
from ...diagnostics import Place, Problems, display, failure, hint
from ..importing import Unsupported, is_library
from ..probing import Loading
from ..stand_ins import StandIn
from .messages import SCHEMAS_INSTEAD, ProbeReply, ProbeRequest
from .schema_files import read_schemas
from .schemas import convert


def _key(schema: Any) -> str:
    return f"{schema.name}.{schema.overload_name}".removesuffix(".")


def _namespace(key: str) -> str:
    return key.partition("::")[0]


def _where(error: BaseException, folder: Path) -> str:
    """The last line of the user's own code that an error passed through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_relative_to(folder) and "-packages" not in frame.filename:
            return f" ({display(file)}, line {frame.lineno})"
    return ""


def _load(request: ProbeRequest) -> Iterator[Loading]:
    """One source may need a later one, so those that fail are tried again."""
    pending: list[Path | str] = [*filter(is_library, request.sources), *request.modules]
    while pending:
        failures = {}
        for source in pending:
            if isinstance(source, Path):
                yield Loading(display(source))
                problem = _load_library(source)
            else:
                yield Loading(f"the module {source}")
                problem = _import_module(source, request.folder)
            if problem:
                failures[source] = problem
        if len(failures) == len(set(pending)):
            raise failure(failures[pending[0]])
        pending = list(failures)


def _load_library(path: Path) -> str | None:
    try:
        load_library(str(path))
    except OSError as error:
        return f"the op library {path} cannot be loaded: {error}. {SCHEMAS_INSTEAD}"
    return None


def _import_module(name: str, folder: Path) -> str | None:
    subject = f"the module {name} cannot be imported"
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - any failure will do
        problem = f"{subject}: {type(error).__name__}: {error}{_where(error, folder)}"
        if isinstance(error, (ImportError, OSError)):
            return problem
        raise failure(problem) from None
    if isinstance(module, StandIn):
        raise failure(
            f"{subject}: it does not exist, or gen-ops generates it. Name the library "
            "or the hand-written module that registers the ops"
        )
    return None


def _written(request: ProbeRequest) -> dict[str, tuple[Any, Place]]:
    problems = Problems()
    found: dict[str, tuple[Any, Place]] = {}
    for path in request.sources:
        if not is_library(path):
            for schema, place in read_schemas(path, request.namespaces, problems):
                first, origin = found.setdefault(_key(schema), (schema, place))
                if first != schema:
                    message = f"{_key(schema)} has two different schemas; remove one"
                    problems.error(place, message, origin)
    problems.raise_errors()
    return found


def _chosen(
    request: ProbeRequest, written: dict[str, Any], old: set[str]
) -> Iterator[tuple[Any, bool]]:
    """Each schema, and whether its op draws random numbers."""
    names = set(registered_names())
    known = sorted({*map(_namespace, (*names, *written))})
    for namespace in request.namespaces:
        if namespace not in known:
            near = hint(namespace, known)
            raise failure(f"no op is in the namespace {namespace!r}{near}")
    has_sources = request.sources or request.modules
    namespaces = request.namespaces or (() if has_sources else ("aten",))
    if namespaces:
        # What files alone describe is not mixed with what happens to be registered.
        is_loaded = request.modules or any(map(is_library, request.sources))
        described = set() if is_loaded else {*map(_namespace, written)}
        wanted = set(namespaces) - described
        names = {name for name in names if _namespace(name) in wanted}
        written = {k: s for k, s in written.items() if _namespace(k) in namespaces}
    else:
        names -= old
    registered = {_key(s): s for s in internals.all_schemas()}
    for key in sorted(names.intersection(registered).union(written)):
        if key in names and key in written and written[key] != registered[key]:
            raise failure(f"{written[key]} is registered as {registered[key]}")
        schema = written.get(key) or registered[key]
        yield schema, key in names and _is_random(schema)


def _is_random(schema: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in internals.tags_of(schema)


def probe(request: ProbeRequest) -> Iterator[Loading | ProbeReply]:
    sys.path.insert(0, str(request.folder))
    for module in request.preloaded:
        importlib.import_module(module)
    old, old_modules = set(registered_names()), set(sys.modules)
    yield from _load(request)
    parts = [m for m in sys.modules if m.startswith("torch.") and m not in old_modules]
    imported = [m for m in parts if getattr(sys.modules[m], "__file__", 0)]
    written = _written(request)
    reply = ProbeReply([], {}, imported, {key: at for key, (_, at) in written.items()})
    schemas = {key: schema for key, (schema, _) in written.items()}
    for schema, is_random in _chosen(request, schemas, old):
        try:
            docstring = internals.custom_op_docstring(_key(schema))
            reply.ops.append(convert(schema, is_random, docstring))
        except Unsupported as reason:
            reply.left_out[_key(schema)] = str(reason)
    yield reply
