"""Definitions with their Python API, for commands that explain them."""

from __future__ import annotations

from collections.abc import Iterable

from ..compare import Analysis
from ..definitions.reading import read, without_collector
from ..diagnostics import Problems, Source
from ..engines.registry import find_engine
from ..languages.language import Job
from ..languages.python.api import build_api
from ..languages.python.style import Style, style_of
from .settings import Target


def python_style(target: Target) -> Style:
    return style_of(Job(find_engine(target.backend), target.options))


@without_collector()
def analyse(sources: Iterable[Source], target: Target) -> Analysis:
    """Raises every error in the definitions at once."""
    problems = Problems()
    defined, merged = read(sources, problems)
    api = build_api(merged, python_style(target), problems)
    problems.raise_errors()
    return Analysis(defined, merged, api)
