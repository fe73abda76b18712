"""The one object that stands for an engine."""

from __future__ import annotations

import fnmatch
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..definitions.files import read_source
from ..diagnostics import Place, Problems, Source, display


@dataclass(frozen=True, kw_only=True)
class Option:
    """Something that a user may set, described once for flags and for settings."""

    name: str
    """Its key in the settings and in a request's `options`, such as `api-defs`."""
    help: str
    """Its text in `--help`."""
    type: type = str
    """`str`, `int`, `bool` or `pathlib.Path`. A path must exist, and counts as a source."""
    many: bool = False
    """It may be given several times, and its value is a tuple."""
    flag: str | None = None
    """By default `--NAME`. A word without dashes makes it a positional argument."""
    metavar: str | None = None
    """What `--help` calls its value."""
    is_source: bool = True
    """False for a path that is only searched. It need not exist, and is not watched."""

    @property
    def spelling(self) -> str:
        return self.flag or f"--{self.name}"


def content_if_file(path: Path) -> bytes | None:
    return read_source(path).data if os.path.isfile(path) else None


def content_digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


class ImportRequest:
    """One run of an importer: what was asked for, and where to report."""

    def __init__(
        self,
        options: Mapping[str, Any],
        only: Sequence[str] = (),
        progress: Callable[[str], None] = lambda line: None,
        folder: Path = Path(),
        outputs: Sequence[Path] = (),
    ) -> None:
        self.options = options
        """By name; None, or an empty tuple, for one that was not given."""
        self.progress = progress
        """Call it with a line that says what a slow import is doing."""
        self.folder = folder
        """Where modules are looked for first: the project's, or the current one."""
        self.outputs = outputs
        """The packages and files that the project generates."""
        self.problems = Problems()
        self.files_read: set[str] = set()
        """Whole paths of the other files that it read, for a depfile to list."""
        self.looked_up: dict[str, str | None] = {}
        self.unmatched = dict.fromkeys(only)
        self.offered: dict[str, None] = {}
        self._only = only

    def wants(self, *names: str) -> bool:
        """Whether `--only` keeps the op that has these names. Ask it to skip slow work."""
        self.offered.update(dict.fromkeys(names[:1]))
        for pattern in self._matching(names):
            self.unmatched.pop(pattern, None)
        return self.is_chosen(*names)

    def is_chosen(self, *names: str) -> bool:
        """Like `wants`, but a pattern that matches only here still counts as unmatched."""
        return not self._only or bool(self._matching(names))

    def _matching(self, names: Sequence[str]) -> list[str]:
        return [p for p in self._only if any(fnmatch.fnmatchcase(n, p) for n in names)]

    def look_up(self, file: Path) -> bytes | None:
        """The content of a file that a source refers to, or None if there is no such file.

        The import is repeated when that file changes, appears or goes.
        """
        data = content_if_file(file)
        self.looked_up.setdefault(str(file.absolute()), content_digest(data))
        return data

    def warn(self, message: str, place: Place | None = None) -> None:
        """Reports something that is left out."""
        self.problems.warn(place, message)

    def error(self, message: str, place: Place | None = None) -> None:
        """Reports bad input. The importer may go on, but nothing will be written."""
        self.problems.error(place, message)

    def place(self, file: Path, line: int = 0, column: int = 1) -> Place:
        """A place in a source for `warn` and `error`. Lines and columns count from 1."""
        return Place(Source(display(file), file.read_bytes()), line, column)


@dataclass(frozen=True, kw_only=True)
class Importer:
    """What `gen-ops import NAME` does."""

    read: Callable[[ImportRequest], Iterable[Mapping[str, Any]]] = field(repr=False)
    """Takes an `ImportRequest`, and gives dicts with the keys of the YAML format.

    gen-ops applies `--only`, checks them, and writes a file for each `module`.
    """
    options: Sequence[Option] = ()
    """Its own flags and settings, besides those that every import has."""
    summary: str = "import this engine's ops"
    """What `--help` says that it does."""
    example: str = "-o opdefs"
    """The arguments that `--help` shows."""
    reads_only_text: Callable[[Mapping[str, Any]], bool] = field(
        default=lambda options: False, repr=False
    )
    """Whether an import with these options only reads its sources, and runs no code.

    Only such an import is skipped while its sources stay the same. By default none is.
    """
    requires: Sequence[str] = ()
    """The modules that it reads text with. Installing one anew repeats the import."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    """All that gen-ops knows about an engine. Only `backend` is required.

    Making one must not import the engine itself, which may be slow or absent.
    """

    backend: str
    """`module:object`. The module also defines `Tensor` and `TensorLike`."""
    importer: Importer | None = None
    """What `gen-ops import NAME` does. By default there is nothing to import."""
    languages: Sequence[str] = ("python", "markdown")
    """The values of `--language` that it works with. By default, `python` and `markdown`."""
    node_names: bool = True
    """Whether functions take a `name` for the node. By default they do."""
    direct_calls: bool = False
    """Whether functions try the backend's `direct_call` first. By default they do not."""
    no_output: str = "None"
    """The annotation of a call with no output, by default `None`.

    A name in braces is a builtin or comes from the backend's module, as in `{Operation}`.
    """
    attr_annotations: Mapping[str, str] = field(default_factory=dict)
    """Annotations for the attr kinds that take more than usual, written like `no_output`."""

    own_types: Sequence[str] = ()
    """Which of `DTypeLike` and `ShapeLike` the backend's module defines for itself."""
    none_means_default: bool = False
    """Whether annotations let an attr that has a default take None."""
    torch_tensors: bool = False
    """Whether its tensors are PyTorch's, on which wrappers can carry out shape rules."""
    copies_refs: bool = False
    """Whether a ref input stays as it is, and its new value comes before the outputs."""
    dispatch: str | None = None
    """`module:function`, the decorator that `--dispatch` puts on every wrapper."""
    tracing: str | None = None
    """A module whose `direct` and `deprecated` replace the runtime's.

    An engine needs one if its compiler traces wrappers, and cannot trace the runtime.
    """

    @property
    def is_built_in(self) -> bool:
        """Whether `backend` is the name of a folder of `gen_ops.backends`."""
        return bool(self.backend) and ":" not in self.backend


MODULES = Option(
    name="modules",
    flag="--module",
    many=True,
    metavar="M",
    help="a Python module whose import registers ops",
)
"""Both an import and a generated package take it."""


def module_name_problem(name: str) -> str | None:
    """What is wrong with a value of `--module`, if anything."""
    if name.endswith(".py") or not all(map(str.isidentifier, name.split("."))):
        return f"--module takes a name that Python imports, such as my_ext.ops, not {name!r}"
    return None
