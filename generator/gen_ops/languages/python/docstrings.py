"""Google-style docstrings, quoted so that any text stays text and black changes nothing."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from ...model import INVISIBLE, escape_invisible
from .. import prose
from .layout import INDENT

_LEADING_SPACE = re.compile(r"^[ \t]+", re.MULTILINE)
_QUOTES = '"""'


class Item(NamedTuple):
    name: str
    text: str


class Description(NamedTuple):
    """What a function's docstring says, in Markdown."""

    summary: str
    body: str
    parameters: list[Item]
    outputs: list[Item]


def _wrap(text: str, width: int, first_width: int) -> list[str]:
    if "\t" in text:
        text = _LEADING_SPACE.sub(lambda match: match[0].expandtabs(4), text)
    return prose.wrap(text, width, first_width)


def _section(title: str, items: Iterable[Item], width: int) -> list[str]:
    """An item with no name has no label."""
    lines = ["", f"{title}:"]
    hanging = INDENT * 2
    for name, text in items:
        label = f"{INDENT}{name}: " if name else INDENT
        if prose.starts_with_paragraph(text):
            first, *rest = _wrap(text, width - len(hanging), width - len(label))
            lines.append(label + first)
        else:  # a list or code block needs its own lines
            rest = _wrap(text, width - len(hanging), width - len(hanging))
            lines.append(label.rstrip())
        lines += [line and hanging + line for line in rest]
    return lines


def function_lines(description: Description, deprecation: str, width: int) -> list[str]:
    lines = _wrap(description.summary, width, width - len(_QUOTES) - 1)
    for text in (deprecation and f"Deprecated: {deprecation}", description.body):
        if text:
            lines += ["", *_wrap(prose.closed(text), width, width)]
    if description.parameters:
        lines += _section("Args", description.parameters, width)
    outputs = description.outputs
    if len(outputs) == 1 and prose.starts_with_paragraph(outputs[0].text):
        outputs = [outputs[0]._replace(name="")]
    if outputs:
        lines += _section("Returns", outputs, width)
    return lines


def result_lines(function: str, description: Description, width: int) -> list[str]:
    fields = _section("Attributes", description.outputs, width)
    return [f"The outputs of `{function}`.", *fields]


def module_lines(text: str, width: int) -> list[str]:
    first, *rest = _wrap(text.lstrip(), width, width - 2 * len(_QUOTES) - 1)
    # Black strips the indentation that all later lines share.
    return [first, *textwrap.dedent("\n".join(rest)).split("\n")] if rest else [first]


def quote(lines: list[str], indent: str) -> str:
    """The docstring's source, from its indentation to its closing quotes."""
    text = "\n".join([lines[0], *(line and indent + line for line in lines[1:])])
    if len(lines) > 1:
        text += "\n" + indent
    at_an_edge = text.startswith('"') or text.endswith(('"', "\\"))
    if not (at_an_edge or _QUOTES in text or INVISIBLE.search(text)):
        prefix = "r" if "\\" in text else ""
        return f"{indent}{prefix}{_QUOTES}{text}{_QUOTES}"
    text = escape_invisible(text.replace("\\", "\\\\"))
    if text.endswith('"'):  # black would pad it with a space, even if escaped
        text = text[:-1] + "\\x22"
    text = re.sub(r'\A"|"(?="")', r'\\"', text)
    return f"{indent}{_QUOTES}{text}{_QUOTES}"
