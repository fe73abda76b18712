"""What commands print."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable

from ..diagnostics import GenOpsError, display, plural, printable
from ..output.writer import Report

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36"}
_LABEL = re.compile(r"^(\S.*?: )(error|warning|note):", re.MULTILINE)
_NEVER_WRITTEN = (
    "none of its files exists; --check is for files that you commit, "
    "so if git ignores these, run gen-ops without it"
)


def say(message: str) -> None:
    """Prints a diagnostic, in colour if a terminal shows it."""
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        message = _LABEL.sub(
            lambda m: f"{m[1]}\x1b[{_COLOURS[m[2]]}m{m[2]}:\x1b[0m", message
        )
    print(message, file=sys.stderr)


def warnings(found: Iterable[object]) -> None:
    for warning in found:
        say(str(warning))


def errors(error: GenOpsError) -> None:
    say(str(error))
    if len(error.problems) > 1:
        say(plural(len(error.problems), "error"))


def report(result: Report, check: bool = False) -> int:
    """Prints what a run removed and its summary, and returns its exit status."""
    warnings(result.warnings)
    subject = f"{display(result.output)}: {plural(result.op_count, 'op')}"
    if not result.changed:
        print(f"{subject}, up to date")
    elif check:
        stale = plural(len(result.written) + len(result.removed), "stale file")
        print(f"{result.diff}{subject}, {stale}; run without --check to update")
        if not any(path.exists() for path in result.paths):
            say(f"{display(result.output)}: note: {_NEVER_WRITTEN}")
    else:
        for name in result.removed:
            print(printable(f"removed {display(result.folder / name)}"))
        counts = f"{plural(len(result.written), 'file')} written"
        if result.removed:
            counts += f", {len(result.removed)} removed"
        if result.unchanged:
            counts += f", {len(result.unchanged)} unchanged"
        print(f"{subject}, {counts}")
    return int(check and result.changed)
