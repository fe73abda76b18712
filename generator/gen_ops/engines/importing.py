"""What the built-in importers share."""

from __future__ import annotations

import contextlib
import math
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..diagnostics import failure
from .engine import ImportRequest

if TYPE_CHECKING:
    from ..model import Op


_LIBRARY_SUFFIXES = {".so", ".dylib", ".dll", ".pyd"}


def is_library(path: Path) -> bool:
    """Also one with a version, such as `ops.so.1`, but not `ops.so.txt`."""
    suffixes = [suffix for suffix in path.suffixes if not suffix[1:].isdecimal()]
    return bool(suffixes) and suffixes[-1].lower() in _LIBRARY_SUFFIXES


def are_text_files(sources: Sequence[Path]) -> bool:
    """With no source, an importer asks the installed engine, which runs its code."""
    return bool(sources) and not any(map(is_library, sources))


class Unsupported(Exception):
    """The format has no way to say something about an op."""


@contextlib.contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turns a failed import of an engine into an error that says what to install."""
    from ..backends import missing_engine

    try:
        yield
    except ModuleNotFoundError as error:
        raise failure(str(missing_engine(error, extra))) from None


def convert_all(
    definitions: Iterable[Any], convert: Callable[[Any], Op], request: ImportRequest
) -> list[Op]:
    """The chosen ops in a stable order. Each definition has a `name`."""
    ops = []
    for definition in sorted(definitions, key=lambda definition: definition.name):
        if request.wants(definition.name):
            try:
                ops.append(convert(definition))
            except Unsupported as reason:
                request.warn(f"left out {definition.name}: {reason}")
    return ops


def short_float(value: float) -> float:
    """The shortest decimal that is the same 32-bit float: 0.2, not 0.20000000298."""
    if not math.isfinite(value):
        return math.nan if math.isnan(value) else value
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if abs(short) <= 3.4028235e38 and struct.pack("f", short) == struct.pack(
            "f", value
        ):
            return short
    return value


def plain_value(value: Any) -> Any:
    """An attr's value from an engine's message, as a person would write it."""
    if isinstance(value, (tuple, list)):
        return tuple(map(plain_value, value))
    if isinstance(value, float):
        return short_float(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value
    return value
