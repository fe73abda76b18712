"""Users' files, and places in them."""

from __future__ import annotations

import itertools
import json
import os
import re
from functools import cached_property
from pathlib import PurePath

IMPORTED_HEADER = (
    "# Imported by gen-ops, which replaces this file. Put overrides in another."
)
_SHOWN_WIDTH = 120
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")


class Source:
    """A file's content, under the name that messages call it."""

    def __init__(self, name: str, data: bytes, path: str | None = None) -> None:
        self.name = name
        self.data = data
        self.stem = os.fsencode(PurePath(path or name).stem).decode(errors="replace")

    def decoded(self, errors: str = "strict") -> str:
        return self.data.decode(json.detect_encoding(self.data), errors)

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_BREAK.split(self.decoded("replace"))

    @cached_property
    def is_imported(self) -> bool:
        """Whether it has an import's header, with nothing but comments above that."""
        start = self.data[:16384].decode("utf-8-sig", "replace").splitlines()
        comments = itertools.takewhile(lambda line: line[:1] in "# ", start)
        return IMPORTED_HEADER in map(str.rstrip, comments)

    def at_byte(self, offset: int) -> Place:
        before = Source(self.name, self.data[:offset]).lines
        return Place(self, len(before), len(before[-1]) + 1)

    def find(self, pattern: str) -> Place:
        """Where a regular expression first matches; failing that, the file as a whole."""
        for number, line in enumerate(self.lines, 1):
            if match := re.search(pattern, line):
                return Place(self, number, match.start() + 1)
        return Place(self)


class Place:
    """Lines and columns count from 1; line 0 is the whole file."""

    __slots__ = ("column", "line", "source")

    def __init__(self, source: Source, line: int = 0, column: int = 1) -> None:
        self.source = source
        self.line = line
        self.column = column

    def __str__(self) -> str:
        name = self.source.name
        return f"{name}:{self.line}:{self.column}" if self.line else name

    @property
    def text(self) -> str:
        """The line that this place is on."""
        # For the file as a whole, it is never decoded: it may be refused for its size.
        lines = self.source.lines if self.line else []
        return lines[self.line - 1] if 0 < self.line <= len(lines) else ""

    def pasting_slip(self) -> str | None:
        """What pasting from a web page may have left on a line that does not parse."""
        if "\xa0" in self.text:
            return "this line holds a no-break space; use plain spaces"
        if self.text.startswith("```"):
            return "this line is a Markdown code fence; remove it"
        return None

    def excerpt(self) -> list[str]:
        if not self.text or self.text.isspace():
            return []
        start = max(0, self.column - _SHOWN_WIDTH + 20)
        shown = self.text[start : start + _SHOWN_WIDTH].replace("\t", " ").rstrip()
        return [f"    {shown}", f"    {' ' * (self.column - 1 - start)}^"]
