"""Makes two runs take turns in one output folder."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

LOCK_FILE = ".gen-ops.lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    import filelock  # slow, and a run with nothing to write needs no lock

    path = folder / LOCK_FILE
    with filelock.FileLock(path):
        try:
            yield
        finally:
            # Removed while it is held, so that a waiting run notices and locks a new one.
            # Windows refuses, and there filelock removes it on release.
            with contextlib.suppress(OSError):
                path.unlink()
