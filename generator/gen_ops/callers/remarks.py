"""The comments that belong to a function, and the lines that go when it does."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

from .python_files import PythonFile

_FOR_THE_FILE = re.compile(r"#\s*((ruff|flake8):\s*noqa|mypy:)")
_TO_A_TOOL = re.compile(r"#\s*(ruff|flake8|mypy|fmt|yapf|isort|pylint):")
_FOR_THE_LINE = re.compile(r"#\s*(noqa\b|(type|pyright|pylint|pragma|fmt|ty):).*")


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
    return _FOR_THE_LINE.sub("", comment).lstrip("#").removeprefix(" ").rstrip()


def remarks_on(function: ast.FunctionDef, file: PythonFile) -> Remarks:
    top, last = function.lineno, function.end_lineno or function.lineno
    while file.is_comment(top - 1) and not file.lines[top - 2][0].isspace():
        if _TO_A_TOOL.match(file.comments[top - 1]):  # it holds for what follows, too
            break
        top -= 1
    while file.is_comment(last + 1) and file.lines[last][0].isspace():
        last += 1
    above = range(top, function.lineno)
    # A sentence is about the function. A few words, such as "cache ops", may head many.
    is_sentence = any(text_of(file.comments[line]).endswith(".") for line in above)
    remarks = Remarks(top, last, range(0))
    if not is_sentence:
        remarks.first, remarks.heading = function.lineno, above

    arguments = function.args
    parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    previous = 0
    for line in range(remarks.first, last + 1):
        comment = file.comments.get(line, "")
        if _FOR_THE_FILE.match(comment):
            remarks.directives.append(comment)
        elif not (text := text_of(comment)):
            continue
        elif owner := _parameter_at(line, parameters, function, file):
            earlier = remarks.by_parameter.get(owner)
            remarks.by_parameter[owner] = f"{earlier}\n{text}" if earlier else text
        else:
            is_continued = line == previous + 1 and remarks.paragraphs
            start = f"{remarks.paragraphs.pop()}\n" if is_continued else ""
            remarks.paragraphs.append(start + text)
            previous = line
    return remarks


def _parameter_at(
    line: int, parameters: list[ast.arg], function: ast.FunctionDef, file: PythonFile
) -> str | None:
    """The one that a comment stands beside or above, if that has its line to itself."""
    if line <= function.lineno:
        return None
    while file.is_comment(line):
        line += 1
    names = [parameter.arg for parameter in parameters if parameter.lineno == line]
    return names[0] if len(names) == 1 else None
