"""Replaces functions with an import, and leaves every other byte of the file as it is."""

from __future__ import annotations

import io
import itertools
import tokenize
from collections.abc import Sequence

from .python_files import PythonFile
from .remarks import Remarks

_DEFINITIONS = ("def ", "async ", "class ", "@")


def without_functions(
    file: PythonFile,
    functions: Sequence[Remarks],
    statement: list[str],
    after: int | None,
) -> bytes:
    """The import `statement` follows the line `after`, or else replaces the first function."""
    lines = file.data.splitlines(keepends=True)
    ending = lines[0][len(lines[0].rstrip(b"\r\n")) :] or b"\n"
    encoding = tokenize.detect_encoding(io.BytesIO(file.data).readline)[0]

    def encoded(*texts: str) -> bytes:
        return b"".join(
            text.encode(encoding.removesuffix("-sig")) + ending for text in texts
        )

    gone = _removed_lines(file, functions, len(lines))
    directives = (text for remarks in functions for text in remarks.directives)
    statement = [*dict.fromkeys([*directives, *statement])]
    at = after or min(min([each.first, *each.heading]) for each in functions) - 1
    rest = [n for n in range(at + 1, len(lines) + 1) if n not in gone]
    blank = [*itertools.takewhile(lambda n: not file.lines[n - 1].strip(), rest)]
    # Black wants two blank lines before a definition, and one before anything else.
    following = (
        file.lines[n - 1] for n in rest[len(blank) :] if not file.is_comment(n)
    )
    wanted = 2 if next(following, "").startswith(_DEFINITIONS) else min(len(rest), 1)
    gone.update(blank[wanted:])
    gaps = [""] * (wanted - len(blank))
    added = {at: encoded(*([""] if after else []), *statement, *gaps)}
    kept = (
        b"" if number in gone else line for number, line in enumerate([b"", *lines])
    )
    return b"".join(line + added.get(number, b"") for number, line in enumerate(kept))


def _removed_lines(
    file: PythonFile, functions: Sequence[Remarks], count: int
) -> set[int]:
    """Each function with the blank lines after it, and each heading that then heads nothing."""

    def is_blank(line: int) -> bool:
        return not file.lines[line - 1].strip()

    gone: set[int] = set()
    for remarks in sorted(functions, key=lambda remarks: -remarks.first):
        after = remarks.last + 1
        while after <= count and is_blank(after):
            after += 1
        gone.update(range(remarks.first, after))
        successor = next((n for n in range(after, count + 1) if n not in gone), None)
        if successor is None or file.is_comment(successor):
            gone.update(remarks.heading)
    # Functions at the end would leave the blank lines that stood before them.
    line = count
    while count in gone and line > 0 and (line in gone or is_blank(line)):
        gone.add(line)
        line -= 1
    return gone
