"""What is wrong with users' files, gathered so that it is reported together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .places import Place, Source
from .wording import printable

NOT_UNICODE = "this file's encoding is not UTF-8 or UTF-16; save it as UTF-8"
_IMPORTED_NOTE = (
    "an import wrote this file, so do not edit it; "
    "put overrides in a file beside it, such as overrides.yaml"
)


class Problem(NamedTuple):
    message: str
    place: Place | None = None
    severity: str = "error"
    other: Place | None = None
    """The second place, where two things clash."""

    def __str__(self) -> str:
        lines = [f"{self.place or 'gen-ops'}: {self.severity}: {self.message}"]
        if self.severity == "error":
            lines += self.place.excerpt() if self.place else []
            if self.other:
                lines += [f"{self.other}: note: the other one", *self.other.excerpt()]
        return printable("\n".join(lines))


class GenOpsError(Exception):
    """Bad input. Its text lists every problem that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.problems), *self._imported_notes()])

    def _imported_notes(self) -> list[str]:
        sources = (problem.place.source for problem in self.problems if problem.place)
        return [
            printable(f"{name}: note: {_IMPORTED_NOTE}")
            for name in dict.fromkeys(s.name for s in sources if s.is_imported)
        ]


def failure(message: str, place: Place | None = None) -> GenOpsError:
    return GenOpsError([Problem(message, place)])


def os_failure(error: OSError) -> GenOpsError:
    where = f"{error.filename}: " if error.filename else ""
    return failure(f"{where}{error.strerror or error}")


def text_of(source: Source) -> str:
    """A file's content as text; refuses what is not Unicode."""
    try:
        return source.decoded()
    except UnicodeDecodeError as error:
        raise failure(NOT_UNICODE, source.at_byte(error.start)) from None


class Problems:
    """Collects the problems of a run, so that they are reported together."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def error(
        self, place: Place | None, message: str, other: Place | None = None
    ) -> None:
        if place and other and place.source.is_imported > other.source.is_imported:
            place, other = other, place  # the one that the user may edit comes first
        self.errors.append(Problem(message, place, "error", other))

    def warn(self, place: Place | None, message: str) -> None:
        self.warnings.append(Problem(message, place, "warning"))

    def raise_errors(self) -> None:
        if self.errors:
            # A mistake under a YAML anchor is met once for each alias.
            distinct = {(position(p), p.message): p for p in self.errors}
            raise GenOpsError(sorted(distinct.values(), key=position))


def position(problem: Problem) -> tuple[str, int, int]:
    place = problem.place
    return (place.source.name, place.line, place.column) if place else ("", 0, 0)
