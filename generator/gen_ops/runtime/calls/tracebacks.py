"""Keeps gen-ops's own frames out of the traceback of a wrong call."""

from __future__ import annotations

import sys
from types import TracebackType

from ..protocol.lookup import ROOT

_OURS = (f"{ROOT}.runtime.", f"{ROOT}.backends.")


def shorten_traceback(error: BaseException, *packages: str) -> None:
    """Drops our frames and those of `packages`. Call it just before a bare `raise`.

    Python's development mode, `python -X dev`, keeps them all.
    """
    if sys.flags.dev_mode:
        return
    hidden = (*_OURS, *(f"{package}." for package in packages))
    entries = []
    entry = error.__traceback__
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    kept = None
    for entry in reversed(entries):
        if not f"{entry.tb_frame.f_globals.get('__name__')}.".startswith(hidden):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__traceback__ = kept
