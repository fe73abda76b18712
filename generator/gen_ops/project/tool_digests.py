"""Digests of the code that makes an output, so that the cache notices an upgrade."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import gen_ops_templates

from ..output.cache import digest

_OURS = Path(__file__).parents[1]
_TEMPLATES = Path(gen_ops_templates.__file__).parent


def digest_tools(
    function: Callable[..., object], libraries: Iterable[str], *others: Path
) -> str:
    """Follows the files of gen-ops and of `function`, since an edit keeps their versions."""
    ours = sorted([*_find(_OURS, ".py"), *_find(_TEMPLATES, "")])
    installed = [*map(_stamp, ours), *map(_installation, ("yaml", *libraries))]
    files = {*_files_of(function), *filter(Path.is_file, others)}
    return digest([*installed, *map(Path.read_bytes, sorted(files, key=str))])


def is_users(file: str) -> bool:
    """Whether a file is neither installed nor gen-ops's own."""
    is_ours = any(map(Path(file).is_relative_to, (_OURS, _TEMPLATES)))
    return not is_ours and f"-packages{os.sep}" not in file


def _files_of(function: Callable[..., object]) -> Iterator[Path]:
    """The Python files of the package or module that defines a function."""
    name = getattr(function, "func", function).__module__.partition(".")[0]
    if name != _OURS.name and (module := sys.modules.get(name)):
        yield from map(Path, filter(None, [module.__file__]))
        for folder in getattr(module, "__path__", ()):
            yield from Path(folder).rglob("*.py")


def _find(folder: Path, suffix: str) -> Iterator[str]:
    """Every run lists hundreds of files, for which `pathlib` is several times slower."""
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        yield from (root + os.sep + name for name in names if name.endswith(suffix))


def _stamp(file: str) -> str:
    """Changes when a file is edited or installed anew; reading it is much slower."""
    status = os.stat(file)
    return f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _installation(module: str) -> str:
    """Changes when a library is installed anew; asking for its version is much slower."""
    spec = importlib.util.find_spec(module)
    return _stamp(spec.origin) if spec and spec.origin else ""
