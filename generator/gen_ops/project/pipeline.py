"""One run of the generator, from files to files."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import gen_ops_templates

from ..definitions.files import find_definitions, read_definitions, read_source, walk
from ..diagnostics import GenOpsError, Problem, Problems, Source, display, failure, real
from ..engines.registry import built_in_names, find_engine
from ..languages import languages
from ..languages.language import Generated, Job, Language, Memo, Written
from ..output import cache as memories
from ..output.ownership import Kind, owned_files, refuse_foreign, with_header
from ..output.writer import Report, synchronise
from .settings import Target, language_problem, tool_settings

StrPath = str | os.PathLike[str]


def generate(
    paths: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    backend: str | None = None,
    libraries: Iterable[str] = (),
    modules: Iterable[str] = (),
    positional_attrs: bool = False,
    templates: StrPath | None = None,
    standalone: bool = False,
    node_names: bool | None = None,
    flat: bool = False,
    dispatch: bool = False,
    language: str = "python",
    namespace: str | None = None,
    check: bool = False,
    cache: bool = True,
) -> Report:
    """Generates the package `output` from YAML files and folders.

    The keywords are the flags of `gen-ops generate`. It does not read `[tool.gen-ops]`,
    so it runs no import, but the code does follow `[tool.black]`. Bad input raises
    `GenOpsError`, and nothing is written.
    """
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    options = {
        "libraries": _texts(libraries),
        "modules": _texts(modules),
        "positional-attrs": positional_attrs,
        "standalone": standalone,
        "flat": flat,
        "dispatch": dispatch,
    }
    if node_names is not None:
        options["node-names"] = node_names
    if namespace is not None:
        options["namespace"] = namespace
    folder = None if templates is None else Path(templates)
    target = Target(
        tuple(map(Path, listed)), Path(output), backend, folder, language, options
    )
    report = plan(target, cache)(check)
    importlib.invalidate_caches()  # the caller may import the new files at once
    return report


def _texts(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def plan(target: Target, cache: bool) -> Callable[[bool], Report]:
    """Does all that can fail on bad input; the result writes, or given True, checks."""
    output = target.output
    if output is None or not target.paths:
        missing = "-o DIR (`output`)" if target.paths else "PATH (`paths`)"
        raise failure(
            f"nothing says what to generate: give {missing} on the command line or in "
            "[tool.gen-ops] of pyproject.toml. `gen-ops init` starts a project."
        )
    if problem := language_problem(target.language):
        raise failure(problem)
    language, engine = languages()[target.language], find_engine(target.backend)
    if target.language not in engine.languages:
        raise _no_form(target)
    kind = kind_of(language)
    sources = read_definitions(target.paths)
    custom = _read_templates(target.templates) if target.templates else {}
    _, table = tool_settings(language.formatter, output) or (None, None)

    memory = memories.Memory("")
    if cache:
        memory = memories.recall(
            output, _digest_tools(language, table and table.values)
        )
    everything = (*sources, *custom.values())
    folder_name = os.path.basename(os.path.abspath(output))
    settings = repr((target._replace(places={}), engine))
    inputs = memories.digest(
        [settings, *(p for s in everything for p in (s.name, s.data))]
    )
    if inputs == memory.inputs:
        present = owned_files(output, kind)
        if memories.digest_files(present) == memory.outputs:
            report = Report(
                output, (), (), tuple(present), "", memory.warnings, memory.op_count
            )
            return lambda check: _with_shadows(report, target)

    problems = Problems()
    memo = Memo(memory.memo)
    job = Job(engine, target.options, custom, table, memo, folder_name, target.places)
    files, op_count = _generate(sources, language, job, problems)
    warnings = tuple(map(str, problems.warnings))
    refuse_foreign(output, files, kind)

    def finish(check: bool) -> Report:
        report = synchronise(output, files, kind, check)
        if cache and not check:
            outputs = memories.digest_files(
                {name: with_header(text, kind) for name, text in files.items()}
            )
            latest = memory.tools, inputs, outputs, op_count, warnings, memo.used
            memories.remember(output, memories.Memory(*latest))
        report = report._replace(warnings=warnings, op_count=op_count)
        return _with_shadows(report, target)

    return finish


def _no_form(target: Target) -> GenOpsError:
    language, places = target.language, target.places
    message = f"the backend {target.backend} has no {language} form"
    if target.backend is None:
        message = f"the language {language} needs --backend (`backend`)"
    if able := [n for n in built_in_names() if language in find_engine(n).languages]:
        message += f"; it works with {' and '.join(able)}"
    return failure(message, places.get("language") or places.get("backend"))


def kind_of(language: Language) -> Kind:
    return Kind(*(getattr(language, field) for field in Kind._fields))


def _with_shadows(report: Report, target: Target) -> Report:
    """These warnings are never cached: they depend on files that are no input."""
    files = (*report.written, *report.unchanged)
    written = Written(report.output, files, report.removed, target.options)
    found = languages()[target.language].shadows(written)
    added = (str(Problem(message, severity="warning")) for message in found)
    return report._replace(warnings=(*report.warnings, *added))


def dependencies(target: Target, project_file: Path | None) -> tuple[Path, list[Path]]:
    """The file that stands for a target's output, and all that it is made from."""
    output, language = target.output, languages()[target.language]
    assert output is not None
    found = find_definitions(target.paths)
    # A folder's time changes when a file is added to it.
    found += [
        folder for path in target.paths if path.is_dir() for folder in walk(path)[0]
    ]
    if target.templates:
        folders, files = walk(target.templates)
        found += folders + files
    formatter_file, _ = tool_settings(language.formatter, output) or (None, None)
    found += filter(None, (project_file, formatter_file))
    outside = [path for path in found if not real(path).is_relative_to(real(output))]
    return output / language.main_file, outside


def _generate(
    sources: list[Source], language: Language, job: Job, problems: Problems
) -> Generated:
    # Imported only now: loading it takes longer than a run with nothing to do.
    from ..definitions.reading import read, without_collector

    with without_collector():
        return language.generate(read(sources, problems).merged, job, problems)


def _digest_tools(language: Language, formatter_settings: object) -> str:
    """Covers gen-ops by content, since an editable install keeps its version."""
    own = sorted(Path(__file__).parents[1].rglob("*.py"))
    own += sorted(Path(gen_ops_templates.__file__).parent.glob("*.jinja"))
    libraries = filter(None, ("jinja2", "markdown_it", "yaml", language.formatter))
    versions = map(_installation, libraries)
    return memories.digest(
        [repr(formatter_settings), *versions, *map(Path.read_bytes, own)]
    )


def _installation(module: str) -> str:
    """Changes when a library is installed anew; asking for its version is much slower."""
    spec = importlib.util.find_spec(module)
    file = spec and spec.origin
    return f"{file} {file and os.stat(file).st_ctime_ns}"


def _read_templates(folder: Path) -> dict[str, Source]:
    files = walk(folder)[1] if folder.is_dir() else []
    if not files:
        raise failure(f"{display(folder)} is not a folder with templates in it")
    return {file.relative_to(folder).as_posix(): read_source(file) for file in files}
