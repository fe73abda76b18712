"""A user's Python file, parsed by Python itself."""

from __future__ import annotations

import ast
import io
import tokenize
import warnings
from collections.abc import Iterable
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from ..definitions.files import read_source, walk
from ..diagnostics import Place, Source, failure


class PythonFile:
    def __init__(self, raw: Source) -> None:
        self.data = raw.data
        try:
            self.text = decode_source(raw.data)
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.text)
        except (
            SyntaxError,
            ValueError,
            LookupError,
            RecursionError,
            MemoryError,
        ) as error:
            line = getattr(error, "lineno", None) or 0
            place = Place(raw, line, getattr(error, "offset", None) or 1)
            reason = getattr(error, "msg", error)
            raise failure(f"Python cannot parse this file: {reason}", place) from None
        self.lines = self.text.split("\n")
        self._source = Source(raw.name, self.text.encode())

    @classmethod
    def read(cls, path: Path) -> PythonFile:
        return cls(read_source(path))

    def place(self, node: ast.expr | ast.stmt) -> Place:
        before = self.lines[node.lineno - 1].encode()[: node.col_offset].decode()
        return Place(self._source, node.lineno, len(before) + 1)

    @cached_property
    def comments(self) -> dict[int, str]:
        """By line, each with its `#`."""
        tokens = tokenize.generate_tokens(io.StringIO(self.text).readline)
        return {t.start[0]: t.string for t in tokens if t.type == tokenize.COMMENT}

    def is_comment(self, line: int) -> bool:
        """Whether a line holds nothing but a comment."""
        return line in self.comments and self.lines[line - 1].lstrip().startswith("#")


def python_files(paths: Iterable[Path]) -> list[Path]:
    """Those named, and those in the folders named, outside any virtual environment."""
    found = []
    for path in paths:
        files = walk(path)[1] if path.is_dir() else []
        environments = [file.parent for file in files if file.name == "pyvenv.cfg"]
        found += [
            file
            for file in files
            if file.suffix == ".py" and not any(map(file.is_relative_to, environments))
        ]
        if not path.is_dir():
            found.append(path)
    return list(dict.fromkeys(found))
