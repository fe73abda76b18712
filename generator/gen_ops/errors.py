"""Places in users' files, and the problems found there."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

_SHOWN_WIDTH = 120
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Source:
    """A file's content, under the name that messages call it."""

    def __init__(self, name: str, data: bytes, path: str | None = None) -> None:
        self.name = name
        self.data = data
        self.stem = os.fsencode(PurePath(path or name).stem).decode(errors="replace")

    def text(self) -> str:
        """The content as text; refuses what is not Unicode."""
        try:
            return self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError as error:
            raise failure(NOT_UNICODE, self.at_byte(error.start)) from None

    @cached_property
    def lines(self) -> list[str]:
        text = self.data.decode(json.detect_encoding(self.data), "replace")
        return _LINE_BREAK.split(text)

    def at_byte(self, offset: int) -> Place:
        before = Source(self.name, self.data[:offset]).lines
        return Place(self, len(before), len(before[-1]) + 1)

    def find(self, pattern: str) -> Place:
        """Where a regular expression first matches; failing that, the file as a whole."""
        for number, line in enumerate(self.lines, 1):
            if match := re.search(pattern, line):
                return Place(self, number, match.start() + 1)
        return Place(self)


NOT_UNICODE = "this file's encoding is not UTF-8 or UTF-16; save it as UTF-8"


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
        lines = self.source.lines
        return lines[self.line - 1] if 0 < self.line <= len(lines) else ""

    def pasting_slip(self) -> str | None:
        """What pasting from a web page may have left on a line that does not parse."""
        if "\xa0" in self.text:
            return "this line holds a no-break space; use plain spaces"
        if self.text.startswith("```"):
            return "this line is a Markdown code fence; remove it"
        return None

    def excerpt(self) -> list[str]:
        if not self.text.strip():
            return []
        start = max(0, self.column - _SHOWN_WIDTH + 20)
        shown = self.text[start : start + _SHOWN_WIDTH].replace("\t", " ").rstrip()
        return [f"    {shown}", f"    {' ' * (self.column - 1 - start)}^"]


class Problem(NamedTuple):
    message: str
    place: Place | None = None
    severity: str = "error"
    other: Place | None = None
    """The second place, where two things clash."""

    def __str__(self) -> str:
        lines = [f"{self.place or 'gen-ops'}: {self.severity}: {self.message}"]
        if self.severity == "error":
            lines += self.place.excerpt() if self.place else []
            if self.other:
                lines += [f"{self.other}: note: the other one", *self.other.excerpt()]
        return printable("\n".join(lines))


class GenOpsError(Exception):
    """Bad input. Its text lists every problem that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def failure(message: str, place: Place | None = None) -> GenOpsError:
    return GenOpsError([Problem(message, place)])


class Problems:
    """Collects the problems of a run, so that they are reported together."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def error(
        self, place: Place | None, message: str, other: Place | None = None
    ) -> None:
        self.errors.append(Problem(message, place, "error", other))

    def warn(self, place: Place | None, message: str) -> None:
        self.warnings.append(Problem(message, place, "warning"))

    def raise_errors(self) -> None:
        if self.errors:
            # A mistake under a YAML anchor is met once for each alias.
            distinct = {(_position(p), p.message): p for p in self.errors}
            raise GenOpsError(sorted(distinct.values(), key=_position))


def _position(problem: Problem) -> tuple[str, int, int]:
    place = problem.place
    return (place.source.name, place.line, place.column) if place else ("", 0, 0)


def hint(
    word: str, choices: Iterable[str], synonyms: Mapping[str, str] | None = None
) -> str:
    """The end of a message about an unknown `word`: its near miss, or a short list."""
    choices = list(choices)
    known = {**{choice.lower(): choice for choice in choices}, **(synonyms or {})}
    close = difflib.get_close_matches(word[:100].lower(), known, 1)
    if close:
        return f"; did you mean {known[close[0]]!r}?"
    return f"; expected one of: {', '.join(choices)}" if 0 < len(choices) <= 20 else ""


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
