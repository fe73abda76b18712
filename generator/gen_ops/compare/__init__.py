"""What changed between two sets of definitions, and whom it breaks."""

from __future__ import annotations

from . import callers, graphs, kernels
from .changes import CALLERS, GRAPHS, SAFE, Analysis, Change

__all__ = ["CALLERS", "GRAPHS", "SAFE", "Analysis", "Change", "compare"]


def compare(old: Analysis, new: Analysis) -> list[Change]:
    """By op. An edit is called safe only if it is safe in both ways."""
    found = [*graphs.changes(old.defined, new.defined), *callers.changes(old, new)]
    if new.api.options.has_kernels:
        found += kernels.changes(old, new)
    told = {(change.op, change.topic) for change in found if change.verdict != SAFE}
    kept = []
    for change in found:
        if change.verdict != SAFE or (change.op, change.topic) not in told:
            told.add((change.op, change.topic))
            kept.append(change)
    return sorted(kept, key=lambda change: change.op)
