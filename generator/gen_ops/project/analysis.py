"""Definitions with their Python API, for commands that explain them."""

from __future__ import annotations

from collections.abc import Iterable

from ..compare import Analysis
from ..definitions.reading import read, without_collector
from ..diagnostics import Problems, Source
from .settings import Target
from .styles import emitter_of, request_for


@without_collector()
def analyse(sources: Iterable[Source], target: Target) -> Analysis:
    """Raises every error in the definitions at once."""
    problems = Problems()
    libraries = read(sources, problems)
    request = request_for(target, emitter_of(target), libraries, problems)
    return Analysis(*libraries, request.api)
