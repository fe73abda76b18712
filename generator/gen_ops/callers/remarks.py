"""The comments that belong to a function, and the lines that go when it does."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .forwarders import Stays
from .python_files import PythonFile

_FOR_THE_FILE = re.compile(r"#\s*((ruff|flake8):\s*noqa|mypy:)")
_SWITCH = re.compile(r"#\s*(fmt|yapf|isort):\s*(on|off|enable|disable)\b")
_FOR_THE_LINE = re.compile(
    r"#\s*(noqa(:\s*\w+(,\s*\w+)*)?|(type|pyright|ty):\s*ignore(\[.*?\])?"
    r"|pylint:\s*\S+|pragma:\s*no \w+|(fmt|isort):\s*skip)[\s#-]*"
)
_NOTICE = re.compile(r"#.*(copyright|spdx-|licen[sc]e)", re.IGNORECASE)


@dataclass
class Remarks:
    first: int
    """The first line that is the function's. Lines count from 1."""
    last: int
    heading: range
    """The lines right above it, if they may be the title of a section and not about it."""
    paragraphs: list[str] = field(default_factory=list)
    by_parameter: dict[str, str] = field(default_factory=dict)
    directives: list[str] = field(default_factory=list)
    """Comments that tell a tool about the whole file, and so must stay in it."""


def text_of(comment: str) -> str:
    return _FOR_THE_LINE.sub("# ", comment).lstrip("#").removeprefix(" ").rstrip("# ")


def remarks_on(function: ast.FunctionDef, file: PythonFile) -> Remarks:
    top, last = function.lineno, function.end_lineno or function.lineno
    while file.is_comment(top - 1) and not file.lines[top - 2][0].isspace():
        comment = file.comments[top - 1]
        if any(kind.match(comment) for kind in (_FOR_THE_FILE, _SWITCH, _NOTICE)):
            break  # it is about more than this function
        top -= 1
    for line, text in enumerate(file.lines[last:], last + 1):
        if text.strip() and not (text[0].isspace() and file.is_comment(line)):
            break
        last = line if text.strip() else last
    above = range(top, function.lineno)
    # A sentence is about the function. A few words, such as "cache ops", may head many.
    is_sentence = any(text_of(file.comments[line]).endswith(".") for line in above)
    remarks = Remarks(top, last, range(0))
    if not is_sentence:
        remarks.first, remarks.heading = function.lineno, above

    mentions = [
        (node.lineno, node.arg if isinstance(node, ast.arg) else ast.unparse(node))
        for node in _listed(function)
    ]
    parameters = {
        node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)
    }
    previous = 0
    for line in range(remarks.first, last + 1):
        comment = file.comments.get(line, "")
        if _SWITCH.match(comment):
            raise Stays(f"its comment `{comment}` applies to the code after it too")
        if _FOR_THE_FILE.match(comment):
            remarks.directives.append(comment)
        elif not (text := text_of(comment)):
            continue
        elif (owner := _subject_at(line, mentions, function, file)) in parameters:
            earlier = remarks.by_parameter.get(owner)
            remarks.by_parameter[owner] = f"{earlier}\n{text}" if earlier else text
        else:
            is_continued = line == previous + 1 and remarks.paragraphs
            start = f"{remarks.paragraphs.pop()}\n" if is_continued else ""
            remarks.paragraphs.append(start + (f"`{owner}`: {text}" if owner else text))
            previous = line
    return remarks


def _listed(function: ast.FunctionDef) -> Iterator[ast.arg | ast.expr]:
    """Its parameters, and the arguments that stand on lines after the start of their call."""
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            yield node
        elif isinstance(node, ast.Call):
            values = *node.args, *(keyword.value for keyword in node.keywords)
            yield from (value for value in values if value.lineno > node.lineno)


def _subject_at(
    line: int,
    mentions: list[tuple[int, str]],
    function: ast.FunctionDef,
    file: PythonFile,
) -> str:
    """What a comment stands beside or above, if that has its line to itself."""
    if line <= function.lineno:
        return ""
    while file.is_comment(line):
        line += 1
    names = [name for at, name in mentions if at == line]
    return names[0] if len(names) == 1 else ""
