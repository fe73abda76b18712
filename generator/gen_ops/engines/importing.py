"""What the built-in importers share."""

from __future__ import annotations

import contextlib
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..diagnostics import failure
from .engine import ImportRequest

if TYPE_CHECKING:
    from ..model import Op


class Unsupported(Exception):
    """The format has no way to say something about an op."""


@contextlib.contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the import of an engine that may not be installed."""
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
