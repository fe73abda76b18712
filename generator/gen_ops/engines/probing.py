"""Runs part of an importer in a process of its own, since a library may abort it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..backends.libraries import loaded_libraries
from ..diagnostics import GenOpsError, failure, real
from .engine import ImportRequest
from .importing import is_library
from .stand_ins import generated_code_hidden


class Loading(NamedTuple):
    """A probe yields this before each step that may crash."""

    subject: str


class _FilesRead(NamedTuple):
    paths: list[str]


class _Finished:
    """The last event of a probe that did not crash."""


_START = b"the events of a gen-ops probe follow\n"
"""Python may print something as it starts, before the probe can keep it from the pipe."""


def module_files() -> list[str]:
    """The file of each module that is imported, the standard library's aside."""
    script = sys.modules["__main__"]
    files = (
        vars(module).get("__file__")
        for name, module in list(sys.modules.items())
        if isinstance(module, type(sys)) and module is not script
        if name.partition(".")[0] not in sys.stdlib_module_names
        if not name.startswith("_sysconfigdata")  # which that list lacks
    )
    return [os.path.abspath(f) for f in files if isinstance(f, str)]


def _libraries_in(folder: Path) -> list[str]:
    """The loaded libraries, with those that they link to."""
    paths = map(Path, loaded_libraries())
    return [str(p) for p in paths if p.is_relative_to(real(folder)) and is_library(p)]


def run_probe(
    module: str, message: object, request: ImportRequest, engine: str, cure: str = ""
) -> Iterator[Any]:
    """What `probe(message)` of a module yields. `cure` ends the message of a crash."""
    subject = None
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [
                sys.executable,
                "-B",  # Python would trust its bytecode after an edit in the same second
                "-P",
                "-c",
                f"import {__name__} as m; m.serve({module!r})",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as process,
    ):
        assert process.stdin and process.stdout
        with contextlib.suppress(BrokenPipeError), process.stdin:
            pickle.dump((message, request.folder, request.outputs), process.stdin)
        for line in process.stdout:
            if line.endswith(_START):
                break
        while process.stdout.peek(1):  # type: ignore[attr-defined]
            event = pickle.load(process.stdout)
            if isinstance(event, GenOpsError):
                raise event
            if isinstance(event, _Finished):
                return
            if isinstance(event, _FilesRead):
                request.files_read.update(event.paths)
            elif isinstance(event, Loading):
                subject = event.subject
                request.progress(f"loading {subject}")
            else:
                subject = None
                yield event
        process.wait()
        log.seek(0)
        lines = log.read().decode(errors="replace").splitlines()
    # A C++ error gives its reason first, and then its stack.
    words = [line for line in lines if line and not line.startswith("frame #")][-5:]
    if subject is None:
        raise failure("\n".join([f"{engine} could not be started:", *words]))
    head = f"{engine} crashed while loading {subject}:"
    raise failure("\n".join(filter(None, [head, *words, cure])))


def serve(module: str) -> None:
    """The other end of `run_probe`."""
    gc.disable()  # it would add half to the time that an engine takes to load
    # What an engine prints must not reach the pipe.
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        pipe.write(_START)
        message, folder, outputs = pickle.load(sys.stdin.buffer)
        try:
            with generated_code_hidden(folder, outputs):
                for event in importlib.import_module(module).probe(message):
                    pickle.dump(event, pipe)
                    if not isinstance(event, Loading):
                        read = [*module_files(), *_libraries_in(folder)]
                        pickle.dump(_FilesRead(read), pipe)
                    pipe.flush()
            pickle.dump(_Finished(), pipe)
        except GenOpsError as error:
            pickle.dump(error, pipe)
    os._exit(0)  # an engine takes long to shut down
