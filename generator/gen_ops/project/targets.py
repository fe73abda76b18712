"""Combines the project's settings with what the command line says."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..diagnostics import failure, real
from .settings import Project, Target, find_project


def _resolved(paths: Sequence[Path]) -> set[Path]:
    return {real(path) for path in paths}


def select(
    project: Project, paths: Sequence[Path], output: Path | None = None
) -> list[Target]:
    """The project's targets that `paths` and `output` pick, or else one made from them."""
    targets = list(project.targets)
    if output is not None:
        targets = [t for t in targets if t.output and real(t.output) == real(output)]
    elif paths:
        targets = [t for t in targets if _resolved(t.paths) == _resolved(paths)]
    return [
        target._replace(
            paths=tuple(paths) or target.paths, output=output or target.output
        )
        for target in targets or [project.shared]
    ]


def with_definitions(paths: Sequence[Path]) -> list[Target]:
    """For commands that read definitions and generate no package."""
    project = find_project(Path.cwd())
    owners = [
        target._replace(paths=tuple(paths))
        for target in project.targets
        if any(
            p.is_relative_to(q)
            for p in _resolved(paths)
            for q in _resolved(target.paths)
        )
    ]
    targets = owners or select(project, paths)
    if not all(target.paths for target in targets):
        raise failure("give a PATH, or set `paths` in [tool.gen-ops] of pyproject.toml")
    return targets
