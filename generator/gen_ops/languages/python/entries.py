"""One name under which an op can be called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..clashes import Claim
from .signatures import Signature


@dataclass(frozen=True, slots=True)
class Entry(Claim):
    """One name under which an op can be called."""

    signature: Signature
    written: str
    """The name as the definition has it."""
    extra: Mapping[str, Any]
    """The op's `x-` keys, under the endpoint's."""


def implementer(entries: Sequence[Entry]) -> Entry:
    """Of an op's entries, the one that its deprecated aliases call."""
    return next((entry for entry in entries if not entry.deprecated), entries[0])


def is_forwarder(entry: Entry, entries: Sequence[Entry]) -> bool:
    return entry.deprecated and not implementer(entries).deprecated
