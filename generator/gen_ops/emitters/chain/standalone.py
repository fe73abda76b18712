"""Copies the runtime and one backend into a package, so that it needs no gen-ops."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

_GEN_OPS = Path(__file__).parents[2]
_LICENCE = "# SPDX-License-Identifier: Apache-2.0\n"
_TITLE = '''"""A copy of the gen-ops runtime, for this package alone.

It is licensed under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0
"""
'''


def runtime_copy(modules: Iterable[str]) -> dict[str, str]:
    """The text of these modules of gen-ops and of all that they import, by path."""
    inner = [m.split(".")[1:] for m in modules if m.startswith("gen_ops.")]
    # Backends are looked up by their folder, and users may import the toolkit.
    inner += [["backends"], ["runtime", "toolkit"]]
    pending = [_GEN_OPS.joinpath(*parts) for parts in inner]
    texts = {"__init__.py": _LICENCE + _TITLE}
    while pending:
        stem = pending.pop()
        file = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        name = file.relative_to(_GEN_OPS).as_posix()
        if name not in texts and file.is_file():
            text = file.read_text("utf-8")
            texts[name] = _LICENCE + text
            pending += [stem.parent, *_imported_by(file, text)]
    return texts


def _imported_by(file: Path, text: str) -> Iterator[Path]:
    """The paths, without a suffix, of what may be a module that a file imports."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1].joinpath(
                *(node.module or "").split(".")
            )
            yield base
            if base.is_dir():
                # By listing, since a file system may take `Model` for `model.py`.
                names = {alias.name for alias in node.names}
                yield from (base / p.stem for p in base.iterdir() if p.stem in names)
