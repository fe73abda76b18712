"""One import, as the command line or `[[tool.gen-ops.imports]]` asks for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..diagnostics import IMPORTED_HEADER, real
from ..engines import Option
from ..engines.registry import importer_of
from ..output.ownership import OutputFormat
from .inputs import named_paths

IMPORTED = OutputFormat(IMPORTED_HEADER, (".yaml",), keeps_old_files=True)

_SHARED_OPTIONS = (
    Option(name="output", type=Path, metavar="DIR", help="the folder for the YAML"),
    Option(
        name="only", many=True, metavar="GLOB", help="keep the ops whose names match"
    ),
    Option(
        name="split",
        type=bool,
        help="spread each large module over several Python files",
    ),
)


class Import(NamedTuple):
    engine: str
    output: Path
    only: tuple[str, ...]
    split: bool
    options: Mapping[str, Any]
    """The importer's own, by name; None, or an empty tuple, for one that is not set."""
    folder: Path
    """That of the settings, or else the current one."""
    generated: tuple[Path, ...] = ()
    """The outputs of the project's targets."""

    def sources(self) -> list[Path]:
        """The files and folders that its options name."""
        return named_paths(importer_of(self.engine).options, self.options)

    def feeds(self, paths: Sequence[Path]) -> bool:
        """Whether it may write definitions that lie at or under these paths."""
        output = real(self.output)
        return any(
            output.is_relative_to(path) or path.is_relative_to(output)
            for path in map(real, paths)
        )


def import_options(engine: str) -> list[Option]:
    """Every setting of an import, which is also a flag of `gen-ops import ENGINE`."""
    return [*_SHARED_OPTIONS, *importer_of(engine).options]


def import_from(engine: str, values: Mapping[str, Any], folder: Path) -> Import:
    """`values` are by the names of `import_options`."""
    options = {
        o.name: values.get(o.name, () if o.many else None)
        for o in import_options(engine)
    }
    output, only, split = (options.pop(option.name) for option in _SHARED_OPTIONS)
    return Import(engine, output, only, bool(split), options, folder)
