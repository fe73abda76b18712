"""One run of the generator, from files to files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from . import cache as memories
from .errors import Source, failure
from .settings import DEFAULT_WIDTH, Target, backend_problem, black_settings
from .sources import display, read_definitions, read_source, walk
from .write import (
    PACKAGE,
    Report,
    owned_files,
    refuse_foreign,
    synchronise,
    with_header,
)

StrPath = str | os.PathLike[str]


def generate(
    paths: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    backend: str | None = None,
    libraries: Iterable[str] = (),
    positional_attrs: bool = False,
    templates: StrPath | None = None,
    standalone: bool = False,
    check: bool = False,
    cache: bool = True,
) -> Report:
    """Generates the package `output` from YAML files and folders.

    The keywords are the flags of `gen-ops generate`; `[tool.gen-ops]` is not read. Bad
    input raises `GenOpsError`, and nothing is written.
    """
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    target = Target(
        tuple(map(Path, listed)),
        Path(output),
        backend,
        (libraries,) if isinstance(libraries, str) else tuple(map(str, libraries)),
        positional_attrs,
        None if templates is None else Path(templates),
        standalone,
    )
    return plan(target, cache)(check)


def plan(target: Target, cache: bool) -> Callable[[bool], Report]:
    """Does all that can fail on bad input; the result writes, or given True, checks."""
    output = target.output
    if output is None or not target.paths:
        missing = "-o DIR (`output`)" if target.paths else "PATH (`paths`)"
        raise failure(
            f"nothing says what to generate: give {missing} on the command line or in "
            "[tool.gen-ops] of pyproject.toml. `gen-ops init` starts a project."
        )
    if target.backend is not None and (problem := backend_problem(target.backend)):
        raise failure(problem)
    sources = read_definitions(target.paths)
    custom = _read_templates(target.templates) if target.templates else {}
    black = black_settings(output)[1]

    memory = memories.Memory("")
    if cache:
        memory = memories.recall(output, memories.digest_tools(black))
    everything = (*sources, *custom.values())
    inputs = memories.digest(
        [repr(target), *(p for s in everything for p in (s.name, s.data))]
    )
    if inputs == memory.inputs:
        present = owned_files(output, PACKAGE)
        if memories.digest_files(present) == memory.outputs:
            return lambda check: Report(
                output, (), (), tuple(present), "", memory.warnings, memory.op_count
            )

    # Imported only now: loading them takes longer than a run with nothing to do.
    from .formatting import Formatter
    from .stages import analyse, package_files
    from .views.modules import style_for

    analysis = analyse(sources, target)
    formatter = Formatter(black, memory.formatted or {})
    style = style_for(target.backend, black.get("line-length", DEFAULT_WIDTH))
    files = package_files(analysis.api, target, custom, style, formatter)
    warnings, op_count = tuple(map(str, analysis.warnings)), len(analysis.api.ops)
    refuse_foreign(output, files, PACKAGE)

    def finish(check: bool) -> Report:
        report = synchronise(output, files, PACKAGE, check)
        if cache and not check:
            outputs = memories.digest_files(
                {n: with_header(t, PACKAGE) for n, t in files.items()}
            )
            latest = memory.tools, inputs, outputs, op_count, warnings, formatter.used
            memories.remember(output, memories.Memory(*latest))
        return report._replace(warnings=warnings, op_count=op_count)

    return finish


def _read_templates(folder: Path) -> dict[str, Source]:
    files = walk(folder)[1] if folder.is_dir() else []
    if not files:
        raise failure(f"{display(folder)} is not a folder with templates in it")
    return {file.relative_to(folder).as_posix(): read_source(file) for file in files}
