"""Reads OpDefs from the registry, from OpList files and from compiled libraries."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from ...backends.tensorflow import internals
from ...definitions.files import read_source
from ...diagnostics import GenOpsError, Place, Problems, display, failure, plural
from ..engine import ImportRequest
from .text_protos import parse_text

_LIBRARY_SUFFIXES = {".so", ".dylib", ".dll"}


def read_op_lists(
    sources: Sequence[Path], request: ImportRequest
) -> dict[str, list[Any]]:
    """OpDefs by the module that they will be in."""
    problems = request.problems
    if not sources:
        return {"ops": _registry(problems)}
    modules: dict[str, list[Any]] = {}
    origins: dict[str, Path] = {}
    for path in sources:
        request.progress(f"reading {display(path)}")
        is_library = not _LIBRARY_SUFFIXES.isdisjoint(path.suffixes)
        op_defs = (_library(path) if is_library else _file(path)).op
        if not op_defs:
            cause = "registers no ops of its own" if is_library else "holds no ops"
            problems.error(None, f"{display(path)} {cause}")
        for op_def in op_defs:
            if op_def.name in origins:
                first = display(origins[op_def.name])
                problems.error(
                    None, f"{op_def.name} is in both {first} and {display(path)}"
                )
            origins[op_def.name] = path
        modules.setdefault(_module_name(path), []).extend(op_defs)
    problems.raise_errors()
    return modules


def _module_name(path: Path) -> str:
    """The file's name less any version, so that an upgrade keeps its module."""
    stem = re.split(r"\.|-v?\d", path.name)[0]
    return re.sub(r"\W", "_", stem).strip("_") or "ops"


def _registry(problems: Problems) -> list[Any]:
    op_defs = internals.OpList.FromString(internals.all_ops()).op
    public = [op_def for op_def in op_defs if not op_def.name.startswith("_")]
    internal = plural(len(op_defs) - len(public), "op")
    problems.warn(None, f"left out {internal} that a leading _ marks as internal")
    return public


def _file(path: Path) -> Any:
    source = read_source(path)
    try:
        return parse_text(source, internals.OpList())
    except GenOpsError:
        if path.suffix in (".pbtxt", ".txt", ".txtpb", ".textproto"):
            raise
    try:
        return internals.OpList.FromString(source.data)
    except DecodeError:
        message = "this is neither an op library (.so) nor an OpList, as text or binary"
        raise failure(message, Place(source)) from None


def _library(path: Path) -> Any:
    """In a fresh process: a library lists its ops only when first loaded, and may crash."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer")
        command = [
            sys.executable,
            "-P",
            "-m",
            f"{__package__}.probe",
            str(path.resolve()),
            str(answer),
        ]
        process = subprocess.run(command, capture_output=True, check=False)
        if process.returncode == 0:
            return internals.OpList.FromString(answer.read_bytes())
        if answer.exists():
            raise failure(answer.read_text("utf-8"))
    last_words = "\n".join(process.stderr.decode(errors="replace").splitlines()[-5:])
    raise failure(f"TensorFlow crashed while loading {display(path)}:\n{last_words}")
