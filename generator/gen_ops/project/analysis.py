"""Definitions with their Python API, for commands that explain them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence

from ..definitions.reading import Libraries, read, without_collector
from ..diagnostics import GenOpsError, Problems, Source
from ..emitters import Request
from .settings import Target
from .styles import KERNELS, emitter_of, request_for


@without_collector()
def analyse(target: Target, *sides: Iterable[Source]) -> list[Request]:
    """For each set of definitions, a request whose `api` is built. Raises on any error.

    If the settings name no output, definitions that kernels could have are taken for those.
    """
    definitions = []
    for sources in sides:
        problems = Problems()
        definitions.append((read(sources, problems), problems))
    is_open = not (target.output or target.backend or target.style or target.language)
    if is_open and all(_has_shapes(*each) for each in definitions):
        with contextlib.suppress(GenOpsError):
            fresh = [(libraries, Problems()) for libraries, _ in definitions]
            return _requests(target._replace(style=KERNELS), fresh)
    return _requests(target, definitions)


def _has_shapes(libraries: Libraries, problems: Problems) -> bool:
    tensors = (arg for op in libraries.merged.ops for arg in (*op.inputs, *op.outputs))
    return not problems.errors and any(arg.shape is not None for arg in tensors)


def _requests(
    target: Target, definitions: Sequence[tuple[Libraries, Problems]]
) -> list[Request]:
    requests = [request_for(target, emitter_of(target), *each) for each in definitions]
    for request in requests:
        _ = request.api
    return requests
