"""The one object that stands for an engine."""

from __future__ import annotations

import fnmatch
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..diagnostics import Problems


@dataclass(frozen=True, kw_only=True)
class Option:
    """Something that a user may set, described once for flags and for settings."""

    name: str
    """Its key, such as `api-defs`."""
    help: str
    type: type = str
    """`str`, `int`, `bool` or `pathlib.Path`."""
    many: bool = False
    """It may be given several times, and its value is a tuple."""
    flag: str | None = None
    """By default `--NAME`. A word without dashes makes it a positional argument."""
    metavar: str | None = None


class ImportRequest:
    """One run of an importer: what was asked for, and where to report."""

    def __init__(
        self,
        options: Mapping[str, Any],
        only: Sequence[str] = (),
        progress: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.options = options
        """By name; None, or an empty tuple, for one that was not given."""
        self.progress = progress
        self.problems = Problems()
        self.files_read: set[str] = set()
        """Whole paths of what the result depends on, besides the options' own."""
        self.unmatched = dict.fromkeys(only)
        self.offered: dict[str, None] = {}
        self._only = only

    def wants(self, *names: str) -> bool:
        """Whether `--only` keeps an op that goes by these names."""
        self.offered.update(dict.fromkeys(names[:1]))
        for pattern in self._matching(names):
            self.unmatched.pop(pattern, None)
        return self.is_chosen(*names)

    def is_chosen(self, *names: str) -> bool:
        """Like `wants`, for a name that may be no op's, and so satisfies no pattern."""
        return not self._only or bool(self._matching(names))

    def _matching(self, names: Sequence[str]) -> list[str]:
        return [p for p in self._only if any(fnmatch.fnmatchcase(n, p) for n in names)]

    def warn(self, message: str) -> None:
        """Reports something that is left out."""
        self.problems.warn(None, message)

    def error(self, message: str) -> None:
        """Reports bad input. The importer may go on, but nothing will be written."""
        self.problems.error(None, message)


@dataclass(frozen=True, kw_only=True)
class Importer:
    """What `gen-ops import NAME` does."""

    read: Callable[[ImportRequest], Iterable[Mapping[str, Any]]] = field(repr=False)
    """Gives definitions files as plain data, with the keys of the YAML format."""
    options: Sequence[Option] = ()
    summary: str = "import this engine's ops"
    example: str = "-o opdefs"


@dataclass(frozen=True, kw_only=True)
class Engine:
    """Making one must not import the engine itself, which may be slow or absent."""

    backend: str
    """`module:object`. The module also defines `Tensor` and `TensorLike`."""
    importer: Importer | None = None
    languages: Sequence[str] = ("python", "markdown")
    node_names: bool = True
    """Whether functions take a `name` for the node."""
    direct_calls: bool = False
    """Whether functions try the backend's `direct_call` before the chain."""
    no_output: str = "None"
    """The annotation of a call with no output. A name in braces is the backend module's."""
    attr_annotations: Mapping[str, str] = field(default_factory=dict)
    """By attr kind, for those that take more than usual; written like `no_output`."""

    # The rest is for built-in engines alone.
    own_types: Sequence[str] = ()
    """Annotations that the backend's module defines in place of the runtime's."""
    none_means_default: bool = False
    """Whether an attr that has a default takes None for it."""
    support: Sequence[str] = ()
    """What generated packages take from the backend's `support` module.

    `load` loads libraries and modules on import, and `dispatch` serves `--dispatch`.
    `direct` and `deprecated` replace the runtime's, for a compiler that traces wrappers;
    a direct call then passes its arguments in the op's `order`.
    """

    @property
    def is_built_in(self) -> bool:
        """Such a backend goes by the name of its folder, which a standalone package copies."""
        return bool(self.backend) and ":" not in self.backend


def module_name_problem(name: str) -> str | None:
    """What is wrong with a value of `--module`, if anything."""
    if name.endswith(".py") or not all(map(str.isidentifier, name.split("."))):
        return f"--module takes a name that Python imports, such as my_ext.ops, not {name!r}"
    return None
