"""Gathers the schemas of an import's sources. Only those that run code need PyTorch."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from ...diagnostics import Place, failure, hint
from ..engine import ImportRequest, module_name_problem
from ..importing import is_library, needing_extra
from . import messages
from .schema import Entry
from .schema_files import read_schemas

_CPP_SUFFIXES = {
    *(".c", ".c++", ".cc", ".cpp", ".cu", ".cxx", ".hip", ".mm", ".sycl"),
    *(".cuh", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl"),
}


def read_entries(request: ImportRequest) -> list[Entry]:
    """The ops of the chosen namespaces, in the order of their keys."""
    options = request.options
    for module in options["modules"]:
        if problem := module_name_problem(module):
            raise failure(problem)
    entries = _written(request)
    known = {entry.schema.namespace for entry in entries.values()}
    if wanted := _probe_request(request, known):
        reply = _probe(wanted, request)
        known |= reply.namespaces
        for entry in reply.entries:
            written = entries.get(entry.schema.key, entry)
            if written.schema != entry.schema:
                message = f"{written.text} is registered as {entry.text}"
                raise failure(message, written.place)
            entries[entry.schema.key] = entry._replace(
                place=written.place, comment=written.comment
            )
    chosen = options["namespaces"] or known
    for namespace in chosen:
        if namespace not in known:
            near = hint(namespace, sorted(known))
            raise failure(f"no op is in the namespace {namespace!r}{near}")
    return [e for _, e in sorted(entries.items()) if e.schema.namespace in chosen]


def warn_left_out(
    request: ImportRequest, key: str, reason: str, place: Place | None
) -> None:
    _warn(request, key, f"left out {key}: {reason}", place)


def _warn(request: ImportRequest, key: str, message: str, place: Place | None) -> None:
    """Only about an op that `--namespace` and `--only` keep."""
    namespaces, forms = request.options["namespaces"], (key.partition(".")[0], key)
    is_chosen = not namespaces or key.partition("::")[0] in namespaces
    if is_chosen and request.wants(*(f.partition("::")[2] for f in forms), *forms):
        request.warn(message, place)


def _is_cpp(path: Path) -> bool:
    return path.suffix.lower() in _CPP_SUFFIXES


def _written(request: ImportRequest) -> dict[str, Entry]:
    """By key, the ops of the sources that are text."""
    sources, problems = request.options["sources"], request.problems
    found: dict[str, Entry] = {}
    for path in sources:
        if not is_library(path) and not _is_cpp(path):
            for entry in read_schemas(path, request.options["namespaces"], problems):
                first = found.setdefault(entry.schema.key, entry)
                if first.schema != entry.schema:
                    message = (
                        f"{first.schema.key} has two different schemas; remove one"
                    )
                    problems.error(entry.place, message, first.place)
    if paths := [path for path in sources if _is_cpp(path)]:
        _add_cpp(paths, found, request)
    problems.raise_errors()
    return found


def _add_cpp(
    paths: list[Path], found: dict[str, Entry], request: ImportRequest
) -> None:
    """Builds may define one op in different ways, and then the first one wins."""
    from .cpp import read_sources  # slow to load, and not always needed

    entries, left_out = read_sources(paths, request)
    clashes: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        first = found.setdefault(entry.schema.key, entry)
        if first.schema.without_names() != entry.schema.without_names():
            clashes.setdefault((entry.schema.key, str(entry.place)), entry)
    for (key, where), entry in clashes.items():
        first = found[key]
        if where == str(first.place):
            message = f"{key} has several schemas here; kept the first, {first.text}"
        else:
            message = (
                f"{key} has other types or defaults here than at {first.place}; "
                "kept that one"
            )
        _warn(request, key, f"{message}. To choose, give -D or -U", entry.place)
    for key, reason, place in left_out:
        if key in found:
            _warn(request, key, f"left out this def of {key}: {reason}", place)
        elif key:
            warn_left_out(request, key, reason, place)
        else:
            request.warn(f"left out a def: {reason}", place)


def _probe_request(
    request: ImportRequest, written: set[str]
) -> messages.ProbeRequest | None:
    """What to ask of PyTorch, if anything. `written` has the namespaces of the files."""
    options = request.options
    sources, namespaces = options["sources"], options["namespaces"]
    libraries = tuple(filter(is_library, sources))
    if not libraries and not options["modules"]:
        if not sources:
            namespaces = namespaces or ("aten",)
        else:
            # What files describe is not mixed with what happens to be registered.
            namespaces = tuple(name for name in namespaces if name not in written)
            if not namespaces or any(map(_is_cpp, sources)) or not _has_torch():
                return None
    return messages.ProbeRequest(
        libraries, options["modules"], namespaces, request.folder
    )


def _has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def _probe(
    wanted: messages.ProbeRequest, request: ImportRequest
) -> messages.ProbeReply:
    with needing_extra("torch"):
        if not _has_torch():
            raise ModuleNotFoundError(name="torch")
    request.progress("loading PyTorch")
    reply = messages.run(wanted, request)
    if reply.imported and not wanted.namespaces:
        return messages.run(wanted._replace(preloaded=tuple(reply.imported)), request)
    return reply
