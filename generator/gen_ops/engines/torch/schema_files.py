"""Reads a text file with one schema on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...definitions.files import read_source
from ...diagnostics import Place, Problems, text_of
from .schema import Entry, SchemaError, parse

_STRING = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*["]""")
_COMMENT = re.compile(rf"({_STRING.pattern})|(?:#|//).*")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_HEAD = re.compile(r"\s*(\w+::)?[\w.]+\s*\(")
_SCHEMA = re.compile(rf'{_HEAD.pattern}(?!").*->')
_MAX_STRANGE_LINES = 5
"""Up to this many each get an error of their own."""
_EXAMPLE = "my_ops::scale(Tensor x, float by=2.0) -> Tensor"


class _Statement(NamedTuple):
    """A schema, which may be wrapped over several lines."""

    text: str
    starts: tuple[tuple[int, int, int], ...]
    """For the part on each line: its offset in `text`, its line and its column."""

    def position(self, offset: int = 0) -> tuple[int, int]:
        start, line, column = max(each for each in self.starts if each[0] <= offset)
        return line, column + offset - start


def read_schemas(
    path: Path, namespaces: Sequence[str], problems: Problems
) -> Iterator[Entry]:
    """A schema that names no namespace is in the only one of `namespaces`."""
    source = read_source(path)
    text_of(source)  # refuses what is not text
    statements = _statements(source.lines)
    strangers = [each for each in statements if not _SCHEMA.match(each.text)]
    if len(strangers) > max(_MAX_STRANGE_LINES, len(statements) // 2):
        message = f"this is not a file of schemas, one on each line, such as {_EXAMPLE}"
        if any("TORCH_LIBRARY" in line for line in source.lines):
            message += ". The name of a C++ source must end in a suffix such as .cpp"
        problems.error(Place(source, strangers[0].position()[0]), message)
        return
    for statement in statements:
        line = statement.text
        place, head = Place(source, *statement.position()), _HEAD.match(line)
        if slip := place.pasting_slip():
            problems.error(place, slip)
        elif odd := _NOT_ASCII.search(_STRING.sub("", line)):
            cure = "a schema is written in ASCII, with straight quotes and `->`"
            problems.error(place, f"PyTorch cannot read {odd[0]!r}; {cure}")
        elif not head or line[head.end() :].startswith('"'):
            problems.error(
                place, f"write each schema bare, on a line of its own, as in {_EXAMPLE}"
            )
        elif not head[1] and len(namespaces) != 1:
            cure = "write NAMESPACE:: before it, or give one --namespace"
            problems.error(place, f"this op has no namespace; {cure}")
        else:
            try:
                yield Entry(parse(line, "" if head[1] else namespaces[0]), line, place)
            except SchemaError as error:
                place = Place(source, *statement.position(error.offset))
                problems.error(place, f"PyTorch cannot read this schema: {error}")


def _statements(lines: Sequence[str]) -> list[_Statement]:
    found: list[_Statement] = []
    for number, written in enumerate(lines, 1):
        line = _COMMENT.sub(lambda match: match[1] or "", written).strip()
        column = len(written) - len(written.lstrip()) + 1
        if line and found and _goes_on(found[-1].text, line):
            text, starts = found.pop()
            starts += ((len(text) + 1, number, column),)
            found.append(_Statement(f"{text} {line}", starts))
        elif line:
            found.append(_Statement(line, ((0, number, column),)))
    return [each._replace(text=each.text.rstrip(";, ")) for each in found]


def _goes_on(start: str, line: str) -> bool:
    bare = _STRING.sub("", start)
    in_list = bare.count("(") > bare.count(")") and bare.endswith(("(", ","))
    return in_list or bare.endswith("->") or line.startswith((")", "->"))
