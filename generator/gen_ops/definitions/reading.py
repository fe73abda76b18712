"""From files to checked ops: load, check, merge."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..diagnostics import Problems, Source
from ..model import Library
from .check import check
from .documents import load
from .merge import merge


class Libraries(NamedTuple):
    defined: Library
    """As the engine has the ops, before overrides."""
    merged: Library


@contextlib.contextmanager
def without_collector() -> Iterator[None]:
    """Stages make many objects and no cycles; searching those would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_collector()
def read(sources: Iterable[Source], problems: Problems) -> Libraries:
    """Gives what could be read even if there are errors, so that later stages add theirs."""
    definitions = load(sources, problems)
    defined = check(definitions.library, problems)
    merged = merge(
        defined,
        definitions.overrides,
        problems,
        definitions.complete,
        definitions.selections,
    )
    return Libraries(defined, merged)
