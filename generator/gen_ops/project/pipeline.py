"""One run of the generator, from files to files."""

from __future__ import annotations

import dataclasses
import importlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from ..definitions.files import find_definitions, read_definitions, read_source, walk
from ..diagnostics import GenOpsError, Problem, Problems, Source, display, failure, real
from ..emitters import Emitter, Option, Request
from ..engines.registry import find_engine
from ..output import cache as caching
from ..output.ownership import owned_files, refuse_foreign, with_header
from ..output.writer import Report, has_stale_lock, synchronise
from .inputs import named_paths, with_contents
from .settings import Target, formatter_settings, target_options
from .styles import check_target, emitter_of, language_of, output_format, request_for
from .tool_digests import digest_tools

if TYPE_CHECKING:
    from ..output.cmake import Built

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
    language: str | None = None,
    style: str | None = None,
    namespace: str | None = None,
    check: bool = False,
    cache: bool = True,
    **options: Any,
) -> Report:
    """Generates the package or file `output` from YAML files and folders.

    The keywords are the settings of `gen-ops generate`, with `_` for `-`, and `options` are
    those of other styles. It does not read `[tool.gen-ops]`, so it runs no import, but the
    code does follow `[tool.black]`. Bad input raises `GenOpsError`, and nothing is written.
    """
    values = {
        "paths": paths,
        "output": output,
        "backend": backend,
        "libraries": libraries,
        "modules": modules,
        "positional-attrs": positional_attrs,
        "templates": templates,
        "standalone": standalone,
        "node-names": node_names,
        "flat": flat,
        "dispatch": dispatch,
        "language": language,
        "style": style,
        "namespace": namespace,
        **{name.replace("_", "-"): value for name, value in options.items()},
    }
    known = target_options([style])
    if unknown := sorted(values.keys() - known.keys()):
        raise TypeError(f"generate() has no keyword {unknown[0].replace('-', '_')!r}")
    target = Target().with_values(
        {name: _typed(known[name], v) for name, v in values.items() if v is not None}
    )
    report = plan(target, cache)(check)
    importlib.invalidate_caches()  # the caller may import the new files at once
    return report


def _typed(option: Option, value: Any) -> Any:
    if not option.many:
        return option.type(value)
    items = [value] if isinstance(value, (str, os.PathLike)) else value
    return tuple(map(option.type, items))


def plan(
    target: Target, cache: bool, emitter: Emitter | None = None
) -> Callable[[bool], Report]:
    """Does all that can fail on bad input, and returns `finish(check)`, which writes.

    `emitter` replaces the target's own emitter, but still gets that one's API.
    """
    output = target.output
    if output is None or not target.paths:
        missing = "-o DIR (`output`)" if target.paths else "PATH (`paths`)"
        raise failure(
            f"nothing says what to generate: give {missing} on the command line or in "
            "[tool.gen-ops] of pyproject.toml. `gen-ops init` starts a project."
        )
    if emitter is None:
        check_target(target)
        emitter = emitter_of(target)
    else:
        own = emitter_of(target)
        emitter = dataclasses.replace(emitter, api=own.api, options=own.options)
    folder, form = output_format(emitter, output)
    sources = read_definitions(target.paths)
    custom = _read_templates(target.templates) if target.templates else {}
    _, settings = formatter_settings(emitter.language, output)
    tools = _digest_tools(emitter, settings) if cache else ""
    last = caching.load(output, tools) if cache else caching.LastRun(tools)
    inputs = _digest_inputs(target, emitter, [*sources, *custom.values()])

    def completed(report: Report, run: caching.LastRun) -> Report:
        # These warnings depend on files that are not inputs, so they are never cached.
        warnings = (*run.warnings, *_shadows(report, target, emitter))
        return report._replace(
            output=output,
            is_one_file=emitter.one_file,
            warnings=warnings,
            op_count=run.op_count,
        )

    if inputs == last.inputs and not has_stale_lock(folder):
        present = owned_files(folder, form)
        if caching.digest_files(present) == last.outputs:
            return lambda check: completed(
                Report(folder, unchanged=tuple(present)), last
            )

    # Imported only now: loading it takes longer than a run with nothing to do.
    from ..definitions.reading import read, without_collector

    problems = Problems()
    with without_collector():
        request = dataclasses.replace(
            request_for(target, emitter, read(sources, problems), problems),
            custom_templates=custom,
            formatter_settings=settings,
            last_results=last.results or {},
        )
        files, results = _emit(request), request.results
        op_count = sum(op.visibility != "skip" for op in request.library.ops)
        del request  # or the collector would search all of it as soon as it is back
    refuse_foreign(folder, files, form)
    written = {n: with_header(n, text, form) for n, text in files.items() if cache}
    run = caching.LastRun(
        tools,
        inputs,
        caching.digest_files(written),
        op_count,
        tuple(map(str, problems.warnings)),
        results,
    )

    def finish(check: bool) -> Report:
        report = synchronise(folder, files, form, check)
        if cache and not check:
            caching.save(output, run)
        return completed(report, run)

    return finish


