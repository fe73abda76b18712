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


class Memory(NamedTuple):
    tools: str
    inputs: str = ""
    outputs: str = ""
    op_count: int = 0
    warnings: tuple[str, ...] = ()
    memo: Mapping[str, str] | None = None


def digest(parts: Iterable[bytes | str]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()


def digest_files(files: Mapping[str, bytes]) -> str:
    return digest(part for name in sorted(files) for part in (name, files[name]))


def _file(output: Path) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "gen-ops", digest([str(real(output))])[:32])


def recall(output: Path, tools: str) -> Memory:
    """The last run with these tools, or an empty memory."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        checksum, _, body = _file(output).read_bytes().partition(b"\n")
        if checksum.decode() == digest([body]):
            memory = Memory(*json.loads(body))
            if memory.tools == tools:
                return memory._replace(warnings=tuple(memory.warnings))
    return Memory(tools)


def remember(output: Path, memory: Memory) -> None:
    body = json.dumps(memory).encode()
    with contextlib.suppress(OSError):
        replace_files({_file(output): digest([body]).encode() + b"\n" + body})
