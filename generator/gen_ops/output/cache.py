"""Remembers the last run for each output folder. Losing it costs only time."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import real
from .writer import replace_files


class LastRun(NamedTuple):
    tools: str
    inputs: str = ""
    outputs: str = ""
    op_count: int = 0
    warnings: tuple[str, ...] = ()
    results: Mapping[str, str] | None = None
    """Of slow steps, such as formatting, by a digest of what they were given."""


def digest(parts: Iterable[bytes | str]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()


def digest_files(files: Mapping[str, bytes]) -> str:
    return digest(part for name in sorted(files) for part in (name, files[name]))


def entry_for(output: Path, *others: str) -> Path:
    """A file or folder of the cache that belongs to this output and these texts alone."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "gen-ops", digest([str(real(output)), *others])[:32])


def load(output: Path, tools: str) -> LastRun:
    """The last run with these tools, or an empty record."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        checksum, _, body = entry_for(output).read_bytes().partition(b"\n")
        if checksum.decode() == digest([body]):
            run = LastRun(*json.loads(body))
            if run.tools == tools:
                return run._replace(warnings=tuple(run.warnings))
    return LastRun(tools)


def save(output: Path, run: LastRun) -> None:
    body = json.dumps(run).encode()
    with contextlib.suppress(OSError):
        replace_files({entry_for(output): digest([body]).encode() + b"\n" + body})