def compile_kernels(
    target: Target,
    progress: Callable[[str], None],
    use_cache: bool,
    check: bool = False,
) -> Built:
    """Builds the library of a target whose files are written."""
    from ..output.cmake import build

    assert target.output is not None
    return build(target.output, target.options["kernels"], progress, use_cache, check)


def emitted(target: Target, sources: Iterable[Source]) -> Mapping[str, str]:
    """The files of a target, without their header, for definitions that need not be on disk."""
    from ..definitions.reading import read

    assert target.output is not None
    emitter, problems = emitter_of(target), Problems()
    request = request_for(target, emitter, read(sources, problems), problems)
    request.custom_templates = (
        _read_templates(target.templates) if target.templates else {}
    )
    request.formatter_settings = formatter_settings(emitter.language, target.output)[1]
    return _emit(request)


def _emit(request: Request) -> Mapping[str, str]:
    try:
        made = request.emitter.emit(request)
    except GenOpsError as error:
        request.problems.errors += error.problems
        made = {}
    except Exception:
        request.problems.raise_errors()  # wrong definitions are the likely cause
        raise
    request.problems.raise_errors()
    if isinstance(made, str) != request.emitter.one_file:
        raise failure("an emitter gives a string if it has `one_file`, and else a dict")
    files = {request.output.name: made} if isinstance(made, str) else made
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or str(path) != name:
            raise failure(
                f"the emitter gave {name!r}, which is no path within the output"
            )
    return files


def _shadows(report: Report, target: Target, emitter: Emitter) -> list[str]:
    assert target.output is not None
    # In a package, the runtime keeps `kernels.so` from hiding `kernels.py`.
    libraries = () if emitter.one_file else target.options.get("libraries", ())
    files, harmless = (
        [report.output / name for name in names]
        for names in (report.written + report.unchanged, (*report.removed, *libraries))
    )
    found = language_of(emitter).shadows(target.output, files, harmless)
    return [str(Problem(message, severity="warning")) for message in found]


def main_file(target: Target, report: Report) -> Path:
    """The file that stands for a target's output in a depfile."""
    name = emitter_of(target).main_file
    return report.folder / name if name else report.paths[0]


def dependencies(target: Target, project_file: Path | None) -> list[Path]:
    """All the files and folders that a target's output is made from."""
    output = target.output
    assert output is not None
    found = find_definitions(target.paths) + _option_paths(target)
    # A folder's time changes when a file is added to it.
    found += [
        folder for path in target.paths if path.is_dir() for folder in walk(path)[0]
    ]
    if target.templates:
        found += with_contents([target.templates])
    formatter_file, _ = formatter_settings(emitter_of(target).language, output)
    found += filter(None, (project_file, formatter_file))
    return [path for path in found if not real(path).is_relative_to(real(output))]


def _digest_tools(emitter: Emitter, settings: Mapping[str, Any]) -> str:
    templates = emitter.templates.rglob("*.jinja") if emitter.templates else ()
    code = digest_tools(emitter.emit, ("black", "jinja2", "markdown_it"), *templates)
    return caching.digest([repr(settings), code])


def _digest_inputs(target: Target, emitter: Emitter, sources: list[Source]) -> str:
    settings = repr((target._replace(places={}), find_engine(target.backend), emitter))
    read = [*sources, *map(read_source, filter(Path.is_file, _option_paths(target)))]
    return caching.digest([settings, *(p for s in read for p in (s.name, s.data))])


def _option_paths(target: Target) -> list[Path]:
    """The files and folders that the emitter's own options name, and all within those."""
    return with_contents(named_paths(emitter_of(target).options, target.options))


def _read_templates(folder: Path) -> dict[str, Source]:
    files = walk(folder)[1] if folder.is_dir() else []
    if not files:
        raise failure(f"{display(folder)} is not a folder with templates in it")
    return {file.relative_to(folder).as_posix(): read_source(file) for file in files}
