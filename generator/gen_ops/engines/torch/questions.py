"""What the importer asks of the process that loads PyTorch, and what it gets back."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ..engine import ImportRequest
from ..probing import run_probe

SCHEMAS_INSTEAD = "To import its ops without loading it, give a text file with one schema on each line"
_LIBRARY_SUFFIXES = {".so", ".dylib", ".dll", ".pyd"}


class Question(NamedTuple):
    sources: tuple[Path, ...]
    modules: tuple[str, ...]
    namespaces: tuple[str, ...]
    folder: Path
    preloaded: tuple[str, ...] = ()
    """Parts of PyTorch to import first, so that their ops do not count as added."""


class Answer(NamedTuple):
    ops: list[dict[str, Any]]
    left_out: dict[str, str]
    """Why, by op key."""
    imported: list[str]
    """The parts of PyTorch that the sources imported."""
    libraries: list[str]
    """Those that were loaded, by modules too."""


def is_library(path: Path) -> bool:
    """Also one with a version, such as `ops.so.1`, but not `ops.so.txt`."""
    suffixes = [suffix for suffix in path.suffixes if not suffix[1:].isdecimal()]
    return bool(suffixes) and suffixes[-1].lower() in _LIBRARY_SUFFIXES


def ask(question: Question, request: ImportRequest) -> Answer:
    probe = f"{__package__}.probe"
    answers: list[Answer] = [
        *run_probe(probe, question, request, "PyTorch", SCHEMAS_INSTEAD)
    ]
    answer = answers[0]
    request.files_read.update(answer.libraries)
    return answer
