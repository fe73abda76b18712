"""What could make Python import something other than the files just generated."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from keyword import iskeyword
from pathlib import Path

from ...diagnostics import display, real

_INIT = "__init__.py"


def bytecode(files: Sequence[Path]) -> Iterator[Path]:
    """Python trusts it while its source has the same size and the same whole second."""
    stems: dict[Path, set[str]] = {}
    for file in files:
        if file.suffix == ".py":
            stems.setdefault(file.parent, set()).add(file.stem)
    for folder, names in stems.items():
        # The two differ under PYTHONPYCACHEPREFIX.
        chosen = Path(importlib.util.cache_from_source(real(folder) / _INIT)).parent
        for cache in {real(folder) / "__pycache__", chosen}:
            for path in cache.glob("*.pyc"):
                if path.name.partition(".")[0] in names:
                    yield path


def shadows(
    output: Path, files: Sequence[Path], harmless: Sequence[Path]
) -> Iterator[str]:
    """A warning for each name that two things answer to, unless one is `harmless`."""
    if problem := _name_problem(Path(os.path.abspath(output)), output in files):
        yield f"{display(output)} {problem}; choose another output"
    for file in sorted(file for file in files if file.suffix == ".py"):
        for winner, loser in _rivals(file):
            if winner not in harmless and loser not in harmless:
                yield (
                    f"Python imports {display(winner)} in place of "
                    f"{display(loser)}; rename or remove one"
                )


def _name_problem(output: Path, is_file: bool) -> str | None:
    name = output.stem if is_file else output.name
    if not name.isidentifier() or iskeyword(name):
        return f"cannot be imported, since {name!r} is not a Python name"
    if (output.parent / _INIT).exists():
        return None
    if name in sys.stdlib_module_names or name == "__main__":
        return f"shares its name with Python's own {name}, so one hides the other"
    spec = importlib.util.find_spec(name)
    if (
        spec
        and spec.origin
        and not real(Path(spec.origin)).is_relative_to(real(output))
    ):
        return (
            f"shares its name with {display(Path(spec.origin))}, so one hides the other"
        )
    return None


def _rivals(file: Path) -> Iterator[tuple[Path, Path]]:
    """Python prefers a package to an extension module, and that to a source file."""
    stem = str(file.parent if file.name == _INIT else file.with_suffix(""))
    if file.name == _INIT:
        if os.path.isfile(f"{stem}.py"):
            yield file, Path(f"{stem}.py")
        return
    for ending in (f"/{_INIT}", *EXTENSION_SUFFIXES):
        if os.path.isfile(stem + ending):
            yield Path(stem + ending), file
