"""Users' Markdown as `//` comments, wrapped, and such that any text stays a comment."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator

from ...model import escape_invisible
from .. import prose
from .layout import WIDTH

_ITEM_INDENT = "  "
_HANGING = "    "
_LEAD = re.compile(r" *(?:(?:[-*+]|\d+[.)]) +)?")
_FENCE = re.compile(r" *(```|~~~)")
# Tables, examples and indented code.
_ALIGNED = re.compile(r" *(\||>>> |\.\.\. )| {4,}(?! |[-*+] |\d+[.)] )")


def _room(indent: int) -> int:
    return WIDTH - indent - len("// ")


def _runs(lines: list[str]) -> Iterator[tuple[bool, list[str]]]:
    """Each line with those that continue its list item, and whether they may be refilled."""
    run: list[str] = []
    is_fenced = False
    for line in lines:
        is_fence = bool(_FENCE.match(line))
        if is_fence:
            is_fenced = not is_fenced
        if run and not is_fence and _continues(run[0], line):
            run.append(line)
            continue
        if run:
            yield True, run
        run = [line]
        if is_fence or is_fenced or _ALIGNED.match(line):
            yield False, [run.pop()]
    if run:
        yield True, run


def _lead(line: str) -> str:
    """Its indentation, and any marker of a list item."""
    return match[0] if (match := _LEAD.match(line)) else ""


def _continues(first: str, line: str) -> bool:
    lead = _lead(first)
    return bool(lead.strip()) and _lead(line) == " " * len(lead)


def _wrapped(text: str, width: int, first_width: int) -> list[str]:
    """Lists are refilled too, as most were written for 80 columns without a `//`."""
    lines = prose.wrap(escape_invisible(text).expandtabs(4), width, first_width)
    wrapped: list[str] = []
    for may_refill, run in _runs(lines):
        lead = _lead(run[0])
        if may_refill and max(map(len, run)) > width > 2 * len(lead):
            run = textwrap.wrap(
                " ".join(line[len(lead) :] for line in run),
                width,
                initial_indent=lead,
                subsequent_indent=" " * len(lead),
                break_long_words=False,
                break_on_hyphens=False,
            )
        wrapped += run
    return wrapped


def _commented(lines: Iterable[str], indent: int) -> str:
    def commented(line: str) -> str:
        # A backslash, or its trigraph, would join the next line to the comment.
        joins = line.endswith(("\\", "??/"))
        return f"{' ' * indent}// {line}{' //' if joins else ''}".rstrip()

    return "\n".join(commented(line.rstrip()) for line in lines)


def comment(
    text: str, indent: int = 0, arguments: Iterable[tuple[str, str]] = ()
) -> str:
    """Empty if there is nothing to say. `arguments` are names with their texts."""
    width = _room(indent)
    lines = _wrapped(text, width, width) if text else []
    listed = [line for pair in arguments for line in _argument(*pair, width)]
    return _commented([*lines, "", "Args:", *listed] if listed else lines, indent)


def _argument(name: str, text: str, width: int) -> list[str]:
    label, room = f"{_ITEM_INDENT}{name}:", width - len(_HANGING)
    beside = width - len(label) - 1
    if prose.starts_with_paragraph(text) and len(text.split(maxsplit=1)[0]) <= beside:
        first, *rest = _wrapped(text, room, beside)
        label += f" {first}"
    else:  # a list or code block needs its own lines
        rest = _wrapped(text, room, room)
    return [label, *(_HANGING + line for line in rest)]
