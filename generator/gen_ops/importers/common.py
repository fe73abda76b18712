"""What every importer does: choose ops, report what is left out, and write."""

from __future__ import annotations

import fnmatch
import math
import struct
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..check import check
from ..errors import Problems, Source, failure, hint
from ..load import load
from ..model import Op
from ..stages import without_collector
from ..write import IMPORTED, Report, synchronise, with_header
from .dump import dump

Tell = Callable[[str], None]
"""Receives each line of progress."""


class Module(NamedTuple):
    name: str
    description: str
    ops: list[Op]


class Unsupported(Exception):
    """The format has no way to say something about an op."""


def chosen(name: str, only: Sequence[str]) -> bool:
    return not only or any(fnmatch.fnmatchcase(name, pattern) for pattern in only)


def convert_all(
    definitions: Iterable[Any],
    convert: Callable[[Any], Op],
    only: Sequence[str],
    problems: Problems,
) -> list[Op]:
    """The chosen ops in a stable order. Each definition has a `name`."""
    ops = []
    for definition in sorted(definitions, key=lambda definition: definition.name):
        if chosen(definition.name, only):
            try:
                ops.append(convert(definition))
            except Unsupported as reason:
                problems.warn(None, f"left out {definition.name}: {reason}")
    return ops


def check_patterns(
    only: Sequence[str], names: Sequence[str], problems: Problems
) -> None:
    for pattern in only:
        if not any(chosen(name, [pattern]) for name in names):
            problems.error(
                None, f"--only {pattern!r} matches no op{hint(pattern, names)}"
            )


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


def write_modules(
    modules: Sequence[Module], output: Path, problems: Problems, tell: Tell
) -> Report:
    problems.raise_errors()
    count = sum(len(module.ops) for module in modules)
    if not count:
        reasons = "".join(f"\n{warning}" for warning in problems.warnings)
        raise failure(f"there are no ops to import{reasons}")
    tell(f"writing {count:,} ops")
    files = {
        f"{m.name}.yaml": dump(m.name, m.ops, m.description) for m in modules if m.ops
    }
    # What an engine accepts is not always valid here, and must not be written then.
    sources = [
        Source(name, with_header(text, IMPORTED)) for name, text in files.items()
    ]
    with without_collector():
        check(load(sources, problems).library, problems)
    problems.raise_errors()
    report = synchronise(output, files, IMPORTED)
    return report._replace(warnings=tuple(map(str, problems.warnings)), op_count=count)
