"""Moves the `Args:` and `Returns:` sections of an op's description to its members.

Docs have such sections of their own, and would otherwise give each twice.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .ops import MEMBER_KEYS, Member, Op
from .texts import tidy

_HEADER = re.compile(
    r"^ *(?:(Args|Arguments|Parameters):$|Returns?:(?: +(?=\S)|$))", re.MULTILINE
)
_ENTRY = re.compile(r"(?:[-*+] +)?[`*]*(\w+)[`*]*(?: *\([^()]*\))? *:(?:\s+|$)")
_SUMMARY_END = re.compile(r"\n\s*\n|^(?=[A-Z][\w ]*:\n[ \t])", re.MULTILINE)
_FENCE = re.compile(r" *(```|~~~)[^`]*$")
_CODE_INDENT = 4


class _Section(NamedTuple):
    is_args: bool
    text: str


class _Entry(NamedTuple):
    name: str | None
    """None for text that describes nothing by name."""
    text: str


def split_docstring(docstring: str) -> tuple[str, str]:
    """Its summary and the rest. A section such as `Args:` also ends the summary."""
    summary, *rest = _SUMMARY_END.split(docstring, maxsplit=1)
    return summary.strip(), "".join(rest).strip("\n")


def with_sections_moved(op: Op) -> Op:
    """What describes no member stays in the description, without a section's title."""
    if not _HEADER.search(op.description):
        return op
    moved: list[tuple[Member, str]] = []
    lines: list[str] = []
    for part in _parts(op.description):
        if isinstance(part, str):
            lines.append(part)
        elif rest := _distribute(part, op, moved):
            lines += ["", rest, ""]
    members: dict[str, Any] = {
        key: tuple(_described(member, moved) for member in getattr(op, key))
        for key in MEMBER_KEYS
    }
    description = tidy(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))
    return replace(op, description=description, **members)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _parts(text: str) -> Iterator[str | _Section]:
    """Each section, and each line that is in none."""
    lines = text.split("\n")
    margin = min(_indent(line) for line in lines if line)
    at, in_fence = 0, False
    while at < len(lines):
        line, at = lines[at], at + 1
        if _FENCE.match(line):
            in_fence = not in_fence
        header = _HEADER.match(line)
        if not header or in_fence or _indent(line) >= margin + _CODE_INDENT:
            yield line
            continue
        first = line[header.end() :]
        body = _body(lines[at:], _indent(line), bool(first))
        at += len(body)
        yield _Section(bool(header[1]), _hung(first, body))


def _body(lines: Sequence[str], indent: int, has_begun: bool) -> Sequence[str]:
    """The lines that are further in than their title; failing those, one paragraph."""
    start = next((n for n, line in enumerate(lines) if line or has_begun), len(lines))
    is_flush = start < len(lines) and _indent(lines[start]) <= indent
    for end, line in enumerate(lines[start:], start):
        if is_flush and (not line or _HEADER.match(line)):
            return lines[:end]
        if not is_flush and line and _indent(line) <= indent:
            return lines[:end]
    return lines


def _hung(first: str, rest: Sequence[str]) -> str:
    return tidy(f"{first}\n" + textwrap.dedent("\n".join(rest)))


def _entries(text: str) -> list[_Entry]:
    starts: list[tuple[str | None, str, list[str]]] = []
    for line in text.split("\n"):
        if entry := _ENTRY.match(line):
            starts.append((entry[1], line[entry.end() :], []))
        elif starts:
            starts[-1][2].append(line)
        else:
            starts.append((None, line, []))
    return [_Entry(name, _hung(first, rest)) for name, first, rest in starts]


def _distribute(section: _Section, op: Op, moved: list[tuple[Member, str]]) -> str:
    """Adds to `moved`, and gives the text that is left."""
    # With `returns`, the function's result need not be an output.
    results = op.outputs if op.returns is None else ()
    members: Sequence[Member] = (*op.inputs, *op.attrs) if section.is_args else results
    by_name = {
        name: m for m in reversed(members) for name in (m.rename_to, m.name) if name
    }
    if not section.is_args and section.text.strip("`.") == "None":
        return ""  # the annotation says so
    entries = _entries(section.text)
    if not section.is_args:
        names = [entry.name for entry in entries if entry.name]
        if not members:
            return f"It returns: {section.text}" if section.text else ""
        if len(members) == 1 and not len(names) == len(entries) == 1:
            moved.append((members[0], section.text))
            return ""
        # Authors often rename an output and not its entry, so places count too.
        pairs = list(zip(names, members))
        if len(names) == len(members) and all(by_name.get(n, m) is m for n, m in pairs):
            by_name = dict(pairs)
    rest = []
    for name, text in entries:
        if name in by_name:
            moved.append((by_name[name], text))
        elif name is None:
            rest.append(text if section.is_args or not text else f"It returns: {text}")
        elif name != "name":  # the node's, which wrappers describe themselves
            rest.append(f"- `{name}`: " + text.replace("\n", "\n  "))
    return "\n".join(rest)


def _described(member: Member, moved: Sequence[tuple[Member, str]]) -> Member:
    texts = [member.description, *(text for m, text in moved if m is member)]
    return replace(member, description="\n\n".join(dict.fromkeys(filter(None, texts))))
