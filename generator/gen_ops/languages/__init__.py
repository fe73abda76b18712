"""Toolkits for writing Python, C++ and Markdown. They know no engine, and write no file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .python import shadows


class Language(NamedTuple):
    """What a run must know about the files of a language, whichever emitter writes them."""

    preamble: str = ""
    """A regular expression for a licence above the header that is not a comment like it."""
    compiled: Callable[[Sequence[Path]], Iterable[Path]] = lambda files: ()
    """Finds what was compiled from files, and must not outlive them."""
    shadows: Callable[[Path, Sequence[Path], Sequence[Path]], Iterable[str]] = (
        lambda output, files, harmless: ()
    )
    """Warns of what hides an output's files, or is hidden by them."""


LANGUAGES = {
    "cpp": Language(preamble=r"(?s:/\*.*?\*/)"),
    "markdown": Language(),
    "python": Language(
        preamble="(?s:r?\"{3}.*?\"{3}|r?'{3}.*?'{3})",
        compiled=shadows.bytecode,
        shadows=shadows.shadows,
    ),
}
