"""`gen-ops diff`."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path

from ..compare import CALLERS, GRAPHS, SAFE, Analysis, Change, compare
from ..definitions.files import read_definitions
from ..diagnostics import Source, plural, printable
from ..project.analysis import analyse
from ..project.revisions import read_revision, refuse_absent_submodules, split_side
from ..project.targets import with_definitions


def run(options: argparse.Namespace) -> int:
    (old, old_is_file), (new, new_is_file) = _read(options.old), _read(options.new)
    if old_is_file and new_is_file:
        # Two versions of one file, whatever each is called.
        old[0].stem = new[0].stem
    path = Path(split_side(options.new)[1] if _in_git(options.new) else options.new)
    # Targets that differ in what shapes the API may each break in their own way.
    targets = {
        repr((t.style, t.backend, t.options)): t for t in with_definitions([path])
    }
    found: list[Change] = []
    for target in targets.values():
        sides = analyse(target, old, new)
        found += compare(*(Analysis(s.defined, s.library, s.api) for s in sides))
    changes = sorted(
        {change[:3]: change for change in found}.values(), key=lambda c: c.op
    )
    breaking = any(change.verdict != SAFE for change in changes)
    if options.format == "json":
        rows = list(map(_row, changes))
        print(json.dumps({"breaking": breaking, "changes": rows}, indent=2))
    else:
        _print(changes)
    return int(breaking)


def _in_git(side: str) -> bool:
    return ":" in side and not Path(side).drive and not Path(side).exists()


def _read(side: str) -> tuple[list[Source], bool]:
    if _in_git(side):
        return read_revision(side)
    refuse_absent_submodules(Path(side))
    return read_definitions([Path(side)]), Path(side).is_file()


def _row(change: Change) -> dict[str, object]:
    place = change.place
    return {
        "op": change.op,
        "class": change.verdict,
        "message": change.message,
        "file": place and place.source.name,
        "line": place and place.line,
        "column": place and place.column,
    }


def _print(changes: list[Change]) -> None:
    for op, verdict, message, place, _ in changes:
        print(printable(f"{place or 'gen-ops'}: {verdict}: {op}: {message}"))
    counts = Counter(change.verdict for change in changes)
    parts = [f"{counts[v]:,} {v}" for v in (SAFE, CALLERS, GRAPHS) if counts[v]]
    total = plural(len(changes), "change")
    print(f"{total} ({', '.join(parts)})" if changes else "no changes")
