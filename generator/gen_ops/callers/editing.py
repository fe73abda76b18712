"""Replaces functions with an import, and leaves every other byte of the file as it is."""

from __future__ import annotations

import ast
import io
import itertools
import os
import tokenize
from collections.abc import Mapping
from pathlib import Path

from ..diagnostics import display, failure, real
from ..languages.python.names import is_python_name
from .python_files import PythonFile
from .remarks import Remarks


def without_functions(
    file: PythonFile, functions: Mapping[str, Remarks], module: str, width: int
) -> bytes:
    lines = file.data.splitlines(keepends=True)
    ending = lines[0][len(lines[0].rstrip(b"\r\n")) :] or b"\n"
    encoding = tokenize.detect_encoding(io.BytesIO(file.data).readline)[0]

    def encoded(*texts: str) -> bytes:
        return b"".join(
            text.encode(encoding.removesuffix("-sig")) + ending for text in texts
        )

    gone = _removed_lines(file, list(functions.values()), len(lines))
    directives = (text for remarks in functions.values() for text in remarks.directives)
    statement = [*dict.fromkeys(directives), *_import(module, sorted(functions), width)]
    if last_import := _end_of_imports(file):
        added = {last_import: encoded("", *statement)}
    else:
        first = min(min([r.first, *r.heading]) for r in functions.values())
        added = {first - 1: encoded(*statement, "", "")}
    kept = (
        b"" if number in gone else line for number, line in enumerate([b"", *lines])
    )
    return b"".join(line + added.get(number, b"") for number, line in enumerate(kept))


def _removed_lines(file: PythonFile, functions: list[Remarks], count: int) -> set[int]:
    """Each function with the blank lines after it, and each heading that then heads nothing."""

    def is_blank(line: int) -> bool:
        return not file.lines[line - 1].strip()

    gone: set[int] = set()
    for remarks in sorted(functions, key=lambda remarks: -remarks.first):
        after = remarks.last + 1
        while after <= count and is_blank(after):
            after += 1
        gone.update(range(remarks.first, after))
        successor = next((n for n in range(after, count + 1) if n not in gone), None)
        if successor is None or file.is_comment(successor):
            gone.update(remarks.heading)
    # Functions at the end would leave the blank lines that stood before them.
    line = count
    while count in gone and line > 0 and (line in gone or is_blank(line)):
        gone.add(line)
        line -= 1
    return gone


def _end_of_imports(file: PythonFile) -> int | None:
    """The last line of the imports that the file starts with."""
    body = (
        file.tree.body[1:]
        if ast.get_docstring(file.tree) is not None
        else file.tree.body
    )
    imports = [
        *itertools.takewhile(
            lambda s: isinstance(s, (ast.Import, ast.ImportFrom)), body
        )
    ]
    return imports[-1].end_lineno if imports else None


def _import(module: str, names: list[str], width: int) -> list[str]:
    """`as` tells type checkers and linters that the file offers these names on purpose."""
    items = [f"{name} as {name}" for name in names]
    line = f"from {module} import {', '.join(items)}  # isort: skip"
    if len(line) <= width:
        return [line]
    # Sorters would make a statement of each name.
    return [
        f"from {module} import (  # isort: skip",
        *(f"    {item}," for item in items),
        ")",
    ]


def module_name(output: Path, path: Path, file: PythonFile) -> str:
    """How the file at `path` imports `output`, in the manner of its other imports."""
    output, folder = real(output.parent) / output.stem, real(path).parent
    if output.name == "__init__":
        output = output.parent
    imports = [
        n for n in ast.walk(file.tree) if isinstance(n, (ast.Import, ast.ImportFrom))
    ]
    is_relative = any(
        isinstance(node, ast.ImportFrom) and node.level for node in imports
    )
    root = _root(folder.parent if is_relative else folder)
    if not output.is_relative_to(root):
        root = _root(output.parent)
    words = output.relative_to(root).parts
    if not all(map(is_python_name, words[-1:] if is_relative else words)):
        raise failure(
            f"{display(path)} could not import {'.'.join(words)}; choose another output"
        )
    absolute = {
        name.partition(".")[0]
        for node in imports
        for name in (
            [alias.name for alias in node.names]
            if isinstance(node, ast.Import)
            else [node.module or ""] if not node.level else []
        )
    }
    is_same_package = folder.is_relative_to(root / words[0])
    if not is_same_package or (words[0] in absolute and not is_relative):
        return ".".join(words)
    steps = Path(os.path.relpath(output, folder)).parts
    return "." * (steps.count("..") + 1) + ".".join(s for s in steps if s != "..")


def _root(folder: Path) -> Path:
    """The folder that must be on Python's path for modules in this one to be found."""
    return next(
        f for f in (folder, *folder.parents) if not (f / "__init__.py").exists()
    )
