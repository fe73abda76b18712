"""Loads libraries and modules and reads their ops, in a process that `run` starts."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from ...backends.torch.internals import registered_names
from ...backends.torch.libraries import load_library
from ...diagnostics import display, failure
from ..probing import Loading
from ..stand_ins import StandIn
from .messages import SCHEMAS_INSTEAD, ProbeReply, ProbeRequest
from .registered import entries_of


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
    pending: list[Path | str] = [*request.libraries, *request.modules]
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


def probe(request: ProbeRequest) -> Iterator[Loading | ProbeReply]:
    sys.path.insert(0, str(request.folder))
    for module in request.preloaded:
        importlib.import_module(module)
    old, old_modules = set(registered_names()), set(sys.modules)
    yield from _load(request)
    parts = [m for m in sys.modules if m.startswith("torch.") and m not in old_modules]
    imported = [m for m in parts if getattr(sys.modules[m], "__file__", 0)]
    names = set(registered_names())
    if request.namespaces:
        chosen = {name for name in names if _namespace(name) in request.namespaces}
    else:
        chosen = names - old
    yield ProbeReply(entries_of(chosen), set(map(_namespace, names)), imported)
