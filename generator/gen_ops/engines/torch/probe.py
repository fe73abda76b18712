"""Loads an import's sources and reads their ops, in a process that `ask` starts."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from ...backends.torch.libraries import registered_names, try_loading
from ...diagnostics import Place, Problems, display, failure, hint
from ..importing import Unsupported
from ..probing import Loading
from .questions import SCHEMAS_INSTEAD, Answer, Question, is_library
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


def _load(question: Question) -> Iterator[Loading]:
    for path in filter(is_library, question.sources):
        yield Loading(display(path))
        if problem := try_loading(str(path)):
            raise failure(f"{problem}. {SCHEMAS_INSTEAD}")
    for module in question.modules:
        yield Loading(f"the module {module}")
        try:
            importlib.import_module(module)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - any failure will do
            cause = f"{type(error).__name__}: {error}{_where(error, question.folder)}"
            raise failure(f"the module {module} cannot be imported: {cause}") from None


def _written(question: Question, problems: Problems) -> dict[str, Any]:
    found: dict[str, tuple[Any, Place]] = {}
    for path in question.sources:
        if not is_library(path):
            for schema, place in read_schemas(path, question.namespaces, problems):
                first, origin = found.setdefault(_key(schema), (schema, place))
                if first != schema:
                    message = f"{_key(schema)} has two different schemas; remove one"
                    problems.error(place, message, origin)
    problems.raise_errors()
    return {key: schema for key, (schema, _) in found.items()}


def _chosen(question: Question, old: set[str]) -> Iterator[tuple[Any, bool]]:
    """Each schema, and whether its op draws random numbers."""
    names, written = set(registered_names()), _written(question, Problems())
    known = sorted({*map(_namespace, (*names, *written))})
    for namespace in question.namespaces:
        if namespace not in known:
            near = hint(namespace, known)
            raise failure(f"no op is in the namespace {namespace!r}{near}")
    has_sources = question.sources or question.modules
    namespaces = question.namespaces or (() if has_sources else ("aten",))
    if namespaces:
        # What files alone describe is not mixed with what happens to be registered.
        is_loaded = question.modules or any(map(is_library, question.sources))
        described = set() if is_loaded else {*map(_namespace, written)}
        wanted = set(namespaces) - described
        names = {name for name in names if _namespace(name) in wanted}
        written = {k: s for k, s in written.items() if _namespace(k) in namespaces}
    else:
        names -= old
    registered = {_key(s): s for s in torch._C._jit_get_all_schemas()}
    for key in sorted(names.intersection(registered).union(written)):
        if key in names and key in written and written[key] != registered[key]:
            raise failure(f"{written[key]} is registered as {registered[key]}")
        schema = written.get(key) or registered[key]
        yield schema, key in names and _is_random(schema)


def _is_random(schema: Any) -> bool:
    found = torch._C._get_operation_overload(schema.name, schema.overload_name)
    return found is not None and torch.Tag.nondeterministic_seeded in found[2]


def probe(question: Question) -> Iterator[Loading | Answer]:
    sys.path.insert(0, str(question.folder))
    for module in question.preloaded:
        importlib.import_module(module)
    old, old_modules = set(registered_names()), set(sys.modules)
    yield from _load(question)
    parts = [m for m in sys.modules if m.startswith("torch.") and m not in old_modules]
    imported = [m for m in parts if getattr(sys.modules[m], "__file__", 0)]
    answer = Answer([], {}, imported, sorted(torch.ops.loaded_libraries))
    for schema, is_random in _chosen(question, old):
        try:
            answer.ops.append(convert(schema, is_random))
        except Unsupported as reason:
            answer.left_out[_key(schema)] = str(reason)
    yield answer
