"""Loads op libraries, in a process that `libraries.py` starts."""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...backends.tensorflow import internals
from ...backends.tensorflow.libraries import load_library
from ...diagnostics import display, failure
from ..probing import Loading


def probe(libraries: Sequence[Path]) -> Iterator[Loading | bytes]:
    """Yields each library's OpList.

    TensorFlow lists only the ops that are new to a process, so all but the last library
    are loaded in a fork.
    """
    for path in libraries:
        yield Loading(display(path))
        if path is libraries[-1]:
            yield _op_list(path)
        elif not os.fork():
            yield _op_list(path)
            os._exit(0)
        elif os.wait()[1]:
            os._exit(1)  # as the fork did


def _op_list(path: Path) -> bytes:
    read, whole = functools.cache(internals.ops_of_library), str(path.resolve())
    try:
        load_library(whole, read)
    except OSError as error:
        raise failure(f"the op library {whole} cannot be loaded: {error}") from None
    return read(whole)
