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
    lines = []
    hanging = INDENT * 2
    for name, text in items:
        if not text:
            continue
        label = f"{INDENT}{name}: " if name else INDENT
        if prose.starts_with_paragraph(text):
            first, *rest = _wrap(text, width - len(hanging), width - len(label))
            lines.append(label + first)
        else:  # a list or code block needs its own lines
            rest = _wrap(text, width - len(hanging), width - len(hanging))
            lines.append(label.rstrip())
        lines += [line and hanging + line for line in rest]
    return ["", f"{title}:", *lines] if lines else []


def function_lines(description: Description, deprecation: str, width: int) -> list[str]:
    """No lines if there is nothing to say. Members with no text are left out."""
    warning = deprecation and f"Deprecated: {deprecation}"
    first, *others = [
        text for text in (description.summary, warning, description.body) if text
    ] or [""]
    # Black would strip the indentation of a list or code block beside the quotes.
    if description.summary or (first and prose.starts_with_paragraph(first)):
        lines = _wrap(prose.closed(first), width, width - len(_QUOTES) - 1)
    else:
        lines, others = [], [first, *others]
    for text in filter(None, others):
        lines += ["", *_wrap(prose.closed(text), width, width)]
    outputs = description.outputs
    if len(outputs) == 1 and prose.starts_with_paragraph(outputs[0].text):
        outputs = [outputs[0]._replace(name="")]
    lines += _section("Args", description.parameters, width)
    return lines + _section("Returns", outputs, width)


def result_lines(function: str, description: Description, width: int) -> list[str]:
    fields = _section("Attributes", description.outputs, width)
    return [f"The outputs of `{function}`.", *fields]


def module_lines(text: str, width: int) -> list[str]:
    first, *rest = _wrap(text.lstrip(), width, width - 2 * len(_QUOTES) - 1)
    # Black strips the indentation that all later lines share.
    return [first, *textwrap.dedent("\n".join(rest)).split("\n")] if rest else [first]


def quote(lines: list[str], indent: str) -> str:
    """The docstring's source, from its indentation to its closing quotes."""
    if not lines:
        return ""
    text = "\n".join([lines[0], *[line and indent + line for line in lines[1:]]])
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
