"""The command line. Each command is a module here, imported when it is run."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ..diagnostics import GenOpsError, os_failure
from . import console
from .parser import parse


def run_command(arguments: list[str]) -> int:
    options = parse(arguments)
    name = "import_" if options.command == "import" else options.command
    name = name.replace("-", "_")
    status: int = importlib.import_module(f".{name}", __package__).run(options)
    sys.stdout.flush()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # so the process is ours
        # Python would search the loaded modules for cycles often, and again on exit.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return run_command(list(sys.argv[1:] if arguments is None else arguments))
    except GenOpsError as error:
        console.errors(error)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        console.errors(os_failure(error))
    except KeyboardInterrupt:
        return 130
    return 2
