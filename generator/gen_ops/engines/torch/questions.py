"""What the importer asks of the process that loads PyTorch, and what it gets back."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from ...diagnostics import failure

SCHEMAS_INSTEAD = "To import its ops without loading it, give a text file with one schema on each line"
_LIBRARY_SUFFIXES = {".so", ".dylib", ".dll", ".pyd"}


class Question(NamedTuple):
    sources: tuple[Path, ...]
    modules: tuple[str, ...]
    namespaces: tuple[str, ...]
    preloaded: tuple[str, ...] = ()
    """Parts of PyTorch to import first, so that their ops do not count as added."""


class Answer(NamedTuple):
    ops: list[dict[str, Any]]
    left_out: dict[str, str]
    """Why, by op key."""
    imported: list[str]
    """The parts of PyTorch that the sources imported."""


def is_library(path: Path) -> bool:
    """Also one with a version, such as `ops.so.1`, but not `ops.so.txt`."""
    suffixes = [suffix for suffix in path.suffixes if not suffix[1:].isdecimal()]
    return bool(suffixes) and suffixes[-1].lower() in _LIBRARY_SUFFIXES


def ask(question: Question) -> Answer:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "question").write_bytes(pickle.dumps(question))
        command = [sys.executable, "-m", f"{__package__}.probe", name]
        process = subprocess.run(command, capture_output=True, check=False)
        if (folder / "answer").exists():
            answer: Answer = pickle.loads((folder / "answer").read_bytes())
            return answer
        if (folder / "error").exists():
            raise pickle.loads((folder / "error").read_bytes())
        lines = process.stderr.decode(errors="replace").splitlines()
        if not (folder / "status").exists():
            raise failure("\n".join(["PyTorch could not be started:", *lines[-5:]]))
        culprit = (folder / "status").read_text("utf-8")
    # A C++ error gives its reason first, and then its stack.
    words = [line for line in lines if line and not line.startswith("frame #")][-5:]
    head = f"PyTorch crashed while loading {culprit}:"
    raise failure("\n".join([head, *words, SCHEMAS_INSTEAD]))
