"""The one object that stands for a language."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..diagnostics import Place, Problems, Source
from ..engines.engine import Engine, Option

if TYPE_CHECKING:
    from ..model import Library


class ToolSettings(NamedTuple):
    """A `[tool.NAME]` table, and the file that has it."""

    source: Source
    values: Mapping[str, Any]


class Memo:
    """Spares slow work that the last run did. `used` is what the next run will know."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self._known = known or {}
        self.used: dict[str, str] = {}

    def recall(self, inputs: str, make: Callable[[], str]) -> str:
        """`inputs` must say all that the result depends on, besides tools and settings."""
        key = hashlib.sha256(inputs.encode(errors="surrogatepass")).hexdigest()
        if key not in self.used:
            self.used[key] = self._known.get(key) or make()
        return self.used[key]


class Job(NamedTuple):
    """All that shapes an output besides its ops."""

    engine: Engine
    options: Mapping[str, Any] = {}
    """The values of the languages' options that were set, by name."""
    templates: Mapping[str, Source] = {}
    """The user's own, by relative name."""
    formatter_settings: ToolSettings | None = None
    memo: Memo | None = None
    folder_name: str = ""
    """The output's."""
    places: Mapping[str, Place] = {}
    """Of the options that come from the settings, by name."""


class Generated(NamedTuple):
    files: Mapping[str, str]
    """The text of each file by its path, without the header."""
    op_count: int


class Written(NamedTuple):
    """An output as a run leaves it. Names are within `folder`."""

    folder: Path
    files: Sequence[str]
    removed: Sequence[str]
    options: Mapping[str, Any]


class Language(NamedTuple):
    """A run with nothing to do loads each one, so `generate` imports what it needs."""

    generate: Callable[[Library, Job, Problems], Generated]
    """Adds its own errors to those of earlier stages, and raises them before it renders."""
    header: str
    """The first line of each file, by which gen-ops knows it for its own."""
    suffixes: tuple[str, ...]
    anchor: str
    """A file that every output has at its top, and no folder within one."""
    main_file: str
    """The file that stands for the output in a depfile."""
    options: Sequence[Option] = ()
    formatter: str | None = None
    """The module that formats the code, whose `[tool.NAME]` table applies."""
    preamble: str = ""
    """A regular expression for a licence above the header that is not a comment like it."""
    compiled: Callable[[Sequence[Path]], Iterable[Path]] = lambda files: ()
    """Finds what was compiled from files, and must not outlive them."""
    shadows: Callable[[Written], Iterable[str]] = lambda written: ()
    """Warns of what hides an output's files, or is hidden by them. Every run asks it."""
