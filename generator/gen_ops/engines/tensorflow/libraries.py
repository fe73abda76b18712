"""Reads the OpLists of compiled libraries, without loading TensorFlow in this process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..engine import ImportRequest
from ..importing import is_library
from ..probing import run_probe


def read_libraries(
    sources: Sequence[Path], request: ImportRequest
) -> dict[Path, bytes]:
    """Each library's serialized OpList."""
    paths = [p for p in dict.fromkeys(sources) if is_library(p)]
    # Starting TensorFlow takes most of the time, so it is started once where that works.
    batches = [paths] if hasattr(os, "fork") else [[path] for path in paths]
    op_lists = [
        op_list
        for batch in filter(None, batches)
        for op_list in run_probe(f"{__package__}.probe", batch, request, "TensorFlow")
    ]
    return dict(zip(paths, op_lists))
