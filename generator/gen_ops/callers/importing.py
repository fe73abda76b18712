"""Where and how a file can import the functions that were taken out of it."""

from __future__ import annotations

import ast
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from ..diagnostics import display, failure, real
from ..emitters._torch.file import OpsFrom
from ..languages.python.names import is_python_name
from .python_files import PythonFile

_IMPORTS = (ast.Import, ast.ImportFrom)


def _words(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.ImportFrom):
        yield from (statement.module or "").split(".")
    if isinstance(statement, _IMPORTS):
        yield from (word for each in statement.names for word in each.name.split("."))


def line_of_dependency(file: PythonFile, ops_from: OpsFrom | None) -> int | None:
    """Where the file has certainly imported what the generated one will, if anywhere."""
    needed = (
        {ops_from.name, ops_from.module.rpartition(".")[2]} if ops_from else {"torch"}
    )
    found = (s for s in file.tree.body if not needed.isdisjoint(_words(s)))
    return next((statement.end_lineno for statement in found), None)


def end_of_imports(file: PythonFile, dependency: int) -> int | None:
    """The last line of the imports at the top, if one more there would change nothing."""
    body = file.tree.body
    body = body[1:] if ast.get_docstring(file.tree) is not None else body
    leading = [*itertools.takewhile(lambda s: isinstance(s, _IMPORTS), body)]
    end, rest = (leading and leading[-1].end_lineno) or 0, body[len(leading) :]
    has_later_star = any("*" in _words(statement) for statement in rest)
    shares_its_line = bool(rest) and rest[0].lineno == end
    return None if end < dependency or has_later_star or shares_its_line else end


def import_lines(
    module: str, names: list[str], file: PythonFile, path: Path, width: int
) -> list[str]:
    """`as` tells type checkers that the file offers a name on purpose, as `__all__` does."""
    listed = {
        node.value
        for statement in file.tree.body
        if isinstance(statement, ast.Assign)
        and ast.unparse(statement.targets[0]) == "__all__"
        for node in ast.walk(statement.value)
        if isinstance(node, ast.Constant)
    }
    items = [name if name in listed else f"{name} as {name}" for name in names]
    # ruff knows that meaning only in an `__init__.py`.
    lines = (
        []
        if items == names or path.name == "__init__.py"
        else ["# ruff: noqa: PLC0414"]
    )
    # Sorters would make a statement of each name.
    line = f"from {module} import {', '.join(items)}  # isort: skip"
    if len(line) <= width:
        return [*lines, line]
    rows = (f"    {item}," for item in items)
    return [*lines, f"from {module} import (  # isort: skip", *rows, ")"]


def module_name(output: Path, path: Path, file: PythonFile) -> str:
    """How the file at `path` imports `output`, in the manner of its other imports."""
    module, folder = real(output.parent) / output.stem, real(path).parent
    module = module.parent if module.name == "__init__" else module
    imports = [node for node in ast.walk(file.tree) if isinstance(node, _IMPORTS)]
    absolute = {next(_words(node)) for node in imports if not getattr(node, "level", 0)}
    is_relative = any(getattr(node, "level", 0) for node in imports)
    root = _root(folder, absolute, is_relative)
    if not module.is_relative_to(root):
        root = _root(module.parent, absolute, False)
    words = module.relative_to(root).parts
    is_same_package = folder.is_relative_to(root / words[0])
    is_reachable = is_same_package or root == folder or len(words) > 1
    is_taken = len(words) == 1 and words[0] in absolute and not output.exists()
    if not is_reachable or is_taken or not all(map(is_python_name, words[1:] or words)):
        raise failure(
            f"{display(path)} could not import {display(output)}; choose another output"
        )
    if not is_same_package or (words[0] in absolute and not is_relative):
        return ".".join(words)
    steps = Path(os.path.relpath(module, folder)).parts
    return "." * (steps.count("..") + 1) + ".".join(s for s in steps if s != "..")


def _root(folder: Path, imported: set[str], is_package: bool) -> Path:
    """The folder that must be on Python's path for the modules in this one to be found."""
    root = folder.parent if is_package else folder
    for each in (folder, *folder.parents):
        is_top = (each / "pyproject.toml").exists() or (each / ".git").exists()
        if (each / "__init__.py").exists() or (each.name in imported and not is_top):
            root = min(root, each.parent, key=lambda path: len(path.parts))
        if is_top:
            break
    return root


def check_ops_from(
    ops_from: OpsFrom, output: Path, path: Path, file: PythonFile
) -> None:
    """A relative module must be the same one from the output's folder as from the file's."""

    def located(level: int, module: str, start: Path) -> Path:
        return real(start.joinpath(*[".."] * (level - 1), *module.split(".")))

    name = ops_from.module.lstrip(".")
    if level := len(ops_from.module) - len(name):
        wanted = located(level, name, output.parent)
        theirs = [
            located(node.level, node.module or "", path.parent)
            for node in file.tree.body
            if isinstance(node, ast.ImportFrom) and node.level
        ]
        if wanted not in theirs and wanted.parent not in theirs:
            raise failure(
                f"from {display(output)}, {ops_from.module} is not the module that "
                f"{display(path)} imports; give --ops-from as the output must spell it"
            )
