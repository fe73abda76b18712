"""Reads a text file with one schema on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...backends.torch.internals import parse_schema
from ...definitions.files import read_source
from ...diagnostics import Place, Problems, text_of

_STRING = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*["]""")
_COMMENT = re.compile(rf"({_STRING.pattern})|(?:#|//).*")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_HEAD = re.compile(r"\s*(\w+::)?[\w.]+\s*\(")
_SCHEMA = re.compile(rf'{_HEAD.pattern}(?!").*->')
_MAX_STRANGE_LINES = 5
"""Up to this many each get an error of their own."""
_EXAMPLE = "my_ops::scale(Tensor x, float by=2.0) -> Tensor"


def read_schemas(
    path: Path, namespaces: Sequence[str], problems: Problems
) -> Iterator[tuple[Any, Place]]:
    """A schema that names no namespace is in the only one of `namespaces`."""
    source = read_source(path)
    text_of(source)  # refuses what is not text
    statements = _statements(source.lines)
    strangers = [number for number, line in statements if not _SCHEMA.match(line)]
    if len(strangers) > max(_MAX_STRANGE_LINES, len(statements) // 2):
        message = f"this is not a file of schemas, one on each line, such as {_EXAMPLE}"
        problems.error(Place(source, strangers[0]), message)
        return
    for number, line in statements:
        indent = len(line) - len(line.lstrip())
        place, head = Place(source, number, indent + 1), _HEAD.match(line)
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
            prefix = "" if head[1] else f"{namespaces[0]}::"
            try:
                yield parse_schema(prefix + line[indent:]), place
            except (RuntimeError, ValueError, IndexError) as error:
                reason, offset = _explained(str(error))
                place.column += max(0, offset - len(prefix))
                problems.error(place, f"PyTorch cannot read this schema: {reason}")


def _statements(lines: Sequence[str]) -> list[tuple[int, str]]:
    """Each schema with its first line's number. A long one may be wrapped."""
    found: list[tuple[int, str]] = []
    for number, written in enumerate(lines, 1):
        line = _COMMENT.sub(lambda match: match[1] or "", written).rstrip()
        if line and found and _goes_on(found[-1][1], line):
            number, start = found.pop()
            line = f"{start} {line.lstrip()}"
        if line:
            found.append((number, line))
    return [(number, line.rstrip(";, ")) for number, line in found]


def _goes_on(start: str, line: str) -> bool:
    bare = _STRING.sub("", start)
    in_list = bare.count("(") > bare.count(")") and bare.endswith(("(", ","))
    return in_list or bare.endswith("->") or line.lstrip().startswith((")", "->"))


def _explained(message: str) -> tuple[str, int]:
    """The parser's reason, and how far into the schema it points."""
    marker = re.search(r"^( *)~* ?<--- HERE", message, re.MULTILINE)
    reason = message.strip().partition("\n")[0]
    reason = reason.rpartition("please report a bug to PyTorch. ")[2]
    return re.sub(r"( here)? ?:$", "", reason), len(marker[1]) if marker else 0
