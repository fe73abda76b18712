"""Finds headers, and reads each file once for all the sources of an import."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....diagnostics import on_disk
from ...engine import ImportRequest
from .outline import Node, outline
from .tokens import File, lines_of


def _is_pytorchs(folder: Path) -> bool:
    """Its headers take minutes to read, and would tie the import to one version."""
    root = Path(str(folder).removesuffix(os.path.normpath("/torch/csrc/api/include")))
    return all(os.path.isfile(root / n) for n in ("ATen/ATen.h", "torch/library.h"))


class Headers:
    def __init__(
        self, folders: Sequence[Path], request: ImportRequest, lexer: Any
    ) -> None:
        self._folders = [folder for folder in folders if not _is_pytorchs(folder)]
        self._request = request
        self._lexer = lexer
        self._files: dict[Path, File | None] = {}
        self._outlines: dict[File, list[Node]] = {}
        self.missing: dict[str, None] = {}
        """The names in quotes that were not found."""

    def find(self, written: str, includer: File) -> File | None:
        """`written` is `"name"` or `<name>`."""
        name, is_quoted = written[1:-1], written.startswith('"')
        if not is_quoted and not written.startswith("<"):
            return None
        beside = [includer.path.parent] if is_quoted else []
        for folder in (*beside, *self._folders):
            if file := self._file(folder / on_disk(name.replace("\\", "/"))):
                return file
        if is_quoted:
            self.missing[name] = None
        return None

    def _file(self, path: Path) -> File | None:
        short = Path(os.path.normpath(path))
        # After a link, `..` leads somewhere else than it seems to.
        if short != path and os.path.realpath(short) == os.path.realpath(path):
            path = short
        if path not in self._files:
            data = self._request.look_up(path)
            self._files[path] = None if data is None else File(path, data)
        return self._files[path]

    def outline_of(self, file: File) -> list[Node]:
        if file not in self._outlines:
            self._outlines[file] = outline(lines_of(file, self._lexer))
        return self._outlines[file]
