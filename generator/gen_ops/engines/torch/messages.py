"""What the importer asks of the process that loads PyTorch, and what it gets back."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ..engine import ImportRequest
from ..probing import run_probe
from .schema import Entry

SCHEMAS_INSTEAD = "To import its ops without loading it, give its C++ source, or a text file with one schema on each line"


class ProbeRequest(NamedTuple):
    libraries: tuple[Path, ...]
    modules: tuple[str, ...]
    namespaces: tuple[str, ...]
    folder: Path
    preloaded: tuple[str, ...] = ()
    """Parts of PyTorch to import first, so that their ops do not count as added."""


class ProbeReply(NamedTuple):
    entries: list[Entry]
    """The ops of the namespaces that were asked for, or else those that were added."""
    namespaces: set[str]
    """All that have an op."""
    imported: list[str]
    """The parts of PyTorch that the sources imported."""


def run(wanted: ProbeRequest, request: ImportRequest) -> ProbeReply:
    module = f"{__package__}.probe"
    replies: list[ProbeReply] = [
        *run_probe(module, wanted, request, "PyTorch", SCHEMAS_INSTEAD)
    ]
    return replies[0]
