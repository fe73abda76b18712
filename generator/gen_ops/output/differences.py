"""Shows how a stale file differs, in time that grows with its length.

difflib alone takes the square of that, since generated code repeats most of its lines.
"""

from __future__ import annotations

import bisect
import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..diagnostics import display

_SHORT = 200
"""The most lines that difflib compares at once."""


def describe(path: Path, old: bytes | None, new: bytes | None) -> str:
    """The file's state, then a unified diff."""
    name = display(path)
    state = "missing" if old is None else "orphaned" if new is None else "changed"
    before, after = (
        [line.decode(errors="replace") for line in (data or b"").splitlines()]
        for data in (old, new)
    )
    hunks = list(_hunks(before, after))
    lines = [f"--- {name}", f"+++ {name}", *hunks]
    if not hunks:
        lines = ["(only the ends of lines differ)"]
    return "\n".join([f"{state}: {name}", *lines, ""])


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for group in _Matcher(old, new).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for tag, old_start, old_stop, new_start, new_stop in group:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_stop])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_stop])


def _span(start: int, stop: int) -> str:
    return f"{start + 1},{stop - start}" if stop > start else f"{start},0"


class _Matcher(difflib.SequenceMatcher[str]):
    """Pairs the lines that each side has once, and compares only what lies between."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        pairs: list[tuple[int, int]] = []
        i = j = 0
        for x, y in [*_landmarks(old, new), (len(old), len(new))]:
            pairs += [(i + a, j + b) for a, b in _equal_lines(old[i:x], new[j:y])]
            pairs.append((x, y))
            i, j = x + 1, y + 1
        blocks: list[difflib.Match] = []
        for x, y in pairs[:-1]:
            a, b, size = blocks[-1] if blocks else (-1, -1, 0)
            if (a + size, b + size) == (x, y):
                blocks[-1] = difflib.Match(a, b, size + 1)
            else:
                blocks.append(difflib.Match(x, y, 1))
        return [*blocks, difflib.Match(len(old), len(new), 0)]


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of lines that occur once on each side, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    where = {line: j for j, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    ends: list[tuple[int, int]] = []  # of the best run of each length
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for i, line in enumerate(old):
        if line in where:
            pair = i, where[line]
            length = bisect.bisect(ends, pair[1], key=lambda end: end[1])
            previous[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
    run, link = [], ends[-1] if ends else None
    while link:
        run.append(link)
        link = previous[link]
    return run[::-1]


def _equal_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A long stretch is cut into short ones, so its diff may not be the shortest."""
    start, shorter = 0, min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        yield start, start
        start += 1
    for offset in range(start, shorter, _SHORT):
        pieces = old[offset : offset + _SHORT], new[offset : offset + _SHORT]
        for a, b, size in difflib.SequenceMatcher(None, *pieces).get_matching_blocks():
            yield from ((offset + a + n, offset + b + n) for n in range(size))
