"""Reads a text file with one schema on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from ...definitions.files import read_source
from ...diagnostics import Place, Problems, text_of

_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'[^']*')|(?:#|//).*""")
_HEAD = re.compile(r"\s*(\w+::)?[\w.]+\s*\(")
_EXAMPLE = "my_ops::scale(Tensor x, float by=2.0) -> Tensor"


def read_schemas(
    path: Path, namespaces: Sequence[str], problems: Problems
) -> Iterator[tuple[Any, Place]]:
    """A schema that names no namespace is in the only one of `namespaces`."""
    source = read_source(path)
    text_of(source)  # refuses what is not text
    for number, written in enumerate(source.lines, 1):
        line = _COMMENT.sub(lambda match: match[1] or "", written).rstrip()
        if not line:
            continue
        indent = len(line) - len(line.lstrip())
        place, head = Place(source, number, indent + 1), _HEAD.match(line)
        if slip := place.pasting_slip():
            problems.error(place, slip)
        elif not head or line[head.end() :].startswith('"'):
            problems.error(place, f"write one bare schema on a line, as in {_EXAMPLE}")
        elif not head[1] and len(namespaces) != 1:
            cure = "write NAMESPACE:: before it, or give one --namespace"
            problems.error(place, f"this op has no namespace; {cure}")
        else:
            prefix = "" if head[1] else f"{namespaces[0]}::"
            try:
                yield _parse(prefix + line[indent:]), place
            except (RuntimeError, ValueError, IndexError) as error:
                reason, offset = _explained(str(error))
                place.column += max(0, offset - len(prefix))
                problems.error(place, f"PyTorch cannot read this schema: {reason}")


def _parse(text: str) -> Any:
    # Otherwise a misspelt type, such as `tensor`, would be taken for a type variable.
    return torch._C.parse_schema(text, allow_typevars=False)  # type: ignore[call-arg, unused-ignore]


def _explained(message: str) -> tuple[str, int]:
    """The parser's reason, and how far into the schema it points."""
    marker = re.search(r"^( *)~* ?<--- HERE", message, re.MULTILINE)
    reason = message.strip().partition("\n")[0]
    reason = reason.rpartition("please report a bug to PyTorch. ")[2]
    return re.sub(r"( here)? ?:$", "", reason), len(marker[1]) if marker else 0
