"""Protobuf's text format, with the `<<END` strings that TensorFlow adds to it."""

from __future__ import annotations

import re
from typing import Any

from google.protobuf import text_encoding, text_format

from ...diagnostics import Place, Source, failure, text_of

_OPENING = re.compile(r"""([^"'#]*:)\s*<<(\S+)\s*""")


def expand_heredocs(source: Source) -> list[str]:
    """The file's lines with each `<<END` string quoted; lines keep their numbers."""
    lines = re.split(r"\r\n?|\n", text_of(source))
    index = 0
    while index < len(lines):
        opening = _OPENING.fullmatch(lines[index]) if "<<" in lines[index] else None
        if opening:
            field, marker = opening.groups()
            closing = re.compile(rf"{re.escape(marker)}(?!\w)")
            end = next(
                (n for n in range(index + 1, len(lines)) if closing.match(lines[n])),
                None,
            )
            if end is None:
                message = f"no line starts with {marker}, so this string never ends"
                raise failure(message, Place(source, index + 1, opening.start(2) - 1))
            text = text_encoding.CEscape(
                "\n".join(lines[index + 1 : end]).encode(), False
            )
            blanks = [""] * (end - index - 1)
            lines[index : end + 1] = [
                f'{field} "{text}"',
                *blanks,
                lines[end][len(marker) :],
            ]
            index = end
        index += 1
    return lines


def parse_text(source: Source, message: Any, text: str | None = None) -> Any:
    """`text` stands in for the source's own, and has the same lines."""
    if text is None:
        text = "\n".join(expand_heredocs(source))
    try:
        return text_format.Parse(text, message)
    except text_format.ParseError as error:
        place = Place(source, error.GetLine() or 0, error.GetColumn() or 1)
        raise failure(re.sub(r"^\d+:\d+ : ", "", str(error))[:300], place) from None
    except (RecursionError, ValueError) as error:
        raise failure(
            f"this is not valid text for {type(message).__name__}: {error}",
            Place(source),
        ) from None
