"""What the importer asks of the process that loads PyTorch, and what it gets back."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ...diagnostics import Place
from ..engine import ImportRequest
from ..probing import run_probe

SCHEMAS_INSTEAD = "To import its ops without loading it, give a text file with one schema on each line"


class ProbeRequest(NamedTuple):
    sources: tuple[Path, ...]
    modules: tuple[str, ...]
    namespaces: tuple[str, ...]
    folder: Path
    preloaded: tuple[str, ...] = ()
    """Parts of PyTorch to import first, so that their ops do not count as added."""


class ProbeReply(NamedTuple):
    ops: list[dict[str, Any]]
    left_out: dict[str, str]
    """Why, by op key."""
    imported: list[str]
    """The parts of PyTorch that the sources imported."""
    places: dict[str, Place]
    """Where each op stands in a file of schemas."""


def run(wanted: ProbeRequest, request: ImportRequest) -> ProbeReply:
    module = f"{__package__}.probe"
    replies: list[ProbeReply] = [
        *run_probe(module, wanted, request, "PyTorch", SCHEMAS_INSTEAD)
    ]
    return replies[0]
